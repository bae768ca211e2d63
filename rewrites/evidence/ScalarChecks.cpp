// Run-time checks on scalar ops. Machine code knows no poison, so each promise is tested.
#include "mlir/Dialect/Index/IR/IndexOps.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "rewrites/evidence/Arrays.h"
#include "rewrites/evidence/Emitter.h"
#include "rewrites/evidence/Lowering.h"
#include "llvm/ADT/TypeSwitch.h"

namespace tlsp::evidence {
namespace {

using FloatPredicate = arith::CmpFPredicate;

Value real(Emitter &emit, Type type, double value) {
  return arith::ConstantOp::create(emit, emit.getFloatAttr(type, value));
}

Value compareReals(Emitter &emit, FloatPredicate predicate, Value left, double right) {
  return arith::CmpFOp::create(emit, predicate, left, real(emit, left.getType(), right));
}

Value isNumber(Emitter &emit, Value value) {
  return compareReals(emit, FloatPredicate::ORD, value, 0);
}

Value bitsOf(Emitter &emit, Value value) {
  return emit.reinterpret(value, emit.getIntegerType(widthOf(value.getType())));
}

Value extend(Emitter &emit, Value value, unsigned width, bool isSigned) {
  Type type = emit.getIntegerType(width);
  if (isSigned)
    return arith::ExtSIOp::create(emit, type, bitsOf(emit, value));
  return arith::ExtUIOp::create(emit, type, bitsOf(emit, value));
}

void checkDivision(Emitter &emit, Operation *op, bool isSigned, bool isRemainder) {
  Value dividend = op->getOperand(0), divisor = op->getOperand(1);
  emit.require(emit.compare(Predicate::ne, divisor, 0), Hazard::Undefined, "divides by zero");
  if (!isSigned)
    return;
  int64_t least = llvm::minIntN(widthOf(dividend.getType()));
  emit.require(emit.either(emit.compare(Predicate::ne, dividend, least),
                           emit.compare(Predicate::ne, divisor, -1)),
               isRemainder ? Hazard::Unknown : Hazard::Undefined, "overflows");
}

/// Whether `Inverse` takes the result back to the first operand.
template <typename Inverse>
Value isReversible(Emitter &emit, Operation *op) {
  return emit.compare(Predicate::eq, op->getOperand(0),
                      Inverse::create(emit, op->getResult(0), op->getOperand(1)));
}

Value doesNotWrap(Emitter &emit, Operation *op, bool isSigned) {
  if (isa<arith::ShLIOp>(op))
    return isSigned ? isReversible<arith::ShRSIOp>(emit, op)
                    : isReversible<arith::ShRUIOp>(emit, op);
  unsigned width = widthOf(op->getOperand(0).getType());
  if (isa<arith::TruncIOp>(op))
    return emit.compare(Predicate::eq, op->getOperand(0),
                        extend(emit, op->getResult(0), width, isSigned));
  auto widen = [&](Value value) { return extend(emit, value, width <= 32 ? 64 : 128, isSigned); };
  Values operands = {widen(op->getOperand(0)), widen(op->getOperand(1))};
  Operation *exact = emit.OpBuilder::create(emit.getLoc(), op->getName().getIdentifier(), operands,
                                            operands[0].getType());
  return emit.compare(Predicate::eq, exact->getResult(0), widen(op->getResult(0)));
}

Value fitsInteger(Emitter &emit, Operation *op, bool isSigned) {
  Value value = op->getOperand(0);
  if (!value.getType().isF64())
    value = arith::ExtFOp::create(emit, emit.getF64Type(), value);
  double limit = std::ldexp(1.0, widthOf(op->getResult(0).getType()) - isSigned);
  double least = isSigned ? -limit : 0;
  // Where `least - 1` rounds to `least`, there is no fraction to drop.
  Value isAbove = least - 1 == least ? compareReals(emit, FloatPredicate::OGE, value, least)
                                     : compareReals(emit, FloatPredicate::OGT, value, least - 1);
  return emit.both(isAbove, compareReals(emit, FloatPredicate::OLT, value, limit));
}

void checkOperands(Emitter &emit, Operation *subject) {
  auto requireNumber = [&](Value value) {
    if (isa<FloatType>(value.getType()))
      emit.require(isNumber(emit, value), Hazard::Unspecified, "reads the bits of a NaN");
  };
  llvm::TypeSwitch<Operation *>(subject)
      .Case<arith::DivSIOp, arith::CeilDivSIOp, arith::FloorDivSIOp, index::DivSOp,
            index::CeilDivSOp, index::FloorDivSOp>(
          [&](auto op) { checkDivision(emit, op, /*isSigned=*/true, /*isRemainder=*/false); })
      .Case<arith::RemSIOp, index::RemSOp>(
          [&](auto op) { checkDivision(emit, op, /*isSigned=*/true, /*isRemainder=*/true); })
      .Case<arith::DivUIOp, arith::CeilDivUIOp, arith::RemUIOp, index::DivUOp, index::CeilDivUOp,
            index::RemUOp>(
          [&](auto op) { checkDivision(emit, op, /*isSigned=*/false, /*isRemainder=*/false); })
      .Case([&](arith::BitcastOp op) { requireNumber(op.getIn()); })
      .Case([&](math::CopySignOp op) { requireNumber(op.getRhs()); })
      .Case([&](math::IPowIOp op) {
        emit.require(emit.either(emit.compare(Predicate::ne, op.getLhs(), 0),
                                 emit.compare(Predicate::sge, op.getRhs(), 0)),
                     Hazard::Undefined, "divides by zero");
      })
      .Case<arith::MaxNumFOp, arith::MinNumFOp>([&](auto op) {
        Value differ = arith::CmpFOp::create(emit, FloatPredicate::UNE, op.getLhs(), op.getRhs());
        Value same =
            emit.compare(Predicate::eq, bitsOf(emit, op.getLhs()), bitsOf(emit, op.getRhs()));
        emit.require(emit.either(differ, same), Hazard::Unspecified, "compares 0.0 with -0.0");
      });
}

void checkFastMath(Emitter &emit, arith::ArithFastMathInterface op) {
  arith::FastMathFlagsAttr flags = op.getFastMathFlagsAttr();
  auto promiseOfAll = [&](arith::FastMathFlags flag, StringRef failure, auto test) {
    if (!flags || !arith::bitEnumContainsAll(flags.getValue(), flag))
      return;
    Values values(op->getOperands());
    llvm::append_range(values, op->getResults());
    Value holds = emit.always();
    for (Value value : values)
      if (isa<FloatType>(value.getType()))
        holds = emit.both(holds, test(value));
    emit.promise(holds, failure);
  };
  promiseOfAll(arith::FastMathFlags::nnan, "meets a NaN despite nnan",
               [&](Value value) { return isNumber(emit, value); });
  promiseOfAll(arith::FastMathFlags::ninf, "meets an infinity despite ninf", [&](Value value) {
    return compareReals(emit, FloatPredicate::UNE, math::AbsFOp::create(emit, value), INFINITY);
  });
}

void checkResult(Emitter &emit, Operation *op) {
  if (isa<arith::ShLIOp, arith::ShRSIOp, arith::ShRUIOp, index::ShlOp, index::ShrSOp,
          index::ShrUOp>(op))
    emit.promise(
        emit.compare(Predicate::ult, op->getOperand(1), widthOf(op->getResult(0).getType())),
        "shifts by its whole width or more");
  if (isa<arith::FPToSIOp, arith::FPToUIOp>(op))
    emit.promise(fitsInteger(emit, op, isa<arith::FPToSIOp>(op)),
                 "gets a number that does not fit");
  if (auto flagged = dyn_cast<arith::ArithIntegerOverflowFlagsInterface>(op)) {
    if (flagged.hasNoSignedWrap())
      emit.promise(doesNotWrap(emit, op, /*isSigned=*/true), "overflows despite nsw");
    if (flagged.hasNoUnsignedWrap())
      emit.promise(doesNotWrap(emit, op, /*isSigned=*/false), "overflows despite nuw");
  }
  if (op->hasAttr("isExact"))
    emit.promise(isa<arith::DivSIOp, arith::DivUIOp>(op) ? isReversible<arith::MulIOp>(emit, op)
                                                         : isReversible<arith::ShLIOp>(emit, op),
                 "is not exact");
  if (auto flagged = dyn_cast<arith::ArithFastMathInterface>(op))
    checkFastMath(emit, flagged);
}

} // namespace

void checkScalars(ModuleOp module, Probes &probes) {
  for (Operation *op : opsIn(module)) {
    if (op->getNumResults() != 1 || !op->getResult(0).getType().isIntOrIndexOrFloat())
      continue;
    Emitter emit(op, probes);
    checkOperands(emit, op);
    emit.setInsertionPointAfter(op);
    checkResult(emit, op);
  }
}

} // namespace tlsp::evidence
