// Ops in the form that their text parses to.
#pragma once

#include "analysis/Llvm.h"
#include "mlir/IR/Operation.h"

namespace tlsp::canonical {

/// Patterns build some ops in a form that printing and parsing would change, though not in meaning.
/// Left so, the edit would not read back as intended, or would undo itself and be offered again.
void putInParsedForm(Operation *op);

} // namespace tlsp::canonical
