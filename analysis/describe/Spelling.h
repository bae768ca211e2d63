// "Did you mean ...?"
#pragma once

#include "analysis/Document.h"

namespace tlsp {

/// For each op, value, symbol or alias that the statement's own text misspells, the nearest names
/// that exist.
std::vector<Edit> spellingFixes(Document &document, Statement &statement);

/// The ops of a dialect that the reader knows, by their full names.
SmallVector<StringRef> opsOf(Reader &reader, StringRef dialect);

} // namespace tlsp
