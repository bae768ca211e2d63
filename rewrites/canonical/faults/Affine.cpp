// Faults of the affine dialect. Those of the simplifier of maps are hard to tell from the map, but
// maps are cheap to evaluate, so each result is checked on sample indices.

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "rewrites/canonical/faults/Faults.h"
#include "rewrites/common/Ops.h"

#include <random>

namespace tlsp::canonical {
namespace {

constexpr unsigned kSamples = 64;
/// An unknown index is drawn from 1 to this, or from as far on both sides of 0.
constexpr int64_t kSpread = 40;

using Numbers = SmallVector<int64_t, 4>;

/// One choice of the unknown indices, shared by the live ops and the draft.
class Sample {
public:
  Sample(const Draft &draft, std::minstd_rand &random) : draft(draft), random(random) {
    for (const Draft::Slot &slot : draft.slots().drop_back())
      if (isa<affine::AffineApplyOp, affine::AffineMinOp, affine::AffineMaxOp,
              affine::AffineDelinearizeIndexOp>(slot.original))
        for (auto [result, number] :
             llvm::zip(slot.original->getResults(), indicesOf(slot.original)))
          known[result] = number;
  }

  int64_t valueOf(Value value) {
    if (std::optional<int64_t> constant = getConstantIntValue(value))
      return *constant;
    Value live = draft.original(value) ? draft.original(value) : value;
    auto [entry, isNew] = known.try_emplace(live);
    if (isNew)
      entry->second = draw(live);
    return entry->second;
  }

  /// What `op` computes: its results, the place that it accesses, or its bounds. Empty for others.
  Numbers indicesOf(Operation *op) {
    if (auto loop = dyn_cast<affine::AffineForOp>(op))
      return {extreme(evaluate(loop.getLowerBoundMap(), loop.getLowerBoundOperands()), true),
              extreme(evaluate(loop.getUpperBoundMap(), loop.getUpperBoundOperands()), false)};
    if (auto read = dyn_cast<affine::AffineReadOpInterface>(op))
      return evaluate(read.getAffineMap(), read.getMapOperands());
    if (auto write = dyn_cast<affine::AffineWriteOpInterface>(op))
      return evaluate(write.getAffineMap(), write.getMapOperands());
    if (auto split = dyn_cast<affine::AffineDelinearizeIndexOp>(op))
      return digitsOf(split);
    if (!isa<affine::AffineApplyOp, affine::AffineMinOp, affine::AffineMaxOp>(op))
      return {};
    AffineMap map = cast<AffineMapAttr>(op->getAttr("map")).getValue();
    return {extreme(evaluate(map, op->getOperands()), isa<affine::AffineMaxOp>(op))};
  }

  /// False once something has overflowed or been divided by a number that is not positive.
  bool isDefined = true;

private:
  int64_t draw(Value live) {
    affine::AffineForOp loop = boundedLoopOf(live);
    int64_t any = random();
    if (!loop)
      return isPositive ? any % kSpread + 1 : any % (2 * kSpread) - kSpread;
    int64_t offset = any % (loop.getConstantUpperBound() - loop.getConstantLowerBound());
    return loop.getConstantLowerBound() + offset - offset % loop.getStepAsInt();
  }

  static int64_t extreme(const Numbers &numbers, bool largest) {
    return numbers.empty() ? 0
           : largest       ? *llvm::max_element(numbers)
                           : *llvm::min_element(numbers);
  }

  Numbers digitsOf(affine::AffineDelinearizeIndexOp split) {
    if (!split.getDynamicBasis().empty())
      return {};
    Numbers digits(split.getNumResults(), valueOf(split.getLinearIndex()));
    ArrayRef<int64_t> basis = split.getStaticBasis().take_back(digits.size() - 1);
    for (size_t place = basis.size(); place > 0; --place) {
      digits[place - 1] = llvm::divideFloorSigned(digits[place], basis[place - 1]);
      digits[place] = llvm::mod(digits[place], basis[place - 1]);
    }
    return digits;
  }

  Numbers evaluate(AffineMap map, ValueRange operands) {
    return llvm::map_to_vector<4>(map.getResults(), [&](AffineExpr expr) {
      return evaluate(expr, operands, map.getNumDims());
    });
  }

  int64_t evaluate(AffineExpr expr, ValueRange operands, unsigned dims) {
    if (auto constant = dyn_cast<AffineConstantExpr>(expr))
      return constant.getValue();
    if (auto dim = dyn_cast<AffineDimExpr>(expr))
      return valueOf(operands[dim.getPosition()]);
    if (auto symbol = dyn_cast<AffineSymbolExpr>(expr))
      return valueOf(operands[dims + symbol.getPosition()]);
    auto binary = cast<AffineBinaryOpExpr>(expr);
    int64_t lhs = evaluate(binary.getLHS(), operands, dims);
    int64_t rhs = evaluate(binary.getRHS(), operands, dims);
    int64_t result = 0;
    if (expr.getKind() == AffineExprKind::Add)
      isDefined &= !llvm::AddOverflow(lhs, rhs, result);
    else if (expr.getKind() == AffineExprKind::Mul)
      isDefined &= !llvm::MulOverflow(lhs, rhs, result);
    else if (rhs <= 0)
      isDefined = false;
    else if (expr.getKind() == AffineExprKind::Mod)
      result = llvm::mod(lhs, rhs);
    else if (expr.getKind() == AffineExprKind::FloorDiv)
      result = llvm::divideFloorSigned(lhs, rhs);
    else
      result = llvm::divideCeilSigned(lhs, rhs);
    return result;
  }

  const Draft &draft;
  std::minstd_rand &random;
  bool isPositive = random() % 2;
  llvm::SmallDenseMap<Value, int64_t, 8> known;
};

} // namespace

bool inventsOuterBound(const Outcome &outcome) {
  auto join = cast<affine::AffineLinearizeIndexOp>(outcome.op);
  auto split = join.getMultiIndex()[0].getDefiningOp<affine::AffineDelinearizeIndexOp>();
  return split && !join.getDisjoint() && join.hasOuterBound() &&
         join.getMultiIndex()[0] == split.getResult(0) &&
         join.getPaddedBasis()[0] != split.getPaddedBasis()[0] &&
         llvm::is_contained(outcome.lostOps(), split) &&
         llvm::any_of(outcome.newOps(), llvm::IsaPred<affine::AffineDelinearizeIndexOp>);
}

bool changesIndexValues(const Outcome &outcome) {
  bool computesIndex =
      isa<affine::AffineApplyOp, affine::AffineMinOp, affine::AffineMaxOp>(outcome.op);
  Value replacement = computesIndex ? outcome.replacement() : Value();
  Operation *after = replacement ? replacement.getDefiningOp() : outcome.successor();
  bool isValue = replacement && (outcome.forwarded() || constantOf(replacement));
  if ((!after && !isValue) || isa<affine::AffineDelinearizeIndexOp>(outcome.op))
    return false;
  std::minstd_rand random;
  for (unsigned count = 0; count < kSamples; ++count) {
    Sample sample(outcome.draft, random);
    Numbers wanted = sample.indicesOf(outcome.op);
    if (wanted.empty())
      return false;
    if (!sample.isDefined)
      continue;
    Numbers got = isValue ? Numbers{sample.valueOf(replacement)} : sample.indicesOf(after);
    if (got != wanted)
      return true;
  }
  return false;
}

} // namespace tlsp::canonical
