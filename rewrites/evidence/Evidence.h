// Evidence for a rewrite: both versions of a function are run on the same inputs.
#pragma once

#include "analysis/Llvm.h"
#include "mlir/IR/BuiltinOps.h"

#include <chrono>
#include <memory>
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

  /// How many turns of loops one run may take.
  constexpr int64_t steps() const { return elements * 64; }
};

/// For the check that an edit passes before it is handed out.
inline constexpr Budget kGateBudget{std::chrono::milliseconds(2000), 256, 1 << 14};
/// For `tensor-lsp verify`.
inline constexpr Budget kVerifyBudget{std::chrono::milliseconds(15000), 2048, 1 << 22};

class Sandbox;

/// A comparison that runs in a child process while its owner does something else. Destroying it
/// stops the child.
class Comparison {
public:
  /// Starts on the functions named `function` of both modules. The modules are verified and share a
  /// context with every upstream dialect registered. They are left unchanged, and may be destroyed
  /// at once. No other thread of the calling process may hold a lock.
  Comparison(ModuleOp before, ModuleOp after, StringRef function, const Budget &budget);
  ~Comparison();

  /// Becomes readable when `collect` has nothing left to wait for, at the latest once the budget's
  /// time is spent. -1 if the code was refused on sight, and `collect` answers at once.
  int descriptor() const;
  /// Waits for the verdict.
  Evidence collect();

private:
  std::unique_ptr<Sandbox> child;
  Evidence evidence;
};

/// Starts a `Comparison` and waits for it.
Evidence compareRuns(ModuleOp before, ModuleOp after, StringRef function, const Budget &budget);

} // namespace tlsp
