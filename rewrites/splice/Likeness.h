// How a draft's op compares with the live op that it came from, and with the text written for it.
#pragma once

#include "analysis/ir/Reader.h"
#include "rewrites/Draft.h"

namespace tlsp {

/// The ops of a block that may have text of their own.
SmallVector<Operation *> writtenOps(Block &block);

/// Whether `op` is a copy that still has the name, attributes and types of its original.
bool keepsItsShell(const Draft &draft, Operation *op);

/// Whether the same ops as before stand directly in each block of `op`, in the same order.
bool keepsItsChildren(const Draft &draft, Operation *op);

/// Whether nothing in `op` differs from its original, operands included.
bool isUntouched(const Draft &draft, Operation *op);

/// Whether MLIR's parser turns the statement of `source` into `op`, with each value from outside
/// spelled as `spelling` says.
bool readsAs(Reader &reader, const Source &source, Operation *op,
             function_ref<std::string(Value)> spelling);

} // namespace tlsp
