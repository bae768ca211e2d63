// Faults of the tosa dialect.

#include "mlir/Dialect/Tosa/IR/TosaOps.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"
#include "rewrites/canonical/faults/Faults.h"

namespace tlsp::canonical {
namespace {

Type inputElementOf(Operation *op) { return getElementTypeOrSelf(op->getOperand(0)); }
Type resultElementOf(Operation *op) { return getElementTypeOrSelf(op->getResult(0)); }

std::optional<APFloat> floatSplatOf(Value value) {
  auto dense = dyn_cast_if_present<DenseFPElementsAttr>(constantOf(value));
  return dense && dense.isSplat() ? std::optional(dense.getSplatValue<APFloat>()) : std::nullopt;
}

/// The sizes of a constant `!tosa.shape`; none if it is not constant.
SmallVector<int64_t> sizesOf(Value shape) {
  auto sizes = dyn_cast_if_present<DenseIntElementsAttr>(constantOf(shape));
  return sizes ? llvm::to_vector(sizes.getValues<int64_t>()) : SmallVector<int64_t>();
}

} // namespace

bool mistreatsFloatZero(const Outcome &outcome) {
  Operation *op = outcome.op;
  auto isMistreated = [&](Value zeroOperand, Value otherOperand) {
    std::optional<APFloat> zero = floatSplatOf(zeroOperand), other = floatSplatOf(otherOperand);
    if (!zero || !zero->isZero())
      return false;
    if (isa<tosa::MulOp>(op))
      return !other || !other->isFinite() || other->isNegative();
    bool addsPositiveZero = zero->isNegative() == isa<tosa::SubOp>(op);
    return addsPositiveZero && (!other || other->isNegZero());
  };
  // Only swapping the operands is harmless.
  return !outcome.draft.op() &&
         (isMistreated(op->getOperand(1), op->getOperand(0)) ||
          (!isa<tosa::SubOp>(op) && isMistreated(op->getOperand(0), op->getOperand(1))));
}

bool dropsBroadcast(const Outcome &outcome) {
  Value kept = outcome.forwarded();
  if (!kept)
    return false;
  Value dropped = outcome.op->getOperand(kept == outcome.op->getOperand(0));
  return !llvm::equal(
      cast<ShapedType>(kept.getType()).getShape(), cast<ShapedType>(dropped.getType()).getShape(),
      [](int64_t own, int64_t other) { return ShapedType::isStatic(own) || other == 1; });
}

bool multipliesNarrowConstants(Operation *op) {
  return inputElementOf(op) != resultElementOf(op) && constantOf(op->getOperand(0)) &&
         constantOf(op->getOperand(1));
}

bool takesUnsigned(const Outcome &outcome) {
  Type type = inputElementOf(outcome.op);
  return type.isUnsignedInteger() || type.isInteger(1);
}

bool castsBetweenBoolAndFloat(const Outcome &outcome) {
  Type from = inputElementOf(outcome.op), to = resultElementOf(outcome.op);
  if (from.isInteger(1) && isa<FloatType>(to))
    return cast<ElementsAttr>(constantOf(outcome.op->getOperand(0))).getSplatValue<APInt>().isOne();
  return isa<FloatType>(from) && to.isInteger(1);
}

bool takesIntegers(const Outcome &outcome) { return !takesFloats(outcome); }

bool clampHasEffect(const Outcome &outcome) {
  auto clamp = cast<tosa::ClampOp>(outcome.op);
  if (auto upper = dyn_cast<FloatAttr>(clamp.getMaxVal()))
    return clamp.getNanMode() == tosa::NanPropagationMode::IGNORE || upper.getValue().isNegative();
  return takesUnsigned(outcome);
}

bool clampsAtBothZeros(const Outcome &outcome) {
  auto outer = cast<tosa::ClampOp>(outcome.op);
  auto inner = outer.getInput().getDefiningOp<tosa::ClampOp>();
  auto areBothZeros = [](Attribute a, Attribute b) {
    return a != b && matchPattern(a, m_AnyZeroFloat()) && matchPattern(b, m_AnyZeroFloat());
  };
  return areBothZeros(outer.getMinVal(), inner.getMinVal()) ||
         areBothZeros(outer.getMaxVal(), inner.getMaxVal());
}

bool slicesToTheEnd(const Outcome &outcome) {
  auto slice = cast<tosa::SliceOp>(outcome.op);
  SmallVector<int64_t> sizes = sizesOf(slice.getSize());
  if (auto concat = slice.getInput1().getDefiningOp<tosa::ConcatOp>())
    return sizes[concat.getAxis()] < 0;
  auto unpadded = cast<ShapedType>(slice.getInput1().getDefiningOp()->getOperand(0).getType());
  return !llvm::equal(sizes, unpadded.getShape(), [](int64_t size, int64_t extent) {
    return size >= 0 || ShapedType::isDynamic(extent);
  });
}

bool takesFloats(const Outcome &outcome) { return isa<FloatType>(inputElementOf(outcome.op)); }

bool interpolatesFloats(const Outcome &outcome) {
  return takesFloats(outcome) &&
         cast<tosa::ResizeOp>(outcome.op).getMode() == tosa::ResizeMode::BILINEAR;
}

bool needsRank(Operation *op) {
  auto isUnranked = llvm::IsaPred<UnrankedTensorType>;
  if (llvm::none_of(op->getOperandTypes(), isUnranked) &&
      llvm::none_of(op->getResultTypes(), isUnranked))
    return false;
  return isa<tosa::ClampOp, tosa::ResizeOp, tosa::SliceOp>(op) ||
         (op->getNumOperands() > 0 && llvm::all_of(op->getOperands(), constantOf));
}

} // namespace tlsp::canonical
