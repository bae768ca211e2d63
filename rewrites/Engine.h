// Asks rules about statements, and turns their answers into checked edits.
#pragma once

#include "rewrites/Gate.h"
#include "rewrites/Rule.h"
#include "rewrites/splice/Splicer.h"

namespace tlsp {

/// Which rewrites are run before and after, and refused if the results differ.
enum class Gating {
  /// For what is only shown.
  None,
  /// The one rule whose legality is not our own.
  Canonicalize,
  All,
};

/// What a rule has to say about a statement, short of how to make the change.
struct Finding {
  const Rule *rule;
  /// The op's name.
  Range range;
  Verdict::Kind kind = Verdict::Kind::Unconcerned;
  /// A title or a reason.
  std::string text = {};
  bool removesUnused = false;
  /// A refusal because MLIR's code crashed or hung here.
  bool fatal = false;
  /// A refusal because running the change showed a difference.
  bool differs = false;

  bool applies() const { return kind == Verdict::Kind::Applies; }
};

/// One serves all documents of a process.
class Engine {
public:
  /// Nothing concerns a statement that has an error, or that a comment silences.
  Finding find(Document &document, const Rule &rule, Statement &statement);

  /// The change that `find` announced, or why it cannot be made after all. It can only `settle`
  /// under `following` rules that are all local. With gating, it stands only if `awaitDifference`
  /// then says no.
  llvm::Expected<Change> change(Document &document, Splicer &splicer, const Rule &rule,
                                Statement &statement, Gating gating,
                                ArrayRef<const Rule *> following = {});

  /// Waits until the changes made since the last call have been run. If this is true one of them
  /// differs, and `find` now refuses it.
  [[nodiscard]] bool awaitDifference() { return gate.awaitDifference(); }

  /// The edits of one action, clean-up included. With any gating they are also tried out on the
  /// document, which ends up as it was but with new statements.
  llvm::Expected<std::vector<Edit>> edits(Document &document, const Rule &rule,
                                          Statement &statement, Gating gating);

  /// Starts to run the change before and after. A difference withdraws it from then on.
  llvm::Expected<Gate::Trial> startTrial(Document &document, const Rule &rule,
                                         Statement &statement);
  Evidence finishTrial(const Gate::Trial &trial) { return gate.finish(trial); }

  Splicer splicerFor(Document &document) { return Splicer(document, scratch); }

private:
  struct Answer {
    bool applies;
    std::string title;
  };
  llvm::Error withVerdict(Document &document, const Rule &rule, Statement &statement,
                          function_ref<llvm::Error(Operation *, const Verdict &)> use);

  Gate gate;
  StatementPool scratch;
  /// What local rules said of statements with the same template key.
  DenseMap<std::pair<uint64_t, const Rule *>, Answer> answers;
};

/// The key under which a local rule's answer for `statement` holds for others too, if any.
std::optional<uint64_t> sharingKey(const Rule &rule, Statement &statement);

/// How many errors the document has, those that a lit test expects included.
size_t countErrors(Document &document);

} // namespace tlsp
