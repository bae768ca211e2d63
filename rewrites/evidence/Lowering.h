// From two versions of a function to one module of the LLVM dialect that checks itself.
#pragma once

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "rewrites/evidence/Probes.h"

namespace tlsp::evidence {

/// What `lower` needs in its context.
void loadLoweredDialects(MLIRContext &context);

/// A module with the two entries of `entryName`, or null after an error diagnostic.
OwningOpRef<ModuleOp> lower(func::FuncOp before, func::FuncOp after, Probes &probes);

// The steps of `lower` that MLIR has no pass for, in their order.

/// Copies both functions, and what they use, into a module. Each entry takes its arguments from
/// the machine, and shows it the results, the buffer arguments and the mutable globals.
OwningOpRef<ModuleOp> buildHarness(func::FuncOp before, func::FuncOp after, Probes &probes);
/// Checks what affine ops assume of their operands.
void checkAffineOps(ModuleOp module, Probes &probes);
/// Checks sizes, indices and loop steps.
void checkShapes(ModuleOp module, Probes &probes);
/// Turns the vector dialect into loops over elements. MLIR's own lowering is made of the very folds
/// and patterns that are on trial, and packs `i1` lanes differently from `i1` elements.
void expandVectorOps(ModuleOp module, Probes &probes);
/// Turns elementwise ops, poison, slices, reshapes and packing into loops over elements.
void expandTensorOps(ModuleOp module, Probes &probes);
/// Checks what scalar ops assume and what their flags promise.
void checkScalars(ModuleOp module, Probes &probes);

} // namespace tlsp::evidence
