// The named ops that accumulate: the matmul family, convolutions and pooling.
#pragma once

#include "rewrites/linalg/Candidate.h"
#include "rewrites/linalg/Payload.h"

namespace tlsp {

/// The named ops whose operands are laid out as those of `form` seem to be, the likeliest first.
SmallVector<Candidate, 1> accumulatingCandidates(const Structured &form, const Accumulation &sum);

} // namespace tlsp
