// Runs MLIR's verifiers on one statement where it stands, leaving out the checks whose subject is
// opaque.
#pragma once

#include "analysis/ir/Reading.h"
#include "mlir/IR/Dominance.h"
#include "mlir/IR/SymbolTable.h"

namespace tlsp {

/// Good for as long as the IR does not change.
class Verifier {
public:
  enum class Result {
    Valid,
    /// MLIR objects to something that an opaque neighbour may explain.
    Excused,
    /// There are problems, or the checks could not be run.
    Flawed,
  };

  Verifier(const Tree &tree, SymbolTableCollection &symbols)
      : tree(tree), text(tree.str()), symbols(symbols) {}

  /// A whole statement; or the op of an opened one, before the statements inside it.
  Result verify(Statement &statement, Problems &problems);
  /// An opened statement, after the statements inside it.
  Result verifyRegions(Statement &statement, Problems &problems);

private:
  Result run(Statement &statement, StringRef step, Problems &problems,
             function_ref<LogicalResult()> check);
  bool verifyTemplate(Statement &statement);
  Result judge(Statement &statement, const Diagnostic &diagnostic);
  Range rangeOf(Statement &statement, Location location);
  LogicalResult verifyDominance(Operation &op);
  LogicalResult verifySymbols(Statement &statement, Operation &op);
  bool namesUncertainSymbol(Statement &statement);
  bool hasOpaqueAncestor(Statement &statement);

  const Tree &tree;
  StringRef text;
  SymbolTableCollection &symbols;
  DominanceInfo dominance;
};

/// Whether a problem of the statement is better found by reading it piece by piece.
bool mayBeOpened(const Statement &statement);

/// Gives each block of an opened statement its implicit terminator, unless its text has one.
/// With `keepAll` every block gets it, so that erasing the op frees them all.
void settleTerminators(Reading &reading, bool keepAll = false);

} // namespace tlsp
