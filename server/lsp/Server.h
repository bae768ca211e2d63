// The language server proper, which runs in a worker.
#pragma once

#include "server/cli/Options.h"

namespace tlsp {

/// Answers the frames of `input` on `output` until the client says `exit` or goes. Returns the exit
/// status.
int serve(int input, int output, const Options &options, const DialectRegistry &extra);

} // namespace tlsp
