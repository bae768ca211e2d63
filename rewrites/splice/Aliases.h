// Puts the user's aliases back into printed text.
#pragma once

#include "analysis/Document.h"

namespace tlsp {

class Aliases {
public:
  /// Uses the aliases that the `sources` mention, and any affine map or set that has an alias above
  /// `place`.
  Aliases(Document &document, Statement &place, ArrayRef<Statement *> sources);

  /// `printed` is what MLIR prints for `op`.
  std::string abbreviate(Operation *op, StringRef printed);

private:
  void add(StringRef name, Attribute value);
  void addMapsOf(Operation *op);

  StringRef text;
  Statement &place;

  /// Printed value and alias name.
  SmallVector<std::pair<std::string, StringRef>> known;
};

} // namespace tlsp
