// Runs a rewrite before and after, once for each distinct shape of change.
#pragma once

#include "rewrites/Draft.h"
#include "rewrites/evidence/Evidence.h"

#include <map>

namespace tlsp {

class Gate {
public:
  /// Runs the draft, unless an equal one has been run.
  const Evidence &evidenceFor(const Draft &draft);
  /// The evidence that there is already, or null. Runs nothing.
  const Evidence *known(const Draft &draft) const;
  bool hasFoundDifference() const { return foundDifference; }

private:
  std::map<std::pair<uint64_t, uint64_t>, Evidence> results;
  bool foundDifference = false;
};

} // namespace tlsp
