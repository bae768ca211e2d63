// Turns any change to a draft into edits of the text.
#pragma once

#include "rewrites/splice/Change.h"
#include "rewrites/splice/Naming.h"

namespace tlsp {

/// For one version of a document.
class Splicer {
public:
  Splicer(Document &document, StatementPool &scratch) : document(document), scratch(scratch) {}

  /// The draft is intact. Each op that is written is parsed again and compared with the draft's.
  llvm::Expected<Change> splice(Draft &draft);

private:
  Document &document;
  /// For the statements of printed text.
  StatementPool &scratch;
  /// By function; outside any, by section.
  std::map<Statement *, NamePool> names;
};

} // namespace tlsp
