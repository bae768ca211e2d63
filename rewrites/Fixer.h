// Applies rules until nothing changes.
#pragma once

#include "rewrites/Engine.h"

namespace tlsp {

struct Fixed {
  /// Of the text as it was; sorted.
  std::vector<Edit> edits;
  unsigned steps = 0;
  /// Steps that were suggested and then refused, as warnings on the text as it was.
  Problems refused;
};

/// Rewrites the ops whose names lie in `range`, and leaves `document` in some state on the way. An
/// unused op is never removed for its own sake. No two of `rules` may undo each other.
Fixed fix(Engine &engine, Document &document, ArrayRef<const Rule *> rules, Range range,
          Gating gating);

} // namespace tlsp
