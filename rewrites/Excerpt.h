// The part of the live IR that a rewrite is shown.
#pragma once

#include "analysis/Llvm.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"

namespace tlsp {

enum class Reach {
  OpOnly,
  WithProducers,
  /// The op around the target and its producers, for a rewrite that reads or changes the target's
  /// neighbours.
  Enclosing
};

/// Says what a draft of `target` holds, and copies nothing. It is good until the document changes.
struct Excerpt {
  struct Member {
    Operation *op;
    /// The results that are used outside the excerpt.
    SmallVector<Value, 2> kept;
  };

  /// A value from outside.
  struct Input {
    /// What affine ops may take the value for.
    enum class Role { Symbol, Dimension, Neither };

    Value value;
    Role role = Role::Symbol;
    /// The loop with constant bounds of which it is the index, if any.
    affine::AffineForOp loop = {};
    /// It is used outside the excerpt too.
    bool isShared = false;
  };

  Excerpt(Operation *target, Reach reach);

  /// Equal for excerpts whose drafts are alike, locations aside.
  uint64_t fingerprint() const;

  Operation *target;
  /// Each after those that it uses; the last one is or holds the target.
  SmallVector<Member, 4> members;
  /// In the order of their first use.
  SmallVector<Input, 4> inputs;
  /// An op depends on its own result, as graph regions and unreachable blocks allow.
  bool isCyclic = false;
};

/// The op that `Reach::Enclosing` takes, or null if it is too large or of a kind that cannot stand
/// alone.
Operation *enclosingOp(Operation *target);

} // namespace tlsp
