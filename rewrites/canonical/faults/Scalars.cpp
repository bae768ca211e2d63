// Faults of the arith, math, index and complex dialects.

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Index/IR/IndexOps.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"
#include "rewrites/canonical/faults/Faults.h"

namespace tlsp::canonical {
namespace {

unsigned widthOf(Value value) {
  Type type = getElementTypeOrSelf(value);
  return type.isIndex() ? IndexType::kInternalStorageBitWidth : type.getIntOrFloatBitWidth();
}

/// The value of `depth` levels of sums and products without wrapping, with 1 for each unknown.
APInt exactValue(Value value, unsigned depth, bool isSigned) {
  unsigned width = 3 * widthOf(value) + 2;
  if (APInt constant; matchPattern(value, m_ConstantInt(&constant)))
    return isSigned ? constant.sext(width) : constant.zext(width);
  Operation *op = value.getDefiningOp();
  if (depth == 0 || !isa_and_nonnull<arith::AddIOp, arith::SubIOp, arith::MulIOp>(op))
    return APInt(width, 1);
  APInt lhs = exactValue(op->getOperand(0), depth - 1, isSigned);
  APInt rhs = exactValue(op->getOperand(1), depth - 1, isSigned);
  return isa<arith::AddIOp>(op) ? lhs + rhs : isa<arith::SubIOp>(op) ? lhs - rhs : lhs * rhs;
}

SmallVector<APFloat> floatsOf(Value value) {
  Attribute constant = constantOf(value);
  if (auto real = dyn_cast_if_present<FloatAttr>(constant))
    return {real.getValue()};
  auto dense = dyn_cast_if_present<DenseFPElementsAttr>(constant);
  if (dense && dense.isSplat())
    return {dense.getSplatValue<APFloat>()};
  return dense ? llvm::to_vector(dense.getValues<APFloat>()) : SmallVector<APFloat>();
}

} // namespace

/// Two ops that do not wrap compute the exact value. The merged op does too, unless its constant
/// has wrapped.
bool mergedConstantWraps(const Outcome &outcome) {
  Value merged = outcome.replacement();
  auto flags = merged && !outcome.draft.original(merged)
                   ? merged.getDefiningOp<arith::ArithIntegerOverflowFlagsInterface>()
                   : nullptr;
  if (!flags || llvm::none_of(outcome.op->getOperands(), constantOf))
    return false;
  auto differs = [&](bool isSigned) {
    return exactValue(outcome.op->getResult(0), 2, isSigned) != exactValue(merged, 1, isSigned);
  };
  return (flags.hasNoSignedWrap() && differs(true)) ||
         (flags.hasNoUnsignedWrap() && differs(false));
}

bool truncationFlagsWiden(const Outcome &outcome) {
  auto outer = cast<arith::TruncIOp>(outcome.op);
  if (outcome.step == "TruncIShrSIToTrunciShrUI")
    return outer.hasNoSignedWrap();
  auto inner = outer.getIn().getDefiningOp<arith::TruncIOp>();
  return inner && !bitEnumContainsAll(inner.getOverflowFlags(), outer.getOverflowFlags());
}

bool narrowsOnTheWay(const Outcome &outcome) {
  return widthOf(outcome.op->getOperand(0)) < widthOf(outcome.op->getResult(0));
}

bool roundsTwice(const Outcome &outcome) {
  Value middle = outcome.op->getOperand(0);
  Operation *conversion = middle.getDefiningOp();
  unsigned digits = widthOf(conversion->getOperand(0)) - isa<arith::SIToFPOp>(conversion);
  return digits > cast<FloatType>(getElementTypeOrSelf(middle)).getFPMantissaWidth();
}

bool hasTrivialPredicate(Operation *op) {
  auto comparison = cast<arith::CmpFOp>(op);
  return llvm::is_contained({arith::CmpFPredicate::AlwaysFalse, arith::CmpFPredicate::AlwaysTrue},
                            comparison.getPredicate()) &&
         isa_and_nonnull<arith::SIToFPOp, arith::UIToFPOp>(comparison.getLhs().getDefiningOp());
}

bool takesAngleOfZeros(const Outcome &outcome) {
  return llvm::all_of(outcome.op->getOperands(), [](Value operand) {
    return llvm::any_of(floatsOf(operand), [](const APFloat &each) { return each.isZero(); });
  });
}

bool ordersDifference(const Outcome &outcome) {
  return !llvm::is_contained({index::IndexCmpPredicate::EQ, index::IndexCmpPredicate::NE},
                             cast<index::CmpOp>(outcome.op).getPred());
}

bool dividesMinimum(const Outcome &outcome) {
  APInt dividend;
  return matchPattern(outcome.op->getOperand(0), m_ConstantInt(&dividend)) &&
         dividend.isMinSignedValue();
}

bool isStrictComplexMath(const Outcome &outcome) {
  auto op = dyn_cast<arith::ArithFastMathInterface>(outcome.op);
  return !op || !op.getFastMathFlagsAttr() ||
         op.getFastMathFlagsAttr().getValue() != arith::FastMathFlags::fast;
}

} // namespace tlsp::canonical
