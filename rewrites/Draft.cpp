#include "rewrites/Draft.h"

#include "analysis/ir/Placeholders.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/OperationSupport.h"
#include "rewrites/common/Ops.h"

namespace tlsp {
namespace {

/// Turns any index into one that `loop` takes, since a rewrite may rely on its bounds.
Value intoRange(OpBuilder &builder, Value any, affine::AffineForOp loop) {
  int64_t lower = loop.getConstantLowerBound(), step = loop.getStepAsInt();
  int64_t trips = llvm::divideCeilSigned(loop.getConstantUpperBound() - lower, step);
  AffineExpr index = builder.getAffineSymbolExpr(0) % trips * step + lower;
  return affine::AffineApplyOp::create(builder, loop.getLoc(), index, any);
}

/// `stands` are the draft's values for `inputs`.
OwningOpRef<ModuleOp> makeFunction(Location location, ValueRange inputs, ValueRange stands,
                                   ArrayRef<Operation *> ops, ValueRange outputs) {
  OwningOpRef<ModuleOp> module = ModuleOp::create(location);
  auto builder = OpBuilder::atBlockEnd(module->getBody());
  if (ops.size() == 1 && isa<func::FuncOp>(ops[0])) {
    cast<func::FuncOp>(builder.clone(*ops[0])).setSymName("f");
    return module;
  }
  auto function = func::FuncOp::create(
      builder, location, "f", builder.getFunctionType(inputs.getTypes(), outputs.getTypes()));
  builder.setInsertionPointToEnd(function.addEntryBlock());
  IRMapping mapping;
  for (auto [input, stand, argument] : llvm::zip(inputs, stands, function.getArguments())) {
    affine::AffineForOp loop = boundedLoopOf(stand);
    mapping.map(input, loop ? intoRange(builder, argument, loop) : argument);
  }
  for (Operation *op : ops)
    builder.clone(*op, mapping);
  func::ReturnOp::create(builder, location,
                         llvm::map_to_vector(outputs, [&](Value v) { return mapping.lookup(v); }));
  return module;
}

/// A function verifies only inside a symbol table.
Operation *makeHolder(Operation *root) {
  auto location = UnknownLoc::get(root->getContext());
  if (isa<func::FuncOp>(root))
    return ModuleOp::create(location);
  Operation *holder = OpaqueOp::make(location, {}, {}, 1);
  holder->getRegion(0).emplaceBlock();
  return holder;
}

bool haveSameStructure(Operation *a, Operation *b) {
  return a->getName() == b->getName() &&
         llvm::equal(a->getRegions(), b->getRegions(), [](Region &x, Region &y) {
           return llvm::equal(x, y, [](Block &p, Block &q) {
             return p.getNumArguments() == q.getNumArguments() &&
                    llvm::equal(p, q, [](Operation &m, Operation &n) {
                      return m.getNumOperands() == n.getNumOperands() &&
                             m.getNumResults() == n.getNumResults() && haveSameStructure(&m, &n);
                    });
           });
         });
}

} // namespace

Draft::Draft(const Excerpt &excerpt)
    : targetOp(excerpt.target), holder(makeHolder(excerpt.members.back().op)),
      body(&holder->getRegion(0).front()), builder(targetOp->getContext()),
      isCyclic(excerpt.isCyclic) {
  for (const Excerpt::Input &input : excerpt.inputs)
    if (input.role != Excerpt::Input::Role::Symbol)
      addLoopAround(input);
  for (const Excerpt::Input &input : excerpt.inputs)
    if (Value stand = import(input.value); input.isShared)
      sharedInputs.push_back(stand);
  for (const Excerpt::Member &member : excerpt.members)
    copyIn(member);
  // Without it, a pattern would take itself for the only user of an outside value.
  if (!sharedInputs.empty())
    body->push_back(outsideUser = OpaqueOp::make(holder->getLoc(), sharedInputs));
  copy = copies.lookup(targetOp);
  originals.reserve(copies.getOperationMap().size());
  for (auto [live, made] : copies.getOperationMap())
    originals[made] = live;
  originalValues.reserve(copies.getValueMap().size());
  for (auto [live, made] : copies.getValueMap())
    originalValues[made] = live;
  builder.setListener(this);
  builder.setInsertionPoint(copy);
}

Draft::~Draft() {
  holder->dropAllReferences();
  holder->destroy();
}

/// An argument of the holder counts as an affine symbol. So that patterns take nothing else for
/// one, an affine dimension becomes the index of a loop around the draft, and an index that is
/// neither becomes a value that such a loop carries.
void Draft::addLoopAround(Excerpt::Input input) {
  Location location = holder->getLoc();
  Type index = input.value.getType();
  auto maker = OpBuilder(location.getContext());
  maker.setInsertionPointToEnd(body);
  affine::AffineForOp loop;
  if (input.loop) {
    loop =
        affine::AffineForOp::create(maker, location, input.loop.getConstantLowerBound(),
                                    input.loop.getConstantUpperBound(), input.loop.getStepAsInt());
  } else {
    Value unknown = holder->getRegion(0).addArgument(index, location);
    AffineMap itself = maker.getSymbolIdentityMap();
    loop = affine::AffineForOp::create(maker, location, unknown, itself, unknown, itself);
  }
  body = loop.getBody();
  body->getTerminator()->erase();
  addInput(input.value, input.role == Excerpt::Input::Role::Dimension
                            ? loop.getInductionVar()
                            : body->addArgument(index, location));
}

void Draft::copyIn(const Excerpt::Member &member) {
  body->push_back(member.op->clone(copies));
  auto stands = llvm::map_to_vector(member.kept, [&](Value live) { return copies.lookup(live); });
  body->push_back(OpaqueOp::make(holder->getLoc(), stands));
  slotList.push_back({member.op, &body->back(), member.kept});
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

bool Draft::fencesStand() const {
  if (fenceErased)
    return false;
  if (outsideUser &&
      (outsideUser != &body->back() || !llvm::equal(outsideUser->getOperands(), sharedInputs)))
    return false;
  const Slot *next = slotList.begin();
  for (Operation &op : *body) {
    if (next == slotList.end())
      return &op == outsideUser;
    if (&op != next->fence)
      continue;
    if (llvm::is_contained(op.getOperands(), Value()) ||
        !llvm::equal(op.getOperandTypes(), ValueRange(next->kept).getTypes()))
      return false;
    ++next;
  }
  return next == slotList.end();
}

/// The draft shows a producer just above its user. In the real program it may be in an outer block,
/// where what holds at the user need not, or come before values that the draft has ahead of it.
bool Draft::staysInPlace(size_t index) const {
  Operation *live = slotList[index].original;
  SmallVector<Operation *> ops = contents(index);
  if (!ops.empty() && live->getBlock() != slotList.back().original->getBlock())
    return false;
  bool inSight = true;
  for (Operation *op : ops)
    forEachFreeValue(op, [&](Value value) {
      Operation *home = value.getDefiningOp();
      if (!home) {
        home = original(value) ? original(value).getDefiningOp() : nullptr;
      } else {
        auto after = [&](const Slot &slot) { return home->isBeforeInBlock(slot.fence); };
        home = llvm::find_if(slotList, after)->original;
      }
      inSight &= !home || home->getBlock() != live->getBlock() || !live->isBeforeInBlock(home);
    });
  return inSight;
}

bool Draft::isIntact() const {
  if (isCyclic || !fencesStand())
    return false;
  bool dominated = true;
  for (Operation &op : *body)
    forEachFreeValue(&op, [&](Value value) {
      Operation *producer = value.getDefiningOp();
      dominated &= producer ? producer->getBlock() == body && producer->isBeforeInBlock(&op)
                            : value.getParentRegion()->isAncestor(body->getParent());
    });
  if (!dominated)
    return false;
  llvm::BitVector changed = changedSlots();
  changed.reset(slotList.size() - 1);
  return llvm::all_of(changed.set_bits(), [&](size_t index) { return staysInPlace(index); });
}

llvm::BitVector Draft::changedSlots() const {
  // Pairs values by position, so that an op which was rebuilt as it was is no change.
  DenseMap<Value, Value> liveOf;
  auto same = [&](Value made, Value live) {
    return success(liveOf.lookup_or(made, original(made)) == live);
  };
  auto pair = [&](Value made, Value live) { liveOf[made] = live; };
  llvm::BitVector changed(slotList.size());
  for (auto [index, slot] : llvm::enumerate(slotList)) {
    SmallVector<Operation *> ops = contents(index);
    changed[index] =
        ops.size() != 1 ||
        !OperationEquivalence::isEquivalentTo(ops[0], slot.original, same, pair,
                                              OperationEquivalence::IgnoreLocations) ||
        !llvm::equal(slot.fence->getOperands(), slot.kept,
                     [&](Value made, Value live) { return succeeded(same(made, live)); });
  }
  return changed;
}

void Draft::dropUnusedNewOps() {
  SmallVector<Operation *> added;
  for (Operation &top : *body)
    top.walk([&](Operation *op) {
      if (!originals.contains(op))
        added.push_back(op);
    });
  auto isWritten = [&](Operation *op) {
    return originals.contains(op) && !op->hasTrait<OpTrait::IsTerminator>();
  };
  // An op that was unused to begin with may be the line just typed, so its replacement stays.
  auto replacesUnused = [&](Operation *op) {
    return targetOp->use_empty() && llvm::any_of(op->getResults(), [&](Value result) {
             return nameSource(result) && nameSource(result).getDefiningOp() == targetOp;
           });
  };
  // Backwards in post-order, a user comes before its producers and a parent before its children.
  llvm::SmallPtrSet<Operation *, 8> gone;
  for (Operation *op : llvm::reverse(added))
    if (!gone.contains(op) && op->use_empty() && isRemovable(op) && !holdsOp(op, isWritten) &&
        !replacesUnused(op)) {
      op->walk([&](Operation *inner) { gone.insert(inner); });
      builder.eraseOp(op);
    }
}

void Draft::adoptRegions(Operation *made, Operation *live) {
  bool isClone = haveSameStructure(made, live) && !holdsOp(live, [&](Operation *inner) {
                   return original(copies.lookupOrNull(inner)) == inner;
                 });
  auto adopt = [&](ValueRange values, ValueRange olds) {
    for (auto [value, old] : llvm::zip(values, olds)) {
      if (isClone && value.getType() == old.getType()) {
        originalValues[value] = old;
        copies.map(old, value);
      } else if (!original(value)) {
        heirs.try_emplace(value, old);
      }
    }
  };
  for (auto [region, oldRegion] : llvm::zip(made->getRegions(), live->getRegions()))
    for (auto [block, oldBlock] : llvm::zip(region, oldRegion)) {
      if (block.getNumArguments() == oldBlock.getNumArguments())
        adopt(block.getArguments(), oldBlock.getArguments());
      if (!isClone)
        continue;
      for (auto [op, old] : llvm::zip(block, oldBlock)) {
        adoptRegions(&op, &old);
        adopt(op.getResults(), old.getResults());
        originals[&op] = &old;
        copies.map(&old, &op);
      }
    }
}

std::pair<OwningOpRef<ModuleOp>, OwningOpRef<ModuleOp>> Draft::asFunctions() const {
  SmallVector<Operation *> liveOps, draftOps;
  SmallVector<Value> liveOutputs, draftOutputs;
  llvm::BitVector changed = changedSlots();
  for (auto [index, slot] : llvm::enumerate(slotList)) {
    liveOps.push_back(slot.original);
    llvm::append_range(draftOps, contents(index));
    // What has not changed needs no comparing, and may have a type that cannot be compared.
    if (!changed[index] && index + 1 < slotList.size())
      continue;
    llvm::append_range(liveOutputs, slot.kept);
    llvm::append_range(draftOutputs, slot.fence->getOperands());
  }
  Location location = holder->getLoc();
  location.getContext()->loadDialect<func::FuncDialect>();
  auto lives = llvm::to_vector(llvm::make_first_range(inputs));
  auto stands = llvm::to_vector(llvm::make_second_range(inputs));
  return {makeFunction(location, lives, stands, liveOps, liveOutputs),
          makeFunction(location, stands, stands, draftOps, draftOutputs)};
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
  fenceErased |= op == outsideUser ||
                 llvm::any_of(slotList, [&](const Slot &slot) { return slot.fence == op; });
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
