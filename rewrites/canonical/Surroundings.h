// How much of the program a step has to see.
#pragma once

#include "rewrites/canonical/Steps.h"

namespace tlsp::canonical {

/// Whether any step can be tried on `op`, given its size and what is unknown inside it.
bool canBeDrafted(Operation *op);

/// What a draft must hold for `step` to see `op` as it really is; nothing if no draft can.
std::optional<Reach> reachFor(Operation *op, const Step &step);

} // namespace tlsp::canonical
