// Finds a reshape or transpose of a constant, and writes the constant in its new shape.

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "rewrites/common/Attributes.h"
#include "rewrites/linalg/Structured.h"
#include "llvm/Support/FormatVariadic.h"

namespace tlsp {
namespace {

using llvm::formatv;

/// The most elements that an edit spells out, and the most when the old constant has to stay too.
constexpr int64_t kMaxElements = 1024;
constexpr int64_t kMaxDuplicated = 64;

/// The permutation that `op` applies to its first operand, empty for a reshape; nothing if it is
/// neither.
std::optional<SmallVector<int64_t>> permutationOf(Operation *op) {
  if (isa<tensor::ExpandShapeOp, tensor::CollapseShapeOp, tensor::ReshapeOp, tosa::ReshapeOp,
          vector::ShapeCastOp>(op))
    return SmallVector<int64_t>();
  if (auto transpose = dyn_cast<vector::TransposeOp>(op))
    return llvm::to_vector(transpose.getPermutation());
  if (auto transpose = dyn_cast<tosa::TransposeOp>(op))
    return llvm::to_vector_of<int64_t>(transpose.getPerms());
  if (auto transpose = dyn_cast<linalg::TransposeOp>(op);
      transpose && op->getNumResults() == 1 && onlyYieldsInput(op))
    return llvm::to_vector(transpose.getPermutation());
  return std::nullopt;
}

Attribute valueOf(Operation *op) {
  if (auto constant = dyn_cast_or_null<arith::ConstantOp>(op))
    return constant.getValue();
  if (auto constant = dyn_cast_or_null<tosa::ConstOp>(op))
    return constant.getValues();
  return {};
}

DenseElementsAttr rearranged(DenseElementsAttr old, ShapedType type,
                             ArrayRef<int64_t> permutation) {
  if (old.isSplat())
    return old.resizeSplat(type);
  if (permutation.empty() || old.empty())
    return old.reshape(type);
  auto oldStrides = applyPermutation(computeStrides(old.getType().getShape()), permutation);
  auto strides = computeStrides(type.getShape());
  auto values = old.getValues<Attribute>();
  SmallVector<Attribute> moved;
  for (int64_t position : llvm::seq(old.size()))
    moved.push_back(values[linearize(delinearize(position, strides), oldStrides)]);
  return DenseElementsAttr::get(type, moved);
}

void fold(Draft &draft, Operation *constant, ArrayRef<int64_t> permutation) {
  PatternRewriter &rewriter = draft.rewriter();
  Operation *op = draft.op();
  auto type = cast<ShapedType>(op->getResult(0).getType());
  auto old = cast<DenseElementsAttr>(valueOf(constant));
  // A quantized `tosa.const` holds its values in the storage type.
  DenseElementsAttr value = rearranged(old, type.clone(old.getElementType()), permutation);
  Operation *folded =
      isa<tosa::ConstOp>(constant)
          ? tosa::ConstOp::create(rewriter, op->getLoc(), type, value).getOperation()
          : arith::ConstantOp::create(rewriter, op->getLoc(), value);
  folded->setDiscardableAttrs(extraAttributes(op));
  rewriter.replaceOp(op, folded);
}

std::string whyTypeIsUnfit(Value source, Value result, const Names &names) {
  auto from = cast<ShapedType>(source.getType()), to = cast<ShapedType>(result.getType());
  if (!to.hasStaticShape())
    return formatv("the shape of {0} is dynamic, and a constant's cannot be", names.of(result));
  if (!from.hasStaticShape() || from.getNumElements() != to.getNumElements() ||
      from.getElementType() != to.getElementType())
    return formatv("{0} and {1} do not hold the same elements", names.of(source), names.of(result));
  if (auto tensor = dyn_cast<RankedTensorType>(to);
      tensor && tensor.getEncoding() &&
      tensor.getEncoding().getDialect().getNamespace() == "sparse_tensor")
    return formatv("{0} is sparse, and the constant would be dense", names.of(result));
  return {};
}

std::string whyValueIsUnfit(Value source, Operation *user, const Names &names) {
  auto dense = dyn_cast<DenseIntOrFPElementsAttr>(valueOf(source.getDefiningOp()));
  if (!dense)
    return formatv("{0} is not written as a `dense<...>` of numbers", names.of(source));
  if (dense.isSplat())
    return {};
  if (dense.size() > kMaxElements)
    return formatv("{0} has {1} elements, too many to write out", names.of(source), dense.size());
  if (dense.size() > kMaxDuplicated &&
      llvm::any_of(source.getUsers(), [&](Operation *other) { return other != user; }))
    return formatv("{0} has another user, so its {1} elements would be written twice",
                   names.of(source), dense.size());
  return {};
}

Verdict match(Operation *op, const Names &names) {
  auto permutation = permutationOf(op);
  if (!permutation)
    return {};
  Value source = op->getOperand(0);
  Operation *constant = source.getDefiningOp();
  if (!valueOf(constant))
    return {};
  for (const std::string &reason :
       {whyTypeIsUnfit(source, op->getResult(0), names), whyValueIsUnfit(source, op, names),
        whyAttributeIsLost(constant, names),
        whyAttributeClashes(op, constant->getName().getStringRef())})
    if (!reason.empty())
      return Verdict::refuse(reason);
  return Verdict::apply(formatv("Fold the {0} into the constant {1}",
                                permutation->empty() ? "reshape" : "transpose", names.of(source)),
                        [=](Draft &draft) { fold(draft, constant, *permutation); });
}

} // namespace

const Rule foldConstantReshape{.id = "fold-constant-reshape",
                               .summary = "Fold a reshape or transpose into the constant it reads",
                               .severity = Severity::Information,
                               .byDefault = true,
                               .local = false,
                               .match = match};

} // namespace tlsp
