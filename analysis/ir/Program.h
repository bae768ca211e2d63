// The live IR of a document, kept in step with its statements.
#pragma once

#include "analysis/ir/Reading.h"
#include "mlir/IR/SymbolTable.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/StringMap.h"

namespace tlsp {

class Builder;

/// An edit only notes what it outdates; `update` does the work. A statement is read again if its
/// text or an alias in it changed, and linked and verified again if a name in it did.
class Program : public TreeObserver {
public:
  Program(Reader &reader, const Tree &tree) : reader(reader), tree(tree) {}
  ~Program() override { cleared(); }

  /// Call before each edit of the tree.
  void shift(Shift shift);
  void replaced(Body &body, ArrayRef<Statement *> removed, ArrayRef<Statement *> added) override;
  void redeclared(Statement &statement, Statement &outdated) override;
  void cleared() override;

  void update();

  /// In the order of the text, with one note for each foreign dialect.
  Problems problems();
  /// The statements whose ops or operands the last `update` made afresh.
  ArrayRef<Statement *> lastLinked() const { return linked; }

private:
  enum Phase { Read, Link, Verify, VerifyRegions, PhaseCount };
  struct ForeignUses {
    llvm::DenseSet<Statement *> statements;
    Statement *first = nullptr;
  };

  Statement *outermostWhole(Statement &unit);
  void markUnread(Statement &statement);
  void markUnlinked(Statement &unit);
  void markUnverified(Statement *unit);
  void markUsers(Reading &reading);
  void markTerminators(Reading &reading);
  void noteNames(Statement &statement, Body &body);
  void noteName(NameId name, Range scope);
  void drop(Statement &statement);
  void dropOwn(Statement &statement);
  void renewShell(Statement &statement, Builder &builder);
  void followNames();
  void readPending();
  void linkPending();
  void verifyPending();
  void record(Statement &statement, Phase phase, Problems problems);
  void reject(Statement &statement);

  Reader &reader;
  const Tree &tree;
  bool built = false;
  uint32_t generation = 0;
  SmallVector<Statement *> roots;
  /// Each entry counts only while the matching flag of the statement or its reading is set.
  std::vector<Statement *> toRead, toLink, toVerify, linked;
  llvm::DenseSet<Statement *> rejected;
  /// Names whose definitions changed, and where they may be mentioned.
  llvm::DenseSet<NameId> changedNames;
  std::optional<Range> changedScope;
  DenseMap<Statement *, std::array<Problems, PhaseCount>> found;
  llvm::StringMap<ForeignUses> foreign;
  std::unique_ptr<SymbolTableCollection> symbols;
};

} // namespace tlsp
