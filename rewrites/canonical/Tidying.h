// What a pattern leaves to MLIR's driver, or forgets.
#pragma once

#include "rewrites/canonical/Outcome.h"

namespace tlsp::canonical {

/// Erases what the step has left unused or unreachable in an intact draft, and hands the op's
/// attributes, names and comments on to the op that replaces it.
void tidy(const Outcome &outcome);

} // namespace tlsp::canonical
