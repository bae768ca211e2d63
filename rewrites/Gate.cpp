#include "rewrites/Gate.h"

#include "analysis/ir/Mapping.h"
#include "llvm/Support/Threading.h"

namespace tlsp {
namespace {

Gate::Shape shapeOf(ModuleOp before, ModuleOp after) {
  Fingerprint print;
  print.add(before);
  print.add(after);
  return print.hash();
}

std::string withNames(StringRef detail, ArrayRef<std::string> names) {
  constexpr llvm::StringLiteral kWord = "argument ";
  std::string named;
  for (size_t at; (at = detail.find(kWord)) != StringRef::npos;) {
    StringRef rest = detail.drop_front(at + kWord.size());
    size_t number = 0;
    bool known =
        !rest.consumeInteger(10, number) && number < names.size() && !names[number].empty();
    named +=
        known ? detail.take_front(at).str() + names[number] : detail.drop_back(rest.size()).str();
    detail = rest;
  }
  return named += detail;
}

} // namespace

Gate::Trial Gate::prepare(StringRef text, Operation *op, const Verdict &verdict,
                          bool mayRun) const {
  // A rule may rely on what a producer computes, so both sides must include the producers.
  Draft draft(op, std::max(verdict.reach, Reach::WithProducers));
  size_t inputs = llvm::range_size(draft.outsideValues());
  verdict.rewrite(draft);
  Trial trial;
  if (!draft.isIntact() || llvm::range_size(draft.outsideValues()) != inputs)
    return trial;
  for (Value value : draft.outsideValues())
    trial.names.push_back(spellingOf(text, value));
  auto [before, after] = draft.asFunctions();
  trial.shape = shapeOf(*before, *after);
  auto isEqual = [&](const Trial &other) { return other.shape == trial.shape; };
  if (mayRun && !results.contains(*trial.shape) && llvm::none_of(submitted, isEqual))
    trial.run = std::make_unique<Comparison>(*before, *after, "f", kGateBudget);
  return trial;
}

Evidence Gate::finish(const Trial &trial) {
  if (!trial.shape)
    return {Evidence::Outcome::NotRun,
            "the rewrite draws on ops too far away to be run together with it"};
  Evidence &evidence = results[*trial.shape];
  if (trial.run)
    evidence = trial.run->collect();
  foundDifference |= evidence.outcome == Evidence::Outcome::Differs;
  return {evidence.outcome, withNames(evidence.detail, trial.names)};
}

void Gate::finishOldest() {
  submittedDiffers |= finish(submitted.front()).outcome == Evidence::Outcome::Differs;
  submitted.pop_front();
}

std::optional<Evidence> Gate::submit(Trial trial) {
  static const unsigned cores = llvm::hardware_concurrency().compute_thread_count();
  if (!trial.run)
    return differenceOf(trial);
  submitted.push_back(std::move(trial));
  // Starting the next trial makes one more than are left here.
  if (submitted.size() >= cores)
    finishOldest();
  return std::nullopt;
}

bool Gate::awaitDifference() {
  while (!submitted.empty())
    finishOldest();
  return std::exchange(submittedDiffers, false);
}

std::optional<Evidence> Gate::knownDifference(StringRef text, Operation *op,
                                              const Verdict &verdict) {
  return foundDifference ? differenceOf(prepare(text, op, verdict, false)) : std::nullopt;
}

std::optional<Evidence> Gate::differenceOf(const Trial &trial) {
  auto entry = trial.shape ? results.find(*trial.shape) : results.end();
  if (entry == results.end() || entry->second.outcome != Evidence::Outcome::Differs)
    return std::nullopt;
  return finish(trial);
}

} // namespace tlsp
