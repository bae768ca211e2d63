#include "rewrites/common/Ops.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

namespace tlsp {

bool holdsOp(Operation *op, function_ref<bool(Operation *)> test) {
  return op
      ->walk([&](Operation *inner) {
        return test(inner) ? WalkResult::interrupt() : WalkResult::advance();
      })
      .wasInterrupted();
}

void forEachFreeValue(Operation *op, function_ref<void(Value)> visit) {
  llvm::for_each(op->getOperands(), visit);
  for (Region &region : op->getRegions())
    region.walk<WalkOrder::PreOrder>([&](Operation *user) {
      for (Value value : user->getOperands())
        if (!op->isAncestor(value.getParentBlock()->getParentOp()))
          visit(value);
    });
}

bool hasAtMostOps(Operation *op, unsigned limit) {
  unsigned count = 0;
  return !holdsOp(op, [&](Operation *) { return ++count > limit; });
}

bool isRemovable(Operation *op) {
  if (!wouldOpBeTriviallyDead(op))
    return false;
  return op->getNumRegions() == 0 || !holdsOp(op, [](Operation *inner) {
           return isa<scf::WhileOp>(inner) || inner->getNumSuccessors() > 0 ||
                  (inner->getNumRegions() == 0 && !inner->hasTrait<OpTrait::IsTerminator>() &&
                   !wouldOpBeTriviallyDead(inner));
         });
}

affine::AffineForOp boundedLoopOf(Value value) {
  affine::AffineForOp loop = affine::getForInductionVarOwner(value);
  int64_t range = 0;
  bool isBounded =
      loop && loop.hasConstantBounds() && loop.getStepAsInt() > 0 &&
      !llvm::SubOverflow(loop.getConstantUpperBound(), loop.getConstantLowerBound(), range) &&
      range > 0;
  return isBounded ? loop : nullptr;
}

} // namespace tlsp
