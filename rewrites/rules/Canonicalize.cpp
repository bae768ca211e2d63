// Takes one step of MLIR's canonicalizer at one place: its patterns propose, our guards decide.

#include "analysis/Activity.h"
#include "analysis/ir/Placeholders.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "rewrites/Rule.h"
#include "rewrites/canonical/Surroundings.h"
#include "rewrites/canonical/Tidying.h"
#include "rewrites/canonical/Titles.h"
#include "rewrites/common/Ops.h"

namespace tlsp {
namespace {

using namespace canonical;

std::string titleOfRemoval(Operation *op) {
  return "Remove unused " + op->getName().getStringRef().str();
}

Verdict removeUnused(Operation *op) {
  Verdict verdict = Verdict::apply(titleOfRemoval(op),
                                   [](Draft &draft) { draft.rewriter().eraseOp(draft.op()); });
  verdict.removesUnused = true;
  return verdict;
}

/// Whether a named rule offers or refuses the change that `step` would make.
bool belongsToNamedRule(Operation *op, const Step &step, const Names &names) {
  const Rule *rule = nullptr;
  if (step.name == "FoldBroadcasts" || step.name == "BroadcastFolder")
    rule = &foldBroadcasts;
  else if (step.name == "fold" || step.name == "FoldReshapeWithConstant")
    rule = &foldConstantReshape;
  return rule && rule->judge(op, names).kind != Verdict::Kind::Unconcerned;
}

/// A pattern from another dialect needs an op of that dialect. Asking for one also keeps the answer
/// from depending on which other dialects happen to be loaded.
bool mayConcern(const Step &step, const Excerpt &excerpt) {
  return !step.owner || step.owner == excerpt.target->getDialect() ||
         llvm::any_of(excerpt.members, [&](const Excerpt::Member &member) {
           return member.op->getDialect() == step.owner;
         });
}

/// Whether a step that has run has done something. The draft is then either tidy or no longer
/// intact.
bool finish(const Outcome &outcome) {
  if (!outcome.draft.isIntact())
    return true;
  tidy(outcome);
  return outcome.draft.isChanged();
}

/// Tries steps on one excerpt, with as few copies of it as possible.
struct Bench {
  Bench(Operation *op, Reach reach)
      : reach(reach), excerpt(op, reach), fingerprint(excerpt.fingerprint()) {}

  bool mayTake(const Step &step) const {
    return mayConcern(step, excerpt) && !step.isKnownToFail(fingerprint);
  }

  /// None if the step does nothing.
  std::optional<Outcome> take(const Step &step) {
    // Not every pattern that succeeds tells the rewriter what it changes.
    if (!draft || std::exchange(hasSucceeded, false) || draft->isTouched())
      draft.emplace(excerpt);
    Outcome outcome{excerpt.target, step.name, *draft};
    if (!(hasSucceeded = step.run(*draft)))
      step.noteFailure(fingerprint);
    return hasSucceeded && finish(outcome) ? std::optional(outcome) : std::nullopt;
  }

  Reach reach;
  Excerpt excerpt;
  uint64_t fingerprint;
  std::optional<Draft> draft;
  bool hasSucceeded = false;
};

template <typename Test, typename Subject>
const Guard *objectionTo(const Step &step, const Subject &subject) {
  for (const Guard *guard : step.guards)
    if (const Test *test = std::get_if<Test>(&guard->isAtFault); test && (*test)(subject))
      return guard;
  return nullptr;
}

Verdict refuse(const Guard &guard, Operation *op, const Names &names) {
  auto [before, after] = guard.reason.split("`%x`");
  if (before.size() == guard.reason.size())
    return Verdict::refuse(before.str());
  return Verdict::refuse((before + names.of(op->getOperand(0)) + after).str());
}

Verdict offer(const Step &step, const Outcome &outcome, Reach reach, const Names &names) {
  // Some patterns remove an unused op that has effects, such as an allocation.
  Operation *op = outcome.op;
  bool justGoes = op->getNumResults() > 0 && op->use_empty() &&
                  outcome.draft.contents(outcome.draft.slots().size() - 1).empty();
  Verdict verdict = Verdict::apply(justGoes ? titleOfRemoval(op) : titleOf(outcome, names),
                                   [&step](Draft &draft) {
                                     Activity activity(step.name);
                                     if (step.run(draft))
                                       finish({draft.target(), step.name, draft});
                                   });
  verdict.reach = reach;
  verdict.removesUnused = justGoes || step.name == "SimplifyDeadAlloc";
  return verdict;
}

/// The first step that is sound, or else the reason against the first that is not.
Verdict firstStep(Operation *op, const Names &names) {
  ArrayRef<Step> steps = stepsFor(op->getName());
  if (steps.empty() || !canBeDrafted(op))
    return {};

  const Guard *firstObjection = nullptr;
  std::optional<Bench> bench;
  for (const Step &step : steps) {
    std::optional<Reach> reach = reachFor(op, step);
    if (!reach || belongsToNamedRule(op, step, names))
      continue;
    const Guard *objection = objectionTo<Guard::Before>(step, op);
    if (!objection) {
      if (!bench || bench->reach != reach)
        bench.emplace(op, *reach);
      if (!bench->mayTake(step))
        continue;
      Activity activity(step.name);
      std::optional<Outcome> outcome = activity.isQuarantined() ? std::nullopt : bench->take(step);
      if (!outcome)
        continue;
      objection = objectionTo<Guard::After>(step, *outcome);
      if (!objection)
        return offer(step, *outcome, *reach, names);
    }
    if (!firstObjection)
      firstObjection = objection;
  }
  return firstObjection ? refuse(*firstObjection, op, names) : Verdict();
}

/// A masked op and its `vector.mask` are one thing to the reader, so its steps are offered there.
Verdict stepOfMaskedOp(vector::MaskOp mask, const Names &names) {
  Operation *inner = mask.getMaskableOp();
  Verdict verdict = inner ? firstStep(inner, names) : Verdict();
  if (verdict.applies()) {
    verdict.reach = Reach::WithProducers;
    verdict.rewrite = [inner, rewrite = std::move(verdict.rewrite)](Draft &draft) {
      draft.focusOn(inner);
      rewrite(draft);
    };
  }
  return verdict;
}

Verdict match(Operation *op, const Names &names) {
  if (isOpaque(op) || isa<ViewOp>(op) || isa_and_nonnull<vector::MaskOp>(op->getParentOp()))
    return {};
  if (op->use_empty() && isRemovable(op))
    return removeUnused(op);
  Verdict verdict = firstStep(op, names);
  auto mask = dyn_cast<vector::MaskOp>(op);
  return mask && verdict.kind == Verdict::Kind::Unconcerned ? stepOfMaskedOp(mask, names) : verdict;
}

} // namespace

const Rule canonicalize{.id = "canonicalize",
                        .summary = "Take one step of MLIR's canonicalizer, where it is sound",
                        .severity = Severity::Hint,
                        .byDefault = true,
                        .local = false,
                        .match = match};

} // namespace tlsp
