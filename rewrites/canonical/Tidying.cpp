#include "rewrites/canonical/Tidying.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Transforms/RegionUtils.h"
#include "rewrites/canonical/ParsedForm.h"
#include "rewrites/canonical/Steps.h"
#include "rewrites/common/Attributes.h"
#include "rewrites/common/Ops.h"

namespace tlsp::canonical {
namespace {

/// Whether `op` only passes a value on. Patterns make such ops in their edge cases.
bool isDegenerate(Operation *op) {
  if (auto join = dyn_cast<affine::AffineLinearizeIndexOp>(op))
    return join.getMultiIndex().size() <= 1;
  if (auto transpose = dyn_cast<vector::TransposeOp>(op))
    return llvm::is_sorted(transpose.getPermutation());
  if (isa<vector::BroadcastOp, vector::ShapeCastOp, tensor::CastOp, memref::CastOp>(op))
    return op->getOperand(0).getType() == op->getResult(0).getType();
  return isa<affine::AffineDelinearizeIndexOp>(op) && op->getNumResults() == 1;
}

void foldDegenerateOps(const Outcome &outcome) {
  PatternRewriter &rewriter = outcome.draft.rewriter();
  for (Operation *op : llvm::filter_to_vector(outcome.newOps(), isDegenerate)) {
    rewriter.setInsertionPoint(op);
    if (SmallVector<Value> values; succeeded(rewriter.tryFold(op, values)) && !values.empty())
      rewriter.replaceOp(op, values);
  }
}

bool applyPattern(StringRef name, Operation *op, PatternRewriter &rewriter) {
  ArrayRef<Step> steps = stepsFor(op->getName());
  const Step *step = llvm::find_if(steps, [&](const Step &each) { return each.name == name; });
  rewriter.setInsertionPoint(op);
  return succeeded(step->pattern->matchAndRewrite(op, rewriter));
}

/// Some patterns stop halfway, at IR that does not verify or print. MLIR's driver gets away with it
/// because it goes on at once.
void finishHalfStep(const Outcome &outcome) {
  PatternRewriter &rewriter = outcome.draft.rewriter();
  if (outcome.step == "ForallOpControlOperandsFolder")
    while (applyPattern(outcome.step, outcome.draft.op(), rewriter))
      continue;
  // These two ops demand the same static sizes of both operands.
  if (outcome.step.starts_with("FoldTensorCast"))
    for (Operation *op : llvm::filter_to_vector(
             outcome.newOps(), llvm::IsaPred<linalg::BroadcastOp, linalg::TransposeOp>))
      applyPattern("InferStaticShapeOfOperands", op, rewriter);
}

/// Code that was unused before the step stays: it may be the line just typed.
void eraseOrphans(Draft &draft) {
  SmallVector<Operation *> ops;
  for (Operation *top : draft.contents(draft.slots().size() - 1))
    top->walk([&](Operation *op) { ops.push_back(op); });
  llvm::SmallPtrSet<Operation *, 8> gone;
  for (Operation *op : llvm::reverse(ops)) {
    Operation *live = gone.contains(op) ? nullptr : draft.original(op);
    if (live && !live->use_empty() && op->use_empty() && isRemovable(op)) {
      op->walk([&](Operation *inner) { gone.insert(inner); });
      draft.rewriter().eraseOp(op);
    }
  }
}

} // namespace

void tidy(const Outcome &outcome) {
  Draft &draft = outcome.draft;
  if (outcome.op->getNumSuccessors() > 0)
    (void)eraseUnreachableBlocks(draft.rewriter(),
                                 draft.copyOf(outcome.op->getParentOp())->getRegions());
  finishHalfStep(outcome);
  foldDegenerateOps(outcome);
  llvm::for_each(outcome.newOps(), putInParsedForm);
  draft.dropUnusedNewOps();
  if (Operation *heir = draft.op() ? nullptr : outcome.successor()) {
    for (NamedAttribute attribute : extraAttributes(outcome.op))
      heir->setDiscardableAttr(attribute.getName(), attribute.getValue());
    draft.adoptRegions(heir, outcome.op);
  }
  eraseOrphans(draft);
  draft.dropUnusedNewOps();
}

} // namespace tlsp::canonical
