// The `check` and `fix` commands.
#pragma once

#include "server/cli/Options.h"

namespace tlsp {

/// Returns the exit status.
int runCheckOrFix(const Options &options, const DialectRegistry &extra);

} // namespace tlsp
