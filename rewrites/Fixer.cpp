#include "rewrites/Fixer.h"

#include "analysis/syntax/Lexing.h"
#include "rewrites/EditHistory.h"
#include "rewrites/splice/Replica.h"
#include "llvm/Support/xxhash.h"

namespace tlsp {
namespace {

/// Each round makes all the changes that do not get in each other's way.
class Fixer {
public:
  Fixer(Engine &engine, Document &document, ArrayRef<const Rule *> rules, Range range,
        Gating gating)
      : engine(engine), document(document), rules(rules), range(range), gating(gating) {}

  Fixed run() {
    size_t errors = countErrors(document);
    // Rules are meant to end. If some do not, the text stops where it starts to go round in
    // circles.
    llvm::DenseSet<uint64_t> seen;
    for (bool everywhere = true;;) {
      Round round = plan(everywhere);
      if (engine.awaitDifference())
        continue;
      if (everywhere && round.isLast) {
        std::vector<Edit> edits = editsWithCleanUp(document, round.batch.changes());
        result.steps += round.steps.size();
        if (history.isEmpty())
          return {std::move(edits), result.steps, std::move(result.refused)};
        history.record(edits);
        result.edits = history.edits(applyEdits(document.str(), edits));
        return std::move(result);
      }
      everywhere = round.batch.changes().empty() || !commit(round, errors);
      if (!round.edits.empty() && !seen.insert(fingerprint(round.edits)).second)
        break;
    }
    result.edits = history.edits(document.str());
    return std::move(result);
  }

private:
  /// A rule on a statement, known by its text so that it is recognized in later rounds.
  using StepId = uint64_t;
  struct Step {
    StepId id;
    const Rule *rule;
    Range name;
  };
  struct Round {
    Batch batch;
    std::vector<Step> steps = {};
    std::vector<Edit> edits = {};
    /// Nothing is left to do after it, and nothing to check: the text need not be read again.
    bool isLast = true;
  };

  uint64_t fingerprint(ArrayRef<Edit> edits) const {
    llvm::hash_code hash = llvm::hash_value(document.str().size());
    for (const Edit &edit : edits)
      hash = llvm::hash_combine(hash, edit.range.begin, edit.range.end, edit.text);
    return size_t(hash) >> 1;
  }

  Step stepOf(const Rule &rule, Statement &statement) const {
    Statement *function = statement.owner();
    uint64_t id =
        llvm::hash_combine(&rule, llvm::xxh3_64bits(slice(document.str(), statement.range())),
                           history.originalOffset(function->begin()));
    return {id >> 1, &rule, statement.nameRange()};
  }

  void refuse(const Step &step, const Twine &reason) {
    banned.insert(step.id);
    Offset begin = history.originalOffset(step.name.begin);
    result.refused.push_back({{begin, begin},
                              ("`" + step.rule->id + "` is not applied: " + reason).str(),
                              Problem::Level::Warning});
  }

  /// After a small round only its surroundings are looked at, so that a long chain of steps, each
  /// enabled by the last, does not cost a pass over the file for each.
  Round plan(bool everywhere) {
    Program &program = document.program();
    std::vector<Statement *> candidates;
    auto add = [&](Statement &statement) {
      if (range.touches(statement.nameRange()))
        candidates.push_back(&statement);
    };
    if (everywhere) {
      document.tree().forEachStatement(range, add);
    } else {
      for (Statement *unit : program.lastLinked())
        if (unit->reading && unit->parent)
          unit->reading->isOpened() ? add(*unit) : unit->walk(add);
      llvm::sort(candidates, [](Statement *a, Statement *b) { return a->begin() < b->begin(); });
      candidates.erase(llvm::unique(candidates), candidates.end());
    }

    Round round{Batch(candidates.size())};
    Splicer splicer = engine.splicerFor(document);
    Replicas replicas(document);
    for (Statement *statement : candidates)
      for (const Rule *rule : rules) {
        if (!round.batch.isFree(statement->range()))
          break;
        Finding finding = engine.find(document, *rule, *statement);
        if ((!finding.applies() && !finding.differs) || finding.removesUnused)
          continue;
        Step step = stepOf(*rule, *statement);
        if (banned.contains(step.id))
          continue;
        if (finding.differs) {
          refuse(step, finding.text);
          continue;
        }
        std::optional<Change> change = replicas.replicate(*rule, *statement);
        if (!change) {
          if (llvm::Error error = engine.change(document, splicer, *rule, *statement, gating, rules)
                                      .moveInto(change)) {
            refuse(step, llvm::toString(std::move(error)));
            continue;
          }
          replicas.learn(*rule, *statement, *change);
        }
        round.isLast &= change->settles;
        if (round.batch.add(std::move(*change)))
          round.steps.push_back(step);
        else
          round.isLast = false;
        break;
      }
    return round;
  }

  /// Applies the edits if the document then has no more errors than before.
  bool tryEdits(ArrayRef<Edit> edits, size_t errors, bool keep) {
    std::vector<Edit> undo = document.apply(edits);
    bool valid = countErrors(document) <= errors;
    if (!valid || !keep)
      document.apply(undo);
    return valid;
  }

  /// Returns whether the round was made, and was small.
  bool commit(Round &round, size_t errors) {
    std::vector<Edit> edits = editsWithCleanUp(document, round.batch.changes());
    if (!tryEdits(edits, errors, /*keep=*/true)) {
      size_t before = banned.size();
      for (auto [change, step] : llvm::zip(round.batch.changes(), round.steps))
        if (!tryEdits(change.edits, errors, /*keep=*/false))
          refuse(step, "the result would not be valid");
      if (banned.size() == before)
        refuse(round.steps.back(), "together with other steps, the result would not be valid");
      return false;
    }
    result.steps += round.steps.size();
    for (const Edit &edit : llvm::reverse(edits))
      if (edit.range.touches(range) || edit.range.begin < range.begin)
        range = stretch(range, {edit.range, Offset(edit.text.size())});
    history.record(edits);
    round.edits = std::move(edits);
    return round.edits.size() <= Document::kMostSingleEdits;
  }

  /// What replaces text in the range is in the range too.
  static Range stretch(Range range, Shift shift) {
    Range moved = shift(range), added = shift.inserted();
    if (!shift.range.touches(range))
      return moved;
    return {std::min(moved.begin, added.begin), std::max(moved.end, added.end)};
  }

  Engine &engine;
  Document &document;
  ArrayRef<const Rule *> rules;
  Range range;
  Gating gating;
  EditHistory history;
  llvm::DenseSet<StepId> banned;
  Fixed result;
};

} // namespace

Fixed fix(Engine &engine, Document &document, ArrayRef<const Rule *> rules, Range range,
          Gating gating) {
  return Fixer(engine, document, rules, range, gating).run();
}

} // namespace tlsp
