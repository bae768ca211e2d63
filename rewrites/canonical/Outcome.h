// What a step has made of a draft, as guards and titles see it.
#pragma once

#include "rewrites/Draft.h"

namespace tlsp::canonical {

struct Outcome {
  /// The live op, as it was before the step.
  Operation *op;
  /// The step's name.
  StringRef step;
  Draft &draft;

  /// Whether the draft shows the op around the target too.
  bool isEnclosed() const { return draft.slots().back().original != op; }
  /// The draft's value for the op's result, if it has just one in use and is not enclosed.
  Value replacement() const;
  /// The live value that takes the place of the op's result, unless that is new or the result
  /// itself.
  Value forwarded() const;
  /// The op's copy if it survives, or else the only new op of the same name, or null.
  Operation *successor() const;
  /// Every op that now stands in a changed slot, nested ones included, users after producers.
  SmallVector<Operation *> opsInChangedSlots() const;
  /// Those of them that the step has made.
  SmallVector<Operation *> newOps() const;
  /// The live ops that are gone from the changed slots, and the producers left without a user.
  SmallVector<Operation *> lostOps() const;
};

} // namespace tlsp::canonical
