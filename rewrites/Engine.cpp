#include "rewrites/Engine.h"

#include "analysis/Activity.h"
#include "analysis/ir/Placeholders.h"
#include "mlir/IR/Verifier.h"
#include "rewrites/Silencing.h"
#include "llvm/Support/xxhash.h"

namespace tlsp {
namespace {

using Kind = Verdict::Kind;

constexpr size_t kMostAnswers = 1 << 16;

class TextNames : public Names {
public:
  explicit TextNames(StringRef text) : text(text) {}
  std::string of(Value value) const override {
    ValueName name = nameOf(text, value);
    return name ? "`" + name.spelling(text) + "`" : "a value without a name";
  }
  std::string of(Operation *op) const override {
    Statement *statement = statementOf(op);
    return ("`" +
            (statement && isOpaque(op) ? statement->name(text) : op->getName().getStringRef()) +
            "`")
        .str();
  }

private:
  StringRef text;
};

/// Whether the rule may look at the statement, and wants to.
bool isSubject(Document &document, const Rule &rule, Statement &statement) {
  document.program();
  // No rule concerns a module or a function, and checking one means checking all that is in it.
  if (statement.kind != Statement::Kind::Op || (!statement.bodies.empty() && statement.symbol()))
    return false;
  Operation *op = statement.reading ? statement.reading->first : opOf(statement);
  return op && rule.concerns(op) && !isa<OpaqueOp, ModuleOp>(op) && isSound(statement) &&
         !isCompound(statement);
}

/// A rule may look into the op. Of a producer it reads only attributes and operands, or a draft's
/// copy.
Operation *subjectOf(Statement &statement) {
  Operation *op = opOf(statement);
  if (unitOf(statement)->reading->isOpened())
    fillHollow(op);
  return op;
}

Activity activityOf(StringRef text, const Rule &rule, Statement &statement) {
  return Activity(rule.id,
                  llvm::xxh3_64bits(slice(text, statement.range()).take_front(1024)) +
                      statement.range().size(),
                  statement.range().size());
}

/// Local rules give the same answer on the draft as they would once it is text.
bool isSettled(const Draft &draft, ArrayRef<const Rule *> rules) {
  struct : Names {
    std::string of(Value) const override { return {}; }
    std::string of(Operation *) const override { return {}; }
  } unnamed;
  if (rules.empty() || draft.slots().size() != 1 ||
      !llvm::all_of(rules, [](const Rule *rule) { return rule->local; }))
    return false;
  return llvm::all_of(draft.contents(0), [&](Operation *top) {
    auto visit = [&](Operation *op) {
      // The constants that a body captures are hidden from a draft.
      bool captures = op != top && llvm::any_of(op->getOperands(), [&](Value v) {
                        return !top->isAncestor(v.getParentBlock()->getParentOp());
                      });
      bool applies =
          llvm::any_of(rules, [&](const Rule *rule) { return rule->judge(op, unnamed).applies(); });
      return captures || applies ? WalkResult::interrupt() : WalkResult::advance();
    };
    return !holdsOpaque(top) && succeeded(verify(top)) && !top->walk(visit).wasInterrupted();
  });
}

std::string describeDifference(const Evidence &evidence) {
  return "running it before and after gave different results: " + evidence.detail;
}

} // namespace

std::optional<uint64_t> sharingKey(const Rule &rule, Statement &statement) {
  const Reading *reading = statement.reading;
  if (!rule.local || !reading || reading->isOpened() || !reading->form ||
      reading->form->capturesValues)
    return std::nullopt;
  return reading->form->key >> 1;
}

size_t countErrors(Document &document) {
  return llvm::count_if(document.program().problems(),
                        [](const Problem &problem) { return problem.isError(); });
}

Finding Engine::find(Document &document, const Rule &rule, Statement &statement) {
  Finding finding{&rule, statement.nameRange()};
  if (!isSubject(document, rule, statement))
    return finding;
  std::optional<uint64_t> key = sharingKey(rule, statement);
  if (auto known = key ? answers.find({*key, &rule}) : answers.end();
      known != answers.end() && !gate.hasFoundDifference()) {
    finding.kind = known->second.applies ? Kind::Applies : Kind::Unconcerned;
    finding.text = known->second.title;
  } else {
    Operation *op = subjectOf(statement);
    Activity::takeSkipped();
    Activity activity = activityOf(document.str(), rule, statement);
    Verdict verdict =
        activity.isQuarantined() ? Verdict() : rule.match(op, TextNames(document.str()));
    if (StringRef fate = Activity::takeSkipped(); !fate.empty() && !verdict.applies()) {
      verdict =
          Verdict::refuse(("MLIR " + fate + " when it tries `" + rule.id + "` on this op").str());
      finding.fatal = true;
    }
    if (std::optional<Evidence> known =
            verdict.applies() ? gate.knownDifference(document.str(), op, verdict) : std::nullopt) {
      verdict = Verdict::refuse(describeDifference(*known));
      finding.differs = true;
    }
    if (answers.size() > kMostAnswers)
      answers.clear();
    // A reason may quote value names, which differ between equal statements.
    if (key && verdict.kind != Kind::Refused)
      answers[{*key, &rule}] = {verdict.applies(), verdict.text};
    finding.kind = verdict.kind;
    finding.text = std::move(verdict.text);
    finding.removesUnused = verdict.removesUnused;
  }
  if (finding.kind != Kind::Unconcerned && isSilenced(document, statement, rule.id))
    return {&rule, finding.range};
  return finding;
}

llvm::Error Engine::withVerdict(Document &document, const Rule &rule, Statement &statement,
                                function_ref<llvm::Error(Operation *, const Verdict &)> use) {
  Operation *op = isSubject(document, rule, statement) ? subjectOf(statement) : nullptr;
  Activity activity = activityOf(document.str(), rule, statement);
  if (activity.isQuarantined())
    return refusal("MLIR " + activity.fate() + " on this rewrite");
  Verdict verdict = op ? rule.match(op, TextNames(document.str())) : Verdict();
  if (!verdict.applies())
    return refusal(verdict.kind == Kind::Refused ? verdict.text : "the rule does not apply here");
  return use(op, verdict);
}

llvm::Expected<Change> Engine::change(Document &document, Splicer &splicer, const Rule &rule,
                                      Statement &statement, Gating gating,
                                      ArrayRef<const Rule *> following) {
  Change made;
  bool gated = gating == Gating::All || (gating == Gating::Canonicalize && &rule == &canonicalize);
  auto make = [&](Operation *op, const Verdict &verdict) -> llvm::Error {
    if (gated)
      if (std::optional<Evidence> known = gate.submit(gate.start(document.str(), op, verdict)))
        return refusal(describeDifference(*known));
    Draft draft(op, verdict.reach);
    verdict.rewrite(draft);
    if (!draft.isIntact())
      return refusal("the rewrite reaches beyond the ops that it was shown");
    if (llvm::Error error = splicer.splice(draft).moveInto(made))
      return error;
    made.settles = made.claims.size() == 1 && isSettled(draft, following);
    return llvm::Error::success();
  };
  if (llvm::Error error = withVerdict(document, rule, statement, make))
    return error;
  return made;
}

llvm::Expected<std::vector<Edit>> Engine::edits(Document &document, const Rule &rule,
                                                Statement &statement, Gating gating) {
  Splicer splicer = splicerFor(document);
  llvm::Expected<Change> made = change(document, splicer, rule, statement, gating);
  if (awaitDifference()) {
    llvm::consumeError(made.takeError());
    return refusal(find(document, rule, statement).text);
  }
  if (!made)
    return made.takeError();
  std::vector<Edit> edits = editsWithCleanUp(document, *made);
  if (gating == Gating::None)
    return edits;

  Problems before = document.program().problems();
  size_t errorsBefore = countErrors(document);
  std::vector<Edit> undo = document.apply(edits);
  std::string complaint;
  if (countErrors(document) > errorsBefore)
    for (const Problem &problem : document.program().problems())
      if (complaint.empty() ||
          llvm::none_of(before, [&](const Problem &old) { return old.message == problem.message; }))
        complaint = problem.message;
  document.apply(undo);
  if (!complaint.empty())
    return refusal("the result would not be valid: " + complaint);
  return edits;
}

llvm::Expected<Gate::Trial> Engine::startTrial(Document &document, const Rule &rule,
                                               Statement &statement) {
  Gate::Trial trial;
  if (llvm::Error error =
          withVerdict(document, rule, statement, [&](Operation *op, const Verdict &verdict) {
            trial = gate.start(document.str(), op, verdict);
            return llvm::Error::success();
          }))
    return error;
  return trial;
}

} // namespace tlsp
