// Where we do not follow MLIR's canonicalizer.
#pragma once

#include "rewrites/canonical/Outcome.h"

#include <variant>

namespace tlsp::canonical {

/// One fault of MLIR 22, and how to tell that a step runs into it.
struct Guard {
  /// Decides from the live op, before the step runs, since the step would crash or take too long.
  using Before = bool (*)(Operation *);
  /// Decides from what the step has done.
  using After = bool (*)(const Outcome &);

  StringRef id;
  /// The ops and the steps that it watches, separated by spaces; empty for all. An op may be given
  /// by its dialect, as `vector.*`.
  StringRef ops, steps;
  std::variant<Before, After> isAtFault;
  /// For the user, to whom `%x` is shown as the name of the op's first operand.
  StringRef reason;
};

/// Every guard, in the order in which they are asked.
ArrayRef<Guard> allGuards();
std::vector<const Guard *> guardsOf(StringRef op, StringRef step);

} // namespace tlsp::canonical
