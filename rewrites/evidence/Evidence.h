// Evidence for a rewrite: both versions of a function are run on the same inputs.
#pragma once

#include "analysis/Llvm.h"
#include "mlir/IR/BuiltinOps.h"

#include <chrono>
#include <string>

namespace tlsp {

struct Evidence {
  enum class Outcome { Agrees, Differs, NotRun };
  Outcome outcome = Outcome::NotRun;
  /// Plain text for a person: how many inputs agreed, a small counterexample, or exactly why the
  /// code was not run.
  std::string detail;
};

/// What one comparison may spend.
struct Budget {
  std::chrono::milliseconds time;
  /// How many sets of inputs to try.
  unsigned inputs;
  /// Code that takes or makes a larger tensor, vector or buffer is not run.
  int64_t elements;
};

/// For the check that an edit passes before it is handed out.
inline constexpr Budget kGateBudget{std::chrono::milliseconds(2000), 64, 1 << 14};
/// For `tensor-lsp verify`.
inline constexpr Budget kVerifyBudget{std::chrono::milliseconds(15000), 256, 1 << 22};

/// Runs the functions named `function` of both modules in a sandboxed child process. The modules
/// are verified, share a context with every upstream dialect registered, and are left unchanged.
Evidence compareRuns(ModuleOp before, ModuleOp after, StringRef function, const Budget &budget);

} // namespace tlsp
