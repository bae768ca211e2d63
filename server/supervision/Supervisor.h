// The process that the editor talks to. It loads no dialect and outlives any worker.
#pragma once

#include "analysis/Llvm.h"

namespace tlsp {

/// The status with which a worker asks to be replaced by a fresh one.
inline constexpr int kReplaceWorker = 75;

/// Forwards standard input to a worker and its frames to standard output, until the client says
/// `exit` or goes. `serve` runs in each worker, on a pair of descriptors. Returns the exit status.
int supervise(function_ref<int(int input, int output)> serve);

} // namespace tlsp
