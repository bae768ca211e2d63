// Runs a rewrite before and after, once for each distinct shape of change.
#pragma once

#include "rewrites/Rule.h"
#include "rewrites/common/Fingerprint.h"
#include "rewrites/evidence/Evidence.h"

#include <deque>
#include <map>

namespace tlsp {

class Gate {
public:
  using Shape = Fingerprint::Hash;
  struct Trial {
    /// None if the change cannot be run on its own.
    std::optional<Shape> shape;
    /// What the text calls the arguments.
    std::vector<std::string> names;
    /// Null if there is nothing to wait for.
    std::unique_ptr<Comparison> run;
  };

  /// Starts to run the verdict's change to the live `op`, unless an equal one has been run.
  Trial start(StringRef text, Operation *op, const Verdict &verdict) const {
    return prepare(text, op, verdict, true);
  }
  /// Waits for the run.
  Evidence finish(const Trial &trial);

  /// Lets a trial run in the background, one on each core. A change that is known to differ is not
  /// submitted, and its evidence is returned.
  std::optional<Evidence> submit(Trial trial);
  /// Waits for the submitted trials. True if any since the last call differed.
  [[nodiscard]] bool awaitDifference();

  /// The evidence, if an equal change has been run and differed. Runs nothing.
  std::optional<Evidence> knownDifference(StringRef text, Operation *op, const Verdict &verdict);
  bool hasFoundDifference() const { return foundDifference; }

private:
  Trial prepare(StringRef text, Operation *op, const Verdict &verdict, bool mayRun) const;

  std::optional<Evidence> differenceOf(const Trial &trial);
  void finishOldest();

  std::map<Shape, Evidence> results;
  std::deque<Trial> submitted;
  bool foundDifference = false, submittedDiffers = false;
};

} // namespace tlsp
