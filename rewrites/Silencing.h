// `// tensor-lsp: ignore[RULE]` comments.
#pragma once

#include "analysis/Document.h"

namespace tlsp {

/// Whether a comment silences the rule at `statement`: one directly above it or at the end of its
/// first line, such a comment on a statement around it, or one before the file's first statement.
bool isSilenced(Document &document, Statement &statement, StringRef rule);

/// Inserts the comment that silences the rule at `statement`, or with null in the whole file.
Edit silence(const Tree &tree, Statement *statement, StringRef rule);

} // namespace tlsp
