// What can be said about a type or a loop at a glance.
#pragma once

#include "analysis/Llvm.h"
#include "mlir/IR/Operation.h"

#include <optional>
#include <string>

namespace tlsp {

/// "1,536".
std::string withCommas(uint64_t number);
/// "96 bytes", "1.5 MiB".
std::string describeBytes(uint64_t bytes);

/// Densely packed. None for a dynamic shape or an element of unknown size.
std::optional<uint64_t> sizeInBytes(Type type);
/// "4 × 6 = 24 elements, 96 bytes", as far as it is known; "" for a type that has no shape.
std::string describeShape(Type type);

/// The attribute or type as text, with huge constants elided.
std::string abridged(Attribute attribute);
std::string abridged(Type type);

/// How often the body of a loop with constant bounds runs.
std::optional<uint64_t> tripCount(Operation *op);

} // namespace tlsp
