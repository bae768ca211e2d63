#include "rewrites/Draft.h"

#include "analysis/ir/Placeholders.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/OperationSupport.h"

namespace tlsp {
namespace {

constexpr unsigned kProducerDepth = 4;
constexpr unsigned kMaxProducers = 32;
constexpr unsigned kMaxProducerOps = 16;

/// Calls `visit` on each value that `op` or its regions take from outside `op`.
void forEachFreeValue(Operation *op, function_ref<void(Value)> visit) {
  op->walk<WalkOrder::PreOrder>([&](Operation *user) {
    for (Value value : user->getOperands()) {
      Operation *home = value.getParentBlock()->getParentOp();
      if (user == op || !op->isAncestor(home))
        visit(value);
    }
  });
}

bool isSmall(Operation *op) {
  unsigned count = 0;
  return !op->walk([&](Operation *) {
              return ++count > kMaxProducerOps ? WalkResult::interrupt() : WalkResult::advance();
            }).wasInterrupted();
}

/// Whether a pattern at `user` may look through `producer`. Nothing may move into an opaque or
/// isolated op, and what reads memory may give another answer further down.
bool mayLookThrough(Operation *producer, Operation *user) {
  if (isOpaque(producer) || isa<ViewOp>(producer) || producer->isAncestor(user))
    return false;
  if (producer->hasTrait<OpTrait::ConstantLike>())
    return true;
  if (!isMemoryEffectFree(producer) && !hasSingleEffect<MemoryEffects::Allocate>(producer))
    return false;
  for (Operation *up = user; up->getParentRegion() != producer->getParentRegion();) {
    up = up->getParentOp();
    if (!up || isOpaque(up))
      return false;
  }
  return isSmall(producer);
}

/// The target and its near producers, each after the ones that it uses.
SmallVector<Operation *> withProducers(Operation *target) {
  llvm::SetVector<Operation *> chosen;
  chosen.insert(target);
  for (size_t depth = 0, next = 0; depth < kProducerDepth; ++depth)
    for (size_t end = chosen.size(); next < end; ++next)
      forEachFreeValue(chosen[next], [&](Value value) {
        Operation *producer = value.getDefiningOp();
        if (producer && (depth == 0 || chosen.size() <= kMaxProducers) &&
            mayLookThrough(producer, target))
          chosen.insert(producer);
      });

  SmallVector<Operation *> ordered;
  llvm::SmallPtrSet<Operation *, 16> seen;
  auto place = [&](auto &self, Operation *op) -> void {
    if (!op || !chosen.contains(op) || !seen.insert(op).second)
      return;
    forEachFreeValue(op, [&](Value value) { self(self, value.getDefiningOp()); });
    ordered.push_back(op);
  };
  place(place, target);
  return ordered;
}

bool isUsedOutside(Value value, const llvm::SmallPtrSetImpl<Operation *> &copied) {
  return llvm::any_of(value.getUsers(), [&](Operation *user) {
    while (user && !copied.contains(user))
      user = user->getParentOp();
    return !user;
  });
}

OwningOpRef<ModuleOp> makeFunction(Location location, ValueRange inputs, ArrayRef<Operation *> ops,
                                   ValueRange outputs) {
  OwningOpRef<ModuleOp> module = ModuleOp::create(location);
  auto builder = OpBuilder::atBlockEnd(module->getBody());
  auto function = func::FuncOp::create(
      builder, location, "f", builder.getFunctionType(inputs.getTypes(), outputs.getTypes()));
  builder.setInsertionPointToEnd(function.addEntryBlock());
  IRMapping mapping;
  mapping.map(inputs, function.getArguments());
  for (Operation *op : ops)
    builder.clone(*op, mapping);
  func::ReturnOp::create(builder, location,
                         llvm::map_to_vector(outputs, [&](Value v) { return mapping.lookup(v); }));
  return module;
}

} // namespace

Draft::Draft(Operation *target, Reach reach)
    : targetOp(target), holder(OpaqueOp::make(UnknownLoc::get(target->getContext()), {}, {}, 1)),
      body(&holder->getRegion(0).emplaceBlock()), builder(target->getContext()) {
  SmallVector<Operation *> ops =
      reach == Reach::WithProducers ? withProducers(target) : SmallVector<Operation *>{target};
  llvm::SmallPtrSet<Operation *, 16> copied(ops.begin(), ops.end());
  if (reach == Reach::WithProducers)
    addLoopIndices(ops, copied);
  for (Operation *op : ops)
    copyIn(op, copied);
  copy = copies.lookup(target);
  for (auto [live, made] : copies.getOperationMap())
    originals[made] = live;
  for (auto [live, made] : copies.getValueMap())
    originalValues[made] = live;
  builder.setListener(this);
  builder.setInsertionPoint(copy);
}

Draft::~Draft() {
  holder->dropAllReferences();
  holder->destroy();
}

/// An argument of the holder counts as an affine symbol. So that affine patterns do not take a
/// loop index for one, such values become the indices of loops around the draft.
void Draft::addLoopIndices(ArrayRef<Operation *> ops,
                           const llvm::SmallPtrSetImpl<Operation *> &copied) {
  auto isAffine = [](Operation *op) {
    return isa_and_nonnull<affine::AffineDialect>(op->getDialect());
  };
  if (llvm::none_of(ops, isAffine))
    return;
  Location location = holder->getLoc();
  OpBuilder maker(location.getContext());
  AffineMap symbol = maker.getSymbolIdentityMap();
  for (Operation *op : ops)
    forEachFreeValue(op, [&](Value value) {
      if (!value.getType().isIndex() || copies.contains(value) ||
          copied.contains(value.getDefiningOp()) || affine::isValidSymbol(value))
        return;
      Block &entry = holder->getRegion(0).front();
      Value lower = entry.addArgument(value.getType(), location);
      Value upper = entry.addArgument(value.getType(), location);
      maker.setInsertionPointToEnd(body);
      auto loop = affine::AffineForOp::create(maker, location, lower, symbol, upper, symbol);
      body = loop.getBody();
      body->getTerminator()->erase();
      addInput(value, loop.getInductionVar());
    });
}

void Draft::copyIn(Operation *live, const llvm::SmallPtrSetImpl<Operation *> &copied) {
  forEachFreeValue(live, [&](Value value) { import(value); });
  body->push_back(live->clone(copies));
  Slot slot{live, nullptr, {}};
  SmallVector<Value> stands;
  for (Value result : live->getResults())
    if (isUsedOutside(result, copied)) {
      slot.kept.push_back(result);
      stands.push_back(copies.lookup(result));
    }
  slot.fence = OpaqueOp::make(holder->getLoc(), stands);
  body->push_back(slot.fence);
  slotList.push_back(std::move(slot));
}

void Draft::addInput(Value live, Value stand) {
  copies.map(live, stand);
  originalValues[stand] = live;
  inputs.emplace_back(live, stand);
}

Value Draft::import(Value live) {
  if (!copies.contains(live))
    addInput(live, holder->getRegion(0).addArgument(live.getType(), holder->getLoc()));
  return copies.lookup(live);
}

SmallVector<Operation *> Draft::contents(size_t index) const {
  SmallVector<Operation *> ops;
  for (Operation *op = index ? slotList[index - 1].fence->getNextNode() : &body->front();
       op != slotList[index].fence; op = op->getNextNode())
    ops.push_back(op);
  return ops;
}

Value Draft::original(Value value) const {
  Value live = originalValues.lookup(value);
  // Block arguments can be erased without notice, and a new one can get the same address.
  return live && live.getType() == value.getType() ? live : Value();
}

StringRef Draft::suggestedName(Value value) const {
  auto found = hints.find(value);
  return found == hints.end() ? StringRef() : StringRef(found->second);
}

bool Draft::isIntact() const {
  if (fenceErased || &body->back() != slotList.back().fence)
    return false;
  const Slot *next = slotList.begin();
  for (Operation &op : *body) {
    if (&op == next->fence) {
      if (!llvm::equal(op.getOperandTypes(), ValueRange(next->kept).getTypes()))
        return false;
      ++next;
    }
    bool dominated = true;
    forEachFreeValue(&op, [&](Value value) {
      Operation *producer = value.getDefiningOp();
      dominated &= producer ? producer->getBlock() == body && producer->isBeforeInBlock(&op)
                            : value.getParentRegion()->isAncestor(body->getParent());
    });
    if (!dominated)
      return false;
  }
  return next == slotList.end();
}

bool Draft::isChanged() const {
  // Pairs values by position, so that an op which was rebuilt as it was is no change.
  DenseMap<Value, Value> liveOf;
  for (auto [live, stand] : inputs)
    liveOf[stand] = live;
  auto same = [&](Value made, Value live) { return success(liveOf.lookup(made) == live); };
  auto pair = [&](Value made, Value live) { liveOf[made] = live; };
  for (auto [index, slot] : llvm::enumerate(slotList)) {
    SmallVector<Operation *> ops = contents(index);
    if (ops.size() != 1 ||
        !OperationEquivalence::isEquivalentTo(ops[0], slot.original, same, pair,
                                              OperationEquivalence::IgnoreLocations))
      return true;
    for (auto [made, live] : llvm::zip(slot.fence->getOperands(), slot.kept))
      if (failed(same(made, live)))
        return true;
  }
  return false;
}

void Draft::dropUnusedNewOps() {
  SmallVector<Operation *> added;
  for (Operation &top : *body)
    top.walk([&](Operation *op) {
      if (!originals.contains(op))
        added.push_back(op);
    });
  // Backwards in post-order, a user comes before its producers and a parent before its children.
  llvm::SmallPtrSet<Operation *, 8> gone;
  for (Operation *op : llvm::reverse(added))
    if (!gone.contains(op) && isOpTriviallyDead(op)) {
      op->walk([&](Operation *inner) { gone.insert(inner); });
      builder.eraseOp(op);
    }
}

std::pair<OwningOpRef<ModuleOp>, OwningOpRef<ModuleOp>> Draft::asFunctions() const {
  SmallVector<Operation *> liveOps, draftOps;
  SmallVector<Value> liveOutputs, draftOutputs;
  for (auto [index, slot] : llvm::enumerate(slotList)) {
    liveOps.push_back(slot.original);
    llvm::append_range(draftOps, contents(index));
    llvm::append_range(liveOutputs, slot.kept);
    llvm::append_range(draftOutputs, slot.fence->getOperands());
  }
  Location location = holder->getLoc();
  return {
      makeFunction(location, llvm::to_vector(llvm::make_first_range(inputs)), liveOps, liveOutputs),
      makeFunction(location, llvm::to_vector(llvm::make_second_range(inputs)), draftOps,
                   draftOutputs)};
}

void Draft::forget(Value value) {
  originalValues.erase(value);
  heirs.erase(value);
  hints.erase(value);
}

void Draft::notifyOperationErased(Operation *op) {
  touched = true;
  if (op == copy)
    copy = nullptr;
  fenceErased |= llvm::any_of(slotList, [&](const Slot &slot) { return slot.fence == op; });
  originals.erase(op);
  for (Value result : op->getResults())
    forget(result);
}

void Draft::notifyBlockErased(Block *block) {
  for (Value argument : block->getArguments())
    forget(argument);
}

void Draft::notifyOperationReplaced(Operation *op, ValueRange replacements) {
  for (auto [result, replacement] : llvm::zip(op->getResults(), replacements)) {
    Value live = original(result) ? original(result) : nameSource(result);
    if (live && replacement && !original(replacement))
      heirs.try_emplace(replacement, live);
  }
}

} // namespace tlsp
