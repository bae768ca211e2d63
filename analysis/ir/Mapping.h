// From live ops and values to the text that they came from, and back.
#pragma once

#include "analysis/ir/Reading.h"

namespace tlsp {

/// The statement with a reading that `op` is part of.
Statement *unitHolding(Operation *op);

/// The statement that spells `op`; null for an op that has no text, such as an implicit terminator.
Statement *statementOf(Operation *op);

/// The op that the statement starts with, or null. It is not hollow, but ops in it may be.
Operation *opOf(Statement &statement);

/// Gives `op` and the ops in it their regions, if they are hollow.
void fillHollow(Operation *op);

/// Whether the statement's text holds more ops than the one that it starts with.
bool isCompound(Statement &statement);

/// Where a value gets its name.
struct ValueName {
  Mention mention;
  /// The `1` of `%r#1`, if the name stands for several results.
  std::optional<unsigned> number = {};

  explicit operator bool() const { return bool(mention); }
  /// As a use would spell it.
  std::string spelling(StringRef text) const;
};

/// None for a value that has no name. Looks through views.
ValueName nameOf(StringRef text, Value value);
/// As a use would spell it, or "".
std::string spellingOf(StringRef text, Value value);

/// The value that a definition names, or null.
Value valueNamed(StringRef text, Mention definition, unsigned number = 0);

} // namespace tlsp
