// The steps of MLIR's canonicalizer, taken one at a time.
#pragma once

#include "rewrites/canonical/Guards.h"

namespace tlsp::canonical {

/// An op's folder, or one of its canonicalization patterns. It lives as long as the context.
struct Step {
  /// Null for the folder.
  const RewritePattern *pattern = nullptr;
  /// The pattern's class name without namespaces and template arguments, "canonicalize" for a plain
  /// function, or "fold". It is a key for our tables and is never shown.
  StringRef name = "fold";
  /// The dialect that contributes the pattern; null if it has no ops, and so only speaks of
  /// others'.
  Dialect *owner = nullptr;
  /// Those that watch this step on this kind of op.
  std::vector<const Guard *> guards;

  /// Tries the step on `draft.op()`. One that fails may still have touched the draft.
  bool run(Draft &draft) const;

  /// A step sees nothing but its draft, so it fails on every excerpt with the same fingerprint.
  void noteFailure(uint64_t fingerprint) const;
  bool isKnownToFail(uint64_t fingerprint) const { return failures.contains(fingerprint >> 1); }

  mutable llvm::DenseSet<uint64_t> failures = {};
};

/// The steps that may apply to ops named `name`, in the order in which to try them. The list is
/// good until the context ends, though a dialect that is loaded later may have more.
ArrayRef<Step> stepsFor(OperationName name);

/// Whether the draft's op is commutative, or a comparison, and has its old operands in another
/// order.
bool onlySwapsOperands(const Draft &draft);

} // namespace tlsp::canonical
