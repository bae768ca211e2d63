// Which code may be run. Decided on sight, before a process is started.
#pragma once

#include "analysis/Llvm.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "rewrites/evidence/Evidence.h"

#include <optional>
#include <string>

namespace tlsp::evidence {

/// The function, then the functions and globals that it refers to, directly or not.
SmallVector<Operation *> reachableSymbols(func::FuncOp function);

/// Why the two functions cannot be compared, if they cannot.
std::optional<std::string> whyNotRunnable(func::FuncOp before, func::FuncOp after,
                                          const Budget &budget);

} // namespace tlsp::evidence
