// The `verify` subcommand.
#pragma once

#include "analysis/Llvm.h"
#include "mlir/IR/MLIRContext.h"

namespace tlsp {

/// Runs the functions that have the same name in both files, or only `function` if it is not empty,
/// and prints a verdict for each. Returns the exit status: 0 if all agree, 1 if one differs, 2 if a
/// file cannot be read or has no such function, 3 if one cannot be run.
int runVerify(MLIRContext &context, StringRef beforePath, StringRef afterPath, StringRef function);

} // namespace tlsp
