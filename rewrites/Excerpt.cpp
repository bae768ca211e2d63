#include "rewrites/Excerpt.h"

#include "analysis/ir/Mapping.h"
#include "analysis/ir/Placeholders.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "rewrites/common/Fingerprint.h"
#include "rewrites/common/Ops.h"

namespace tlsp {
namespace {

using Role = Excerpt::Input::Role;

constexpr unsigned kProducerDepth = 4;
constexpr unsigned kMaxProducers = 32;
constexpr unsigned kMaxProducerOps = 16;
constexpr unsigned kMaxEnclosingOps = 256;

bool isAffine(Operation *op) { return isa_and_nonnull<affine::AffineDialect>(op->getDialect()); }

/// Whether a pattern at `user` could make use of `producer`. Leaving one out is always safe.
bool isOfInterest(Operation *producer, Operation *user) {
  // Whether an index is a valid symbol depends on where it is computed, which a copy cannot show.
  if (isAffine(user) && producer->getResult(0).getType().isIndex())
    return isAffine(producer) && producer->getNumRegions() == 0;
  // Models are long chains of these, and only a query of the shape looks from one to the next.
  if (isa<linalg::LinalgOp>(producer) &&
      !isa<linalg::FillOp, linalg::BroadcastOp, linalg::TransposeOp>(producer))
    return isa<tensor::CastOp, tensor::DimOp, linalg::UnPackOp>(user);
  if (isa<linalg::GenericOp>(user))
    return isa<tensor::CastOp, memref::CastOp>(producer);
  return true;
}

/// Whether `producer` may be copied along with `target`, as the producer of a value for `user`.
bool mayLookThrough(Operation *producer, Operation *user, Operation *target) {
  if (producer->hasTrait<OpTrait::ConstantLike>())
    return true;
  if (!isOfInterest(producer, user) || isa<ViewOp>(producer) || isOpaque(producer) ||
      producer->isAncestor(target))
    return false;
  fillHollow(producer);
  if (!hasAtMostOps(producer, kMaxProducerOps) || !isRemovable(producer))
    return false;
  // A value that was loaded is as good as an input, and is easier to run.
  if (!isa<TensorType, BaseMemRefType>(producer->getResult(0).getType()) &&
      !isMemoryEffectFree(producer))
    return false;
  // Nothing may move into an opaque op.
  for (Operation *up = target; up->getParentRegion() != producer->getParentRegion();) {
    up = up->getParentOp();
    if (!up || isOpaque(up))
      return false;
  }
  return true;
}

/// The target and its near producers, each after the ones that it uses.
SmallVector<Operation *> withProducers(Operation *target) {
  llvm::SmallPtrSet<Operation *, 16> chosen{target};
  SmallVector<std::pair<Operation *, unsigned>, 16> queue{{target, 0}};
  for (size_t next = 0; next < queue.size(); ++next) {
    auto [user, depth] = queue[next];
    forEachFreeValue(user, [&](Value value) {
      Operation *producer = value.getDefiningOp();
      if (!producer || chosen.contains(producer))
        return;
      // Verifiers demand constants, so those are never cut off.
      bool inReach = depth == 0 || producer->hasTrait<OpTrait::ConstantLike>() ||
                     (depth < kProducerDepth && chosen.size() <= kMaxProducers);
      if (!inReach || !mayLookThrough(producer, user, target))
        return;
      chosen.insert(producer);
      // A vector is built by one insertion for each lane.
      bool isChain = isa<vector::InsertOp>(user) && isa<vector::InsertOp>(producer);
      queue.emplace_back(producer, isChain ? 1 : depth + 1);
    });
  }

  SmallVector<Operation *> ordered;
  auto place = [&](auto &self, Operation *op) -> void {
    if (!op || !chosen.erase(op))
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

bool dealsInAffineIndices(ArrayRef<Operation *> ops) {
  for (Operation *up = ops.back(); up; up = up->getParentOp())
    if (isa<affine::AffineForOp, affine::AffineParallelOp>(up))
      return true;
  return llvm::any_of(ops, [](Operation *op) { return holdsOp(op, isAffine); });
}

} // namespace

Operation *enclosingOp(Operation *target) {
  Operation *parent = target->getParentOp();
  while (parent && parent->hasTrait<OpTrait::IsTerminator>())
    parent = parent->getParentOp();
  bool standsAlone =
      parent && !isOpaque(parent) && (isa<func::FuncOp>(parent) || !isa<SymbolOpInterface>(parent));
  return standsAlone && hasAtMostOps(parent, kMaxEnclosingOps) ? parent : nullptr;
}

Excerpt::Excerpt(Operation *target, Reach reach) : target(target) {
  Operation *root = reach == Reach::Enclosing ? enclosingOp(target) : target;
  fillHollow(root);
  bool isWide = reach != Reach::OpOnly;
  SmallVector<Operation *> ops = isWide ? withProducers(root) : SmallVector<Operation *>{root};
  llvm::SmallPtrSet<Operation *, 16> all(ops.begin(), ops.end());
  llvm::SmallDenseSet<Value, 16> known;
  for (Operation *op : ops) {
    forEachFreeValue(op, [&](Value value) {
      if (!known.insert(value).second)
        return;
      isCyclic |= all.contains(value.getDefiningOp());
      inputs.push_back({.value = value, .isShared = isWide && isUsedOutside(value, all)});
    });
    Member &member = members.emplace_back(Member{op, {}});
    for (Value result : op->getResults()) {
      known.insert(result);
      if (isUsedOutside(result, all))
        member.kept.push_back(result);
    }
  }

  auto indices = llvm::make_filter_range(inputs, [&](const Input &input) {
    return input.value.getType().isIndex() && !all.contains(input.value.getDefiningOp());
  });
  if (!isWide || indices.empty() || !dealsInAffineIndices(ops))
    return;
  for (Input &input : indices)
    if (!affine::isValidSymbol(input.value)) {
      input.role = affine::isValidDim(input.value) ? Role::Dimension : Role::Neither;
      input.loop = boundedLoopOf(input.value);
    }
}

uint64_t Excerpt::fingerprint() const {
  Fingerprint print;
  for (Input input : inputs) {
    print.define(input.value);
    print.add({uint64_t(input.role), input.isShared, bool(input.loop)});
    if (input.loop)
      print.add({uint64_t(input.loop.getConstantLowerBound()),
                 uint64_t(input.loop.getConstantUpperBound()),
                 uint64_t(input.loop.getStepAsInt())});
  }
  for (const Member &member : members) {
    print.add(member.op);
    print.add({member.kept.size()});
    for (Value result : member.kept)
      print.add({cast<OpResult>(result).getResultNumber()});
  }
  // Where the target lies in the last member.
  for (Operation *op = target; op != members.back().op; op = op->getParentOp()) {
    Block *block = op->getBlock();
    print.add({block->getParent()->getRegionNumber(), block->computeBlockNumber(),
               uint64_t(std::distance(block->begin(), op->getIterator()))});
  }
  return print.hash().first;
}

} // namespace tlsp
