#include "rewrites/linalg/Structured.h"

namespace tlsp {
namespace {

constexpr int64_t kNowhere = -1;

/// Gives each unit dimension that lands nowhere a free unit dimension of the output, so that a
/// constant 0 index reads as the loop that it stands for. False if one is left over.
bool pairUnitDims(MutableArrayRef<int64_t> dims, ArrayRef<int64_t> outputShape) {
  int64_t rank = std::ssize(outputShape), added = rank - std::ssize(dims);
  auto isFree = [&](int64_t dim) {
    return dim >= 0 && outputShape[dim] == 1 && !llvm::is_contained(dims, dim);
  };
  for (auto [position, dim] : llvm::enumerate(dims))
    if (int64_t aligned = static_cast<int64_t>(position) + added;
        dim == kNowhere && isFree(aligned))
      dim = aligned;
  for (int64_t &dim : dims)
    for (int64_t other = 0; dim == kNowhere && other < rank; ++other)
      if (isFree(other))
        dim = other;
  // A pairing must not be what puts a broadcast out of order.
  return !llvm::is_contained(dims, kNowhere) && (added == 0 || llvm::is_sorted(dims));
}

} // namespace

ArrayRef<int64_t> Operand::shape() const {
  return isScalar() ? ArrayRef<int64_t>() : cast<ShapedType>(value.getType()).getShape();
}

std::optional<Structured> Structured::read(Operation *op) {
  if (op->getNumRegions() != 1)
    return std::nullopt;
  auto structured = dyn_cast<linalg::LinalgOp>(op);
  if (!structured || structured.getNumDpsInits() != 1)
    return std::nullopt;
  Block *body = structured.getBlock();
  if (body->getNumArguments() != op->getNumOperands() || !body->mightHaveTerminator() ||
      !isa<linalg::YieldOp>(body->back()) || body->back().getNumOperands() != 1)
    return std::nullopt;

  auto iterators = structured.getIteratorTypesArray();
  llvm::SmallBitVector none(iterators.size());
  Structured form{op, body, {}, {}, none, none};
  for (auto [loop, iterator] : llvm::enumerate(iterators))
    form.reductions[loop] = iterator == utils::IteratorType::reduction;
  for (auto [value, map, element] :
       llvm::zip(op->getOperands(), structured.getIndexingMapsArray(), body->getArguments())) {
    const Operand &operand = form.inputs.emplace_back(Operand{value, map, element});
    if (operand.shape().size() != operand.rank())
      return std::nullopt;
    for (auto [index, size] : llvm::zip(map.getResults(), operand.shape()))
      if (auto loop = dyn_cast<AffineDimExpr>(index); loop && size == 1)
        form.unitLoops.set(loop.getPosition());
  }
  form.output = form.inputs.pop_back_val();
  return form;
}

Operation *Structured::producerOf(Value value) const {
  Operation *producer = value.getDefiningOp();
  return producer && producer->getBlock() == body && !producer->hasTrait<OpTrait::ConstantLike>()
             ? producer
             : nullptr;
}

Operand Structured::operandFor(Value leaf) const {
  for (const Operand &input : inputs)
    if (input.element == leaf)
      return input;
  if (leaf == output.element)
    return output;
  return {leaf, AffineMap::get(loopCount(), 0, op->getContext()), leaf};
}

AffineExpr Structured::withoutUnitLoops(AffineExpr index) const {
  for (unsigned loop : unitLoops.set_bits())
    if (index.isFunctionOfDim(loop))
      index = index.replace(getAffineDimExpr(loop, op->getContext()),
                            getAffineConstantExpr(0, op->getContext()));
  return index;
}

std::optional<Landing> landingOf(const Structured &form, Operand input) {
  // A captured tensor is a value of the body, not something that the loops index.
  if (input.shape().size() != input.rank())
    return std::nullopt;
  SmallVector<int64_t> dims;
  for (auto [index, size] : llvm::zip(input.map.getResults(), input.shape())) {
    auto dim = isa<AffineDimExpr>(index) ? form.output.map.getResultPosition(index) : std::nullopt;
    if (dim && !llvm::is_contained(dims, *dim))
      dims.push_back(*dim);
    else if (size == 1 && form.withoutUnitLoops(index) == 0)
      dims.push_back(kNowhere);
    else
      return std::nullopt;
  }
  if (SmallVector<int64_t> paired = dims; pairUnitDims(paired, form.output.shape()))
    return Landing{std::move(input), std::move(paired)};
  for (auto [position, dim] : llvm::enumerate(dims))
    if (dim == kNowhere)
      input.dropped.push_back(position);
  llvm::erase(dims, kNowhere);
  return Landing{std::move(input), std::move(dims)};
}

bool onlyYieldsInput(Operation *op) {
  Block &body = op->getRegion(0).front();
  return llvm::hasSingleElement(body) && isa<linalg::YieldOp>(body.front()) &&
         body.front().getOperand(0) == body.getArgument(0);
}

SmallVector<int64_t> otherDims(ArrayRef<int64_t> dims, int64_t rank) {
  SmallVector<int64_t> others;
  for (int64_t dim = 0; dim < rank; ++dim)
    if (!llvm::is_contained(dims, dim))
      others.push_back(dim);
  return others;
}

} // namespace tlsp
