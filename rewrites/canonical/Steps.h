// The steps of MLIR's canonicalizer, taken one at a time.
#pragma once

#include "rewrites/Draft.h"

namespace tlsp::canonical {

/// An op's folder, or one of its canonicalization patterns. It lives as long as the context.
struct Step {
  /// Null for the folder.
  const RewritePattern *pattern = nullptr;
  /// The pattern's class name without namespaces and template arguments, or "fold". It is a key for
  /// our tables and is never shown.
  StringRef name = "fold";
  /// The dialect that contributes the pattern.
  Dialect *owner = nullptr;

  /// Tries the step on `draft.op()`. One that fails may still have touched the draft.
  bool run(Draft &draft) const;
};

/// The steps that may apply to ops named `name`, in the order in which to try them. The list is
/// good until the context ends, though a dialect that is loaded later may have more.
ArrayRef<Step> stepsFor(OperationName name);

} // namespace tlsp::canonical
