// Lit tests announce their errors in `expected-error` comments.
#pragma once

#include "analysis/Problem.h"
#include "analysis/syntax/Tree.h"

namespace tlsp {

/// Removes the errors and warnings that a comment expects. MLIR stops at a section's first error,
/// so further errors in such a section cannot fail the test: they become warnings.
void applyExpectations(const Tree &tree, Problems &problems);

} // namespace tlsp
