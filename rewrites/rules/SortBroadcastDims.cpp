// Finds a broadcast that also reorders its source, and splits it into a broadcast and a transpose.

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "rewrites/common/Attributes.h"
#include "rewrites/common/StableHlo.h"
#include "rewrites/linalg/Payload.h"
#include "rewrites/linalg/Proof.h"
#include "llvm/Support/FormatVariadic.h"

namespace tlsp {
namespace {

using llvm::formatv;

constexpr const char *kTitle = "Broadcast in sorted order, then transpose";

/// The source's dimensions land in the same places as before, but in order. The added ones stay.
struct Split {
  SmallVector<int64_t> sortedDims;
  /// For each dimension of the result, that of the sorted broadcast.
  SmallVector<int64_t> permutation;

  Split(ArrayRef<int64_t> dims, int64_t rank)
      : sortedDims(dims), permutation(llvm::to_vector(llvm::seq(rank))) {
    llvm::sort(sortedDims);
    for (auto [dim, sorted] : llvm::zip(dims, sortedDims))
      permutation[dim] = sorted;
  }

  template <typename Size>
  SmallVector<Size> sortedShape(ArrayRef<Size> resultShape) const {
    return applyPermutation(resultShape, invertPermutationVector(permutation));
  }
};

Verdict refuseEncoding(Value value, const Names &names) {
  return Verdict::refuse(
      formatv("the encoding of {0} may depend on the order of its dimensions", names.of(value)));
}

void splitStableHlo(Draft &draft, const BroadcastInDim &live) {
  PatternRewriter &rewriter = draft.rewriter();
  Split split(live.dims, live.resultType.getRank());
  Type sortedType = live.resultType.clone(split.sortedShape(live.resultType.getShape()));
  Value sorted = draft.op()->getOperand(0);
  if (sortedType != live.sourceType) {
    sorted = live.makeBroadcast(rewriter, sorted, sortedType, split.sortedDims)->getResult(0);
    draft.suggestName(sorted, "sorted");
  }
  Operation *transpose = live.makeTranspose(rewriter, sorted, live.resultType, split.permutation);
  live.passAttributesTo(transpose);
  rewriter.replaceOp(draft.op(), transpose);
}

Verdict matchStableHlo(const BroadcastInDim &broadcast, const Names &names) {
  if (llvm::is_sorted(broadcast.dims))
    return {};
  Value result = broadcast.op->getResult(0);
  if (broadcast.resultType.getEncoding())
    return refuseEncoding(result, names);
  // A quantized type can name an axis.
  if (!isa<IntegerType, IndexType, FloatType, ComplexType>(broadcast.resultType.getElementType()))
    return Verdict::refuse(formatv(
        "the element type of {0} may depend on the order of its dimensions", names.of(result)));
  if (broadcast.op->getDiscardableAttr("permutation"))
    return Verdict::refuse(
        "the attribute `permutation` has a meaning of its own on `stablehlo.transpose`");
  return Verdict::apply(kTitle, [broadcast](Draft &draft) { splitStableHlo(draft, broadcast); });
}

void splitGeneric(Draft &draft, const Landing &landing, Value liveInit) {
  PatternRewriter &rewriter = draft.rewriter();
  Location location = draft.op()->getLoc();
  Value source = materialize(draft, landing.input), init = draft.import(liveInit);
  auto type = cast<RankedTensorType>(init.getType());
  Split split(landing.dims, type.getRank());
  SmallVector<OpFoldResult> sizes = tensor::getMixedSizes(rewriter, location, init);
  Value empty = tensor::EmptyOp::create(rewriter, location, split.sortedShape(ArrayRef(sizes)),
                                        type.getElementType());
  Value sorted = linalg::BroadcastOp::create(rewriter, location, source, empty,
                                             otherDims(landing.dims, type.getRank()))
                     ->getResult(0);
  draft.suggestName(empty, "empty");
  draft.suggestName(sorted, "sorted");
  auto transpose = linalg::TransposeOp::create(rewriter, location, sorted, init, split.permutation);
  passAttributes(draft.op(), transpose);
  rewriter.replaceOp(draft.op(), transpose);
}

std::string whyNotSplit(const Structured &form, const Landing &landing, const Names &names) {
  const Operand &input = landing.input, &output = form.output;
  if (isa<MemRefType>(output.value.getType()))
    return formatv("the transpose into {0} would need a buffer of its own", names.of(output.value));
  auto type = cast_or_null<ShapedType>(collapsedType(input));
  if (!type)
    return formatv("the encoding of {0} keeps its unit dimensions from being collapsed",
                   names.of(input.value));
  for (auto [size, dim] : llvm::zip(type.getShape(), landing.dims))
    if (size != output.shape()[dim])
      return formatv("a size is static in only one of {0} and {1}", names.of(input.value),
                     names.of(output.value));
  std::string reason = whyIrreplaceable(form, names);
  return reason.empty() ? whyAttributeClashes(form.op, "linalg.transpose") : reason;
}

Verdict matchGeneric(Operation *op, const Names &names) {
  auto form = Structured::read(op);
  if (!form || form->reductions.any() || !form->output.map.isPermutation())
    return {};
  auto copied = copyIn(*form);
  if (!copied || copied->conversion)
    return {};
  auto landing = landingOf(*form, copied->operand);
  // Without an added dimension it is a plain transpose, which `lift-to-named` writes.
  if (!landing || llvm::is_sorted(landing->dims) || landing->dims.size() == form->output.rank())
    return {};
  if (std::string reason = whyNotSplit(*form, *landing, names); !reason.empty())
    return Verdict::refuse(reason);
  Value init = form->output.value;
  if (cast<RankedTensorType>(init.getType()).getEncoding())
    return refuseEncoding(init, names);
  return Verdict::apply(kTitle, [=](Draft &draft) { splitGeneric(draft, *landing, init); });
}

Verdict match(Operation *op, const Names &names) {
  if (isa<linalg::GenericOp>(op))
    return matchGeneric(op, names);
  auto broadcast = BroadcastInDim::read(op);
  return broadcast ? matchStableHlo(*broadcast, names) : Verdict();
}

} // namespace

const Rule sortBroadcastDims{
    .id = "sort-broadcast-dims",
    .summary = "Split a broadcast that reorders its source into a broadcast and a transpose",
    .severity = Severity::Information,
    .byDefault = false,
    .local = true,
    .match = match};

} // namespace tlsp
