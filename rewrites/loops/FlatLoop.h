// The one loop that runs as often as the innermost body of a nest.
#pragma once

#include "rewrites/loops/Nest.h"

namespace tlsp {

struct FlatLoop {
  /// It carries what the nest does. Its body only recovers the indices, and has no terminator.
  LoopLikeOpInterface loop;
  /// The value of each old induction variable.
  SmallVector<Value> indices;
};

/// These build it before the draft's op, where the bounds of `nest` must be available, and leave
/// the rewriter at the end of its body.
FlatLoop flatScfLoop(Draft &draft, const Nest &nest);
FlatLoop flatAffineLoop(Draft &draft, const Nest &nest);

} // namespace tlsp
