// Dialects that are not built in: their types and attributes are kept as text.
#pragma once

#include "analysis/Llvm.h"
#include "mlir/IR/Operation.h"

namespace tlsp {

/// Lets foreign types be elements of memrefs and vectors. Call once per context.
void allowForeignTypes(MLIRContext &context);

/// Loads a stand-in for the dialect `name`, which the context does not know. With it, the dialect's
/// attributes can be memory spaces, and StableHLO's broadcast and transpose parse and print.
void loadForeignDialect(MLIRContext &context, StringRef name);

/// Whether the custom syntax of this foreign op can be parsed.
bool hasForeignParser(StringRef opName);

/// Whether a foreign type or attribute occurs anywhere in it.
bool holdsForeign(Type type);
bool holdsForeign(Attribute attribute);
/// Whether one occurs in the op's own attributes or the types of its operands and results.
bool holdsForeign(Operation *op);

} // namespace tlsp
