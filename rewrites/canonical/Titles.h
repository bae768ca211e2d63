// Says what a step does at one place.
#pragma once

#include "rewrites/Rule.h"
#include "rewrites/canonical/Outcome.h"

namespace tlsp::canonical {

std::string titleOf(const Outcome &outcome, const Names &names);

} // namespace tlsp::canonical
