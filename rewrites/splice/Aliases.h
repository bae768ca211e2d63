// Puts the user's aliases back into printed text.
#pragma once

#include "analysis/Document.h"

namespace tlsp {

class Aliases {
public:
  /// Uses the aliases that the `sources` mention, and any affine map or set that has an alias above
  /// `place`.
  Aliases(Document &document, Statement &place, ArrayRef<Statement *> sources);

  std::string abbreviate(StringRef printed) const;

private:
  void add(StringRef name, Attribute value);

  /// Printed value and alias name, the longest first.
  SmallVector<std::pair<std::string, StringRef>> known;
};

} // namespace tlsp
