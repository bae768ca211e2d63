// Faults of the scf dialect.

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/Matchers.h"
#include "rewrites/canonical/faults/Faults.h"

namespace tlsp::canonical {
namespace {

/// How far back a condition is followed in search of poison.
constexpr unsigned kPoisonDepth = 4;

std::optional<APInt> integerOf(OpFoldResult bound) {
  auto constant = getConstantAPIntValue(bound);
  return constant ? std::optional(constant->first) : std::nullopt;
}

bool isMiscounted(OpFoldResult lowerBound, OpFoldResult upperBound, OpFoldResult stride,
                  bool isSigned) {
  std::optional<APInt> lower = integerOf(lowerBound), upper = integerOf(upperBound);
  std::optional<APInt> step = integerOf(stride);
  if (lower && upper && (isSigned ? upper->sle(*lower) : upper->ule(*lower)))
    return false;
  if (step && !step->isStrictlyPositive())
    return true;
  if (!lower || !upper) {
    auto bound = dyn_cast<Value>(upperBound);
    auto sum = bound ? bound.getDefiningOp<arith::AddIOp>() : nullptr;
    std::optional<APInt> range = sum ? integerOf(sum.getRhs()) : std::nullopt;
    return !isSigned && range && range->isNegative();
  }
  bool secondIndexWraps = false;
  if (step)
    (void)(isSigned ? lower->sadd_ov(*step, secondIndexWraps)
                    : lower->uadd_ov(*step, secondIndexWraps));
  return secondIndexWraps || (isSigned && (*upper - *lower).isNegative());
}

/// Whether `value` has the sizes of `carried`, or at least the static ones of `type`.
bool keepsShape(Value value, Value carried, Type type) {
  while (value != carried && !tensor::preservesStaticInformation(type, value.getType())) {
    auto result = dyn_cast<OpResult>(value);
    Operation *op = value.getDefiningOp();
    if (auto loop = dyn_cast_if_present<scf::ForOp>(op)) {
      unsigned number = result.getResultNumber();
      if (!keepsShape(loop.getYieldedValues()[number], loop.getRegionIterArg(number), type))
        return false;
      value = loop.getInitArgs()[number];
    } else if (auto updater = dyn_cast_if_present<DestinationStyleOpInterface>(op)) {
      value = updater.getTiedOpOperand(result)->get();
    } else if (isa_and_nonnull<tensor::CastOp>(op)) {
      value = op->getOperand(0);
    } else {
      return false;
    }
  }
  return true;
}

bool mayBePoison(Value value, unsigned depth) {
  Operation *op = value.getDefiningOp();
  if (!op || depth == 0)
    return false;
  auto overflow = dyn_cast<arith::ArithIntegerOverflowFlagsInterface>(op);
  auto math = dyn_cast<arith::ArithFastMathInterface>(op);
  return isa<ub::PoisonOp, arith::FPToSIOp, arith::FPToUIOp>(op) ||
         (isa<arith::ShLIOp, arith::ShRSIOp, arith::ShRUIOp>(op) &&
          !constantOf(op->getOperand(1))) ||
         (overflow && (overflow.hasNoSignedWrap() || overflow.hasNoUnsignedWrap())) ||
         (math && math.getFastMathFlagsAttr() &&
          bitEnumContainsAny(math.getFastMathFlagsAttr().getValue(),
                             arith::FastMathFlags::nnan | arith::FastMathFlags::ninf)) ||
         llvm::any_of(op->getOperands(), [&](Value from) { return mayBePoison(from, depth - 1); });
}

} // namespace

bool miscountsTrips(const Outcome &outcome) {
  auto loop = cast<LoopLikeOpInterface>(outcome.op);
  auto plain = dyn_cast<scf::ForOp>(outcome.op);
  SmallVector<OpFoldResult> lowers = *loop.getLoopLowerBounds(),
                            uppers = *loop.getLoopUpperBounds();
  SmallVector<OpFoldResult> steps = *loop.getLoopSteps();
  return llvm::any_of(llvm::seq(steps.size()), [&](size_t dim) {
    return isMiscounted(lowers[dim], uppers[dim], steps[dim], !plain || !plain.getUnsignedCmp());
  });
}

bool carriedShapeMayChange(const Outcome &outcome) {
  auto before = cast<scf::ForOp>(outcome.op);
  Operation *after = outcome.successor();
  return !after || llvm::any_of(after->getResults(), [&](OpResult result) {
    unsigned number = result.getResultNumber();
    return result.getType() != before.getResult(number).getType() &&
           !keepsShape(before.getYieldedValues()[number], before.getRegionIterArg(number),
                       result.getType());
  });
}

bool mispairsInsertions(const Outcome &outcome) {
  auto loop = cast<scf::ForallOp>(outcome.op);
  bool keepsInsertions =
      outcome.successor() && outcome.step != "FoldTensorCastOfOutputIntoForallOp";
  return !keepsInsertions &&
         !llvm::equal(loop.getTerminator().getDests(), loop.getRegionIterArgs());
}

bool forwardsResultTwice(const Outcome &outcome) {
  scf::ConditionOp condition = cast<scf::WhileOp>(outcome.op).getConditionOp();
  return llvm::any_of(condition->getPrevNode()->getResults(),
                      [&](Value result) { return llvm::count(condition.getArgs(), result) > 1; });
}

bool innerConditionMayBePoison(const Outcome &outcome) {
  auto inner = cast<scf::IfOp>(cast<scf::IfOp>(outcome.op).thenBlock()->front());
  return mayBePoison(inner.getCondition(), kPoisonDepth);
}

} // namespace tlsp::canonical
