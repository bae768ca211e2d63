// Writes the ops of a draft as text: the user's own wherever an op survives, MLIR's for the rest.
#pragma once

#include "mlir/IR/AsmState.h"
#include "rewrites/splice/Aliases.h"
#include "rewrites/splice/Naming.h"

namespace tlsp {

class Writer {
public:
  /// For ops that take the place of `slot`. `sources` are the statements that the draft copied.
  Writer(Document &document, const Draft &draft, const Naming &naming, StatementPool &scratch,
         Statement &slot, ArrayRef<Statement *> sources);
  ~Writer();

  /// The op with the comments that it takes along. The first line is not indented.
  std::string writeTop(Operation *op);

  /// Where the comments start that have been written.
  const llvm::DenseSet<Offset> &keptComments() const { return comments; }
  /// Why the text would not say what the draft does; empty if all is well.
  StringRef failure() const { return problem; }

private:
  /// A statement of the document or of a printout, and how to respell its value names.
  struct Pattern {
    StringRef text;
    Statement &statement;
    llvm::StringMap<std::string> spellings = {};
  };

  std::string write(Operation *op, StringRef indent, bool checked);
  std::string writeWithComments(Operation *op, StringRef indent, bool checked);
  std::optional<std::string> writeSurvivor(Operation *op, StringRef indent, bool checked);
  std::string writePrinted(Operation *op, StringRef indent, bool checked);
  std::string writeBlock(Block &block, StringRef indent, bool checked);
  std::string copy(Pattern &pattern, Statement &holder, Range range, StringRef indent);
  std::string copyComments(Range range, StringRef from, StringRef indent);
  bool learnSpellings(Pattern &pattern, Operation *op);
  void learnSuccessors(Pattern &pattern, Operation *op);
  void check(Operation *op, StringRef written);
  Statement *labelOf(Block &block) const;
  Statement *formerStatement(Operation *op) const;
  AsmState &printerState(bool generic);

  Document &document;
  StringRef text;
  const Draft &draft;
  const Naming &naming;
  StatementPool &scratch;
  Statement &slot;
  ArrayRef<Statement *> sources;
  StringRef step;
  std::optional<Aliases> aliases;
  std::unique_ptr<AsmState> states[2];
  DenseMap<Block *, std::string> labels;
  llvm::DenseSet<Offset> comments;
  std::string problem;
};

} // namespace tlsp
