// What we know about particular spellings: those that would crash MLIR's parser, and those of
// other MLIR versions.
#pragma once

#include "analysis/Problem.h"
#include "analysis/syntax/Statement.h"

#include <optional>

namespace tlsp {

/// A reason not to hand the statement's own text to MLIR's parser: an error where it would crash,
/// or a warning for a newer MLIR's spelling that is best left alone.
std::optional<Problem> findPitfall(StringRef text, const Statement &statement);

/// For an op that MLIR 22 no longer has, a message that says what to write instead.
std::optional<std::string> describeRemoved(StringRef opName);

} // namespace tlsp
