// The documentation of MLIR's ops, compiled in from its .td files.
#pragma once

#include "analysis/Llvm.h"

namespace tlsp {

/// In Markdown. Both are empty for an op that MLIR does not document.
struct OpDoc {
  StringRef summary;
  /// The syntax and the description.
  StringRef details;
};

OpDoc docOf(StringRef opName);

} // namespace tlsp
