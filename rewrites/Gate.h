// Runs a rewrite before and after, once for each distinct shape of change.
#pragma once

#include "rewrites/Draft.h"
#include "rewrites/evidence/Evidence.h"

#include <map>

namespace tlsp {

class Gate {
public:
  using Shape = std::pair<uint64_t, uint64_t>;
  struct Trial {
    Shape shape;
    /// Null if the evidence is there already.
    std::unique_ptr<Comparison> run;
  };

  /// Starts to run the draft, unless an equal one has been run.
  Trial start(const Draft &draft) const;
  /// Waits for the run.
  const Evidence &finish(const Trial &trial);
  /// The evidence that there is already, or null. Runs nothing.
  const Evidence *known(const Draft &draft) const;
  bool hasFoundDifference() const { return foundDifference; }

private:
  std::map<Shape, Evidence> results;
  bool foundDifference = false;
};

} // namespace tlsp
