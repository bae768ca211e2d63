#include "rewrites/canonical/Outcome.h"

namespace tlsp::canonical {

Value Outcome::replacement() const {
  Operation *fence = draft.slots().back().fence;
  return !isEnclosed() && fence->getNumOperands() == 1 ? fence->getOperand(0) : Value();
}

Value Outcome::forwarded() const {
  Value live = replacement() ? draft.original(replacement()) : Value();
  return live && live.getDefiningOp() != op ? live : Value();
}

Operation *Outcome::successor() const {
  if (draft.op())
    return draft.op();
  auto namesakes = llvm::filter_to_vector(
      newOps(), [&](Operation *made) { return made->getName() == op->getName(); });
  // A nest of one kind of op, such as loops, is cloned as a whole.
  bool isOutermost = !namesakes.empty() && llvm::all_of(namesakes, [&](Operation *made) {
    return namesakes.back()->isAncestor(made);
  });
  return isOutermost ? namesakes.back() : nullptr;
}

SmallVector<Operation *> Outcome::opsInChangedSlots() const {
  SmallVector<Operation *> ops;
  llvm::BitVector changed = draft.changedSlots();
  for (size_t index : changed.set_bits())
    for (Operation *top : draft.contents(index))
      top->walk([&](Operation *inner) { ops.push_back(inner); });
  return ops;
}

SmallVector<Operation *> Outcome::newOps() const {
  return llvm::filter_to_vector(opsInChangedSlots(),
                                [&](Operation *made) { return !draft.original(made); });
}

SmallVector<Operation *> Outcome::lostOps() const {
  llvm::SmallPtrSet<Operation *, 16> survivors, orphans;
  for (Operation *made : opsInChangedSlots())
    survivors.insert(draft.original(made));
  auto isOrphaned = [&](Operation *producer) {
    return llvm::all_of(producer->getUsers(), [&](Operation *user) {
      return orphans.contains(producer->getBlock()->findAncestorOpInBlock(*user));
    });
  };
  SmallVector<Operation *> lost;
  llvm::BitVector changed = draft.changedSlots();
  for (size_t index = changed.size(); index-- > 0;) {
    Operation *live = draft.slots()[index].original;
    if (changed[index]) {
      live->walk([&](Operation *inner) {
        if (!survivors.contains(inner))
          lost.push_back(inner);
      });
    } else if (Operation *copy = draft.contents(index)[0];
               index + 1 < changed.size() && isOrphaned(copy)) {
      orphans.insert(copy);
      lost.push_back(live);
    }
  }
  return lost;
}

} // namespace tlsp::canonical
