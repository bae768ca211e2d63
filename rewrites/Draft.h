// A scratch copy of an op, on which a rewrite is made.
#pragma once

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/PatternMatch.h"
#include "rewrites/Excerpt.h"
#include "llvm/ADT/BitVector.h"

namespace tlsp {

/// A copy of an excerpt of the live IR that remembers where each part came from. The splicer turns
/// the difference between the two into text.
///
/// Each copied op is followed by a fence: an opaque op that stands for whatever lies between in the
/// real program, and that uses the results which the real program uses. Values from outside are
/// block arguments. Change the draft only through `rewriter()`.
///
/// Ops that are moved keep their text and comments, and a value that replaces another takes its
/// name. Producers that end up unused are removed later, so a rule need not erase them.
class Draft : private RewriterBase::Listener {
public:
  /// One copied op. Whatever stands between the previous fence and this one takes its place.
  struct Slot {
    Operation *original;
    Operation *fence;
    /// The live results for which the fence's operands stand.
    SmallVector<Value, 2> kept;
  };

  explicit Draft(const Excerpt &excerpt);
  Draft(Operation *target, Reach reach) : Draft(Excerpt(target, reach)) {}
  ~Draft() override;
  Draft(const Draft &) = delete;
  Draft &operator=(const Draft &) = delete;

  /// The copy of the target; null once it is erased.
  Operation *op() const { return copy; }
  /// Makes a live op inside the target the target, as if the draft had been made for it with
  /// `Reach::Enclosing`.
  void focusOn(Operation *live) { copy = copyOf(targetOp = live); }
  /// Starts out inserting before `op()`.
  PatternRewriter &rewriter() { return builder; }
  /// The draft's value for a live one that is visible at the target or defined inside it.
  Value import(Value live);
  /// The copy of a live op, which must be the target or inside it.
  Operation *copyOf(Operation *live) const { return copies.lookup(live); }

  /// Proposes a name, without `%`, for a new value. It is made unique.
  void suggestName(Value value, StringRef name) { hints[value] = name.str(); }
  /// Gives a new value the name of a live value that the rewrite does away with. Replacing a value
  /// through the rewriter does this already.
  void inheritName(Value value, Value live) { heirs[value] = live; }

  Operation *target() const { return targetOp; }
  /// The live values that come from outside, in the order of the arguments of `asFunctions`.
  auto outsideValues() const { return llvm::make_first_range(inputs); }
  /// Each after those that it uses; the last one is or holds the target.
  ArrayRef<Slot> slots() const { return slotList; }
  /// The ops that now stand in the place of `slots()[index]`.
  SmallVector<Operation *> contents(size_t index) const;
  /// The live op or value that a part of the draft is a copy of, or null if the part is new.
  Operation *original(Operation *op) const { return originals.lookup(op); }
  Value original(Value value) const;
  /// The live value whose name a new value should take, or null.
  Value nameSource(Value value) const { return heirs.lookup(value); }
  StringRef suggestedName(Value value) const;

  /// Whether the draft can be put back: the fences still stand, in order and with their types, and
  /// every value is defined before it is used, here as well as in the real program.
  bool isIntact() const;
  /// The slots whose contents or results differ from the live op's.
  llvm::BitVector changedSlots() const;
  bool isChanged() const { return changedSlots().any(); }
  /// Whether the rewriter has been used at all. Cheaper than `isChanged`.
  bool isTouched() const { return touched; }
  /// Erases the new ops that nothing uses.
  void dropUnusedNewOps();

  /// If the regions of the new op `made` are clones of `live`'s, takes them for copies, which keep
  /// their names and comments. Otherwise hands on only the names of the regions' arguments.
  void adoptRegions(Operation *made, Operation *live);

  /// The live ops and the draft, each as a module with one function `@f` from the outside values to
  /// the values that the rest of the program uses.
  std::pair<OwningOpRef<ModuleOp>, OwningOpRef<ModuleOp>> asFunctions() const;

private:
  void addLoopAround(Excerpt::Input input);
  void copyIn(const Excerpt::Member &member);
  bool fencesStand() const;
  bool staysInPlace(size_t index) const;
  void addInput(Value live, Value stand);
  void forget(Value value);
  void notifyOperationInserted(Operation *, OpBuilder::InsertPoint) override { touched = true; }
  void notifyOperationModified(Operation *) override { touched = true; }
  void notifyOperationErased(Operation *op) override;
  void notifyBlockErased(Block *block) override;
  void notifyOperationReplaced(Operation *op, ValueRange replacements) override;
  using RewriterBase::Listener::notifyOperationReplaced;

  Operation *targetOp;
  Operation *holder;
  Block *body;
  Operation *copy = nullptr;
  /// Stands for the users that the outside values have elsewhere.
  Operation *outsideUser = nullptr;
  SmallVector<Value> sharedInputs;
  PatternRewriter builder;
  IRMapping copies;
  SmallVector<Slot, 4> slotList;
  /// Pairs of a live outside value and its stand-in.
  SmallVector<std::pair<Value, Value>> inputs;
  DenseMap<Operation *, Operation *> originals;
  DenseMap<Value, Value> originalValues;
  DenseMap<Value, Value> heirs;
  DenseMap<Value, std::string> hints;
  bool isCyclic;
  bool fenceErased = false;
  bool touched = false;
};

} // namespace tlsp
