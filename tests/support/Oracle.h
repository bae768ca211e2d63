// MLIR's whole-file parser, against which our piecewise reading is checked.
#pragma once

#include "analysis/ir/Reader.h"
#include "mlir/IR/BuiltinOps.h"

namespace tlsp::test {

/// One for the whole test process.
Reader &sharedReader();

/// Null if `mlir-opt --allow-unregistered-dialect` would reject the text, and `complaint` then says
/// why.
OwningOpRef<ModuleOp> parseWhole(const std::string &text, std::string *complaint = nullptr);

} // namespace tlsp::test
