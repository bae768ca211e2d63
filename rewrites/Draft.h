// A scratch copy of an op, on which a rewrite is made.
#pragma once

#include "analysis/Llvm.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/PatternMatch.h"

namespace tlsp {

/// A copy of one live op, and optionally of its near producers, that remembers where each part
/// came from. The splicer turns the difference between the two into text.
///
/// Each copied op is followed by a fence: an opaque op that stands for whatever lies between in the
/// real program, and that uses the results which the real program uses. Values from outside are
/// block arguments. Change the draft only through `rewriter()`.
///
/// Ops that are moved keep their text and comments, and a value that replaces another takes its
/// name. Producers that end up unused are removed later, so a rule need not erase them.
class Draft : private RewriterBase::Listener {
public:
  enum class Reach { OpOnly, WithProducers };

  /// One copied op. Whatever stands between the previous fence and this one takes its place.
  struct Slot {
    Operation *original;
    Operation *fence;
    /// The live results for which the fence's operands stand.
    SmallVector<Value, 2> kept;
  };

  Draft(Operation *target, Reach reach);
  ~Draft() override;
  Draft(const Draft &) = delete;
  Draft &operator=(const Draft &) = delete;

  /// The copy of the target; null once it is erased.
  Operation *op() const { return copy; }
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
  /// In program order, the target last.
  ArrayRef<Slot> slots() const { return slotList; }
  /// The ops that now stand in the place of `slots()[index]`.
  SmallVector<Operation *> contents(size_t index) const;
  /// The live op or value that a part of the draft is a copy of, or null if the part is new.
  Operation *original(Operation *op) const { return originals.lookup(op); }
  Value original(Value value) const;
  /// The live value whose name a new value should take, or null.
  Value nameSource(Value value) const { return heirs.lookup(value); }
  StringRef suggestedName(Value value) const;

  /// Whether the fences still stand, in order and with their types, and every value is defined
  /// before it is used.
  bool isIntact() const;
  /// Whether anything differs from the live ops.
  bool isChanged() const;
  /// Whether the rewriter has been used at all. Cheaper than `isChanged`.
  bool isTouched() const { return touched; }
  /// Erases the new ops that nothing uses.
  void dropUnusedNewOps();

  /// The live ops and the draft, each as a module with one function `@f` from the outside values to
  /// the values that the rest of the program uses.
  std::pair<OwningOpRef<ModuleOp>, OwningOpRef<ModuleOp>> asFunctions() const;

private:
  void copyIn(Operation *live, const llvm::SmallPtrSetImpl<Operation *> &copied);
  void addLoopIndices(ArrayRef<Operation *> ops, const llvm::SmallPtrSetImpl<Operation *> &copied);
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
  PatternRewriter builder;
  IRMapping copies;
  SmallVector<Slot, 4> slotList;
  /// Pairs of a live outside value and its stand-in.
  SmallVector<std::pair<Value, Value>> inputs;
  DenseMap<Operation *, Operation *> originals;
  DenseMap<Value, Value> originalValues;
  DenseMap<Value, Value> heirs;
  DenseMap<Value, std::string> hints;
  bool fenceErased = false;
  bool touched = false;
};

} // namespace tlsp
