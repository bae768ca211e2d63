// MLIR has no statement terminator, and without the op's own parser a `{` may open a region or a
// dictionary. These functions decide from the next few tokens.
//
// They err towards not splitting: a piece that holds two ops is still read correctly, while half an
// op is not.
#pragma once

#include "analysis/syntax/Lexing.h"

#include <optional>

namespace tlsp {

/// Past the `=` of `%a, %b:2 =` at `at`, if that is what stands there.
std::optional<Offset> resultListEnd(StringRef text, Offset at);

/// The end of the op name at `at`, if it cannot be anything else: `a.b`, `"a.b"(`, `return`...
std::optional<Offset> opNameEnd(StringRef text, Offset at);

/// Whether `%x = a.b` stands at `at`. It starts a statement wherever it occurs.
bool startsOpWithResults(StringRef text, Offset at);

/// Whether `^name:` or `^name(...):` stands at `at`.
bool startsLabel(StringRef text, Offset at);

/// Whether `#name =` or `!name =` stands at `at`.
bool startsAlias(StringRef text, Offset at);

/// The statement that a new line may continue.
struct OpenStatement {
  /// Where its last token ends.
  Offset end;
  bool insideBrackets;
  /// The new line is indented no further than the statement.
  bool dedented;
  /// Its owner `hasBareOps`.
  bool amongBareOps;
};

/// Whether the ops inside such an op are usually written without their dialect.
bool hasBareOps(StringRef opName);

/// Whether the token at `at`, the first of its line, starts a new statement.
bool startsStatement(StringRef text, Offset at, OpenStatement open);

/// Whether the `{` at `at`, in a statement of the op `opName`, opens a region that has statements.
bool opensRegion(StringRef text, Offset at, StringRef opName, bool insideBrackets);

} // namespace tlsp
