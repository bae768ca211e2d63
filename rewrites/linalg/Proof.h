// The one check behind every lift: build the new op, read it back as loops and a body, and compare.
#pragma once

#include "rewrites/Rule.h"
#include "rewrites/linalg/Candidate.h"

namespace tlsp {

/// Why `candidate` may not compute what `form` does; empty if it is shown to.
std::string whyNotProven(const Structured &form, const Candidate &candidate, const Names &names);

/// Why the body or the attributes of `form` rule out every other op; empty if they do not.
std::string whyIrreplaceable(const Structured &form, const Names &names);

/// Offers the first candidate that is proven, as "`verb` to linalg.x", or refuses for the reason
/// that the first one gave.
Verdict offerFirstProven(const Structured &form, ArrayRef<Candidate> candidates, StringRef verb,
                         const Names &names);

} // namespace tlsp
