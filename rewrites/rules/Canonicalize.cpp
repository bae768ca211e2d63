// One step of MLIR's canonicalizer at one place.

#include "analysis/Activity.h"
#include "analysis/ir/Placeholders.h"
#include "mlir/IR/Verifier.h"
#include "rewrites/Rule.h"
#include "rewrites/canonical/Steps.h"

namespace tlsp {
namespace {

using canonical::Step;

bool verifies(const Draft &draft) {
  ScopedDiagnosticHandler quiet(draft.target()->getContext(), [](Diagnostic &) {});
  for (size_t index = 0; index < draft.slots().size(); ++index)
    for (Operation *op : draft.contents(index))
      if (failed(verify(op)))
        return false;
  return true;
}

Verdict match(Operation *op, const Names &names) {
  if (isOpaque(op) || isa<ViewOp, SymbolOpInterface>(op) || op->hasTrait<OpTrait::IsTerminator>())
    return {};
  if (isOpTriviallyDead(op)) {
    Verdict verdict = Verdict::apply("Remove unused " + op->getName().getStringRef().str(),
                                     [](Draft &draft) { draft.rewriter().eraseOp(draft.op()); });
    verdict.removesUnused = true;
    return verdict;
  }
  if (holdsOpaque(op) || isa<vector::MaskOp>(op->getParentOp()) || isa<linalg::IndexOp>(op))
    return {};
  std::optional<Draft> draft;
  for (const Step &step : canonical::stepsFor(op->getName())) {
    Activity activity(step.name);
    if (activity.isQuarantined())
      continue;
    if (!draft || draft->isTouched())
      draft.emplace(op, Draft::Reach::WithProducers);
    if (!step.run(*draft) || !draft->isIntact())
      continue;
    draft->dropUnusedNewOps();
    if (!draft->isChanged() || !verifies(*draft))
      continue;
    Verdict verdict = Verdict::apply("Simplify " + names.of(op), [step](Draft &fresh) {
      step.run(fresh);
      fresh.dropUnusedNewOps();
    });
    verdict.reach = Draft::Reach::WithProducers;
    return verdict;
  }
  return {};
}

} // namespace

const Rule canonicalize{.id = "canonicalize",
                        .summary = "Take one step of MLIR's canonicalizer, where it is sound",
                        .severity = Severity::Hint,
                        .byDefault = true,
                        .local = false,
                        .match = match};

} // namespace tlsp
