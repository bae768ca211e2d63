// Questions about an op and what is inside it.
#pragma once

#include "analysis/Llvm.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"

namespace tlsp {

/// Whether `test` holds for `op` or for an op inside it.
bool holdsOp(Operation *op, function_ref<bool(Operation *)> test);

/// Calls `visit` on each value that `op` or its regions take from outside `op`.
void forEachFreeValue(Operation *op, function_ref<void(Value)> visit);

/// Whether `op` is, with everything inside it, no more than `limit` ops.
bool hasAtMostOps(Operation *op, unsigned limit);

/// Whether `op` could be dropped if nothing used it. Unlike MLIR this keeps a loop that may not
/// end, and looks into the regions of ops that only claim to be pure.
bool isRemovable(Operation *op);

/// The loop of which `value` is the index, if it runs at least once between constant bounds.
affine::AffineForOp boundedLoopOf(Value value);

} // namespace tlsp
