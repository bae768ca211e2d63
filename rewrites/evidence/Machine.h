// Runs the compiled entries, and owns all the memory that they can reach.
#pragma once

#include "mlir/IR/BuiltinOps.h"
#include "rewrites/evidence/Arrays.h"
#include "rewrites/evidence/Probes.h"
#include "llvm/Support/Error.h"

namespace tlsp::evidence {

struct Run {
  enum class End {
    Returned,
    /// `reason` says how.
    Undefined,
    /// The run shows nothing either way. `reason` says why.
    Inconclusive,
    OutOfSteps,
  };
  End end = End::Returned;
  /// For a run that returned, the first promise that it broke, if any.
  StringRef reason;
  std::vector<Observation> observations;
  /// Turns of loops, calls, and words of memory set up.
  int64_t steps = 0;
  /// How many different checks passed: a measure of how far the run got.
  unsigned progress = 0;
};

/// There is one machine in a process, and it takes over the process's crash signals.
class Machine {
public:
  /// No buffer may be much larger than `elements`.
  static llvm::Expected<std::unique_ptr<Machine>> compile(ModuleOp lowered, const Probes &probes,
                                                          int64_t elements);
  virtual ~Machine() = default;

  /// `garbage` selects the contents of fresh memory and of poison.
  virtual Run run(Side side, const Input &input, unsigned garbage, int64_t steps) = 0;
};

} // namespace tlsp::evidence
