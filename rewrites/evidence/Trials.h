// Runs both sides on input after input, and words the verdict.
#pragma once

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "rewrites/evidence/Evidence.h"
#include "rewrites/evidence/Machine.h"

namespace tlsp::evidence {

/// `machine` holds the two functions, compiled. The budget's time counts from `start`.
Evidence runTrials(Machine &machine, func::FuncOp before, func::FuncOp after, const Budget &budget,
                   std::chrono::steady_clock::time_point start);

} // namespace tlsp::evidence
