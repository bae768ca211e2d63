// Edits as the hunks of a unified diff.
#pragma once

#include "analysis/Text.h"

namespace tlsp {

/// `edits` are sorted. Lines end at `\n`, as they do for `git apply`.
std::string unifiedHunks(StringRef text, ArrayRef<Edit> edits, size_t context);

} // namespace tlsp
