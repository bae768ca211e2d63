// Lit tests and pass dumps hold several independent programs in one file.
#pragma once

#include "analysis/Text.h"

namespace tlsp {

struct SectionBounds {
  /// From the end of the separating line to the start of the next one.
  Range range;
  /// "After CSE (cse)" below a line that `-mlir-print-ir-after-all` wrote; otherwise empty.
  std::string dumpTitle;
};

/// At least one. `// -----` separates; a longer ruler only in a file whose RUN line splits it.
std::vector<SectionBounds> findSections(StringRef text);

/// Whether changing these lines could change the sections.
bool bearsOnSections(StringRef lines);

} // namespace tlsp
