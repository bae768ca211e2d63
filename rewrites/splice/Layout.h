// Indentation, line breaks and comments around the statements that a rewrite replaces.
#pragma once

#include "analysis/syntax/Statement.h"
#include "llvm/ADT/DenseSet.h"

namespace tlsp {

/// `text` with `from` replaced by `to` at the start of each line but the first.
std::string reindent(StringRef text, StringRef from, StringRef to);

/// One level of indentation as it is written around `statement`.
StringRef indentationStep(StringRef text, Statement &statement);

/// The comment after `offset` on its line, with the blanks before it; else empty at `offset`.
Range trailingComment(StringRef text, Offset offset);

/// The whole lines of comments and blanks between `statement` and what stands above it.
Range leadingLines(StringRef text, Statement &statement);

/// The smallest edit that puts `replacements`, one under the other, in the statement's place.
/// Comments inside the statement go above them, except those that start at `keptComments`.
Edit replaceStatement(const Text &text, Statement &statement, ArrayRef<std::string> replacements,
                      const llvm::DenseSet<Offset> &keptComments);

} // namespace tlsp
