// The entry point, for this project's binary and for builds that add dialects of their own.
#pragma once

#include "mlir/IR/DialectRegistry.h"

namespace tlsp {

/// Runs the `tensor-lsp` command line and returns its exit status. The dialects in `extra` are
/// known besides MLIR's own, and their canonicalization patterns become actions. It forks, so call
/// it before starting any thread.
int tensorLspMain(int argc, char **argv, const mlir::DialectRegistry &extra);

} // namespace tlsp
