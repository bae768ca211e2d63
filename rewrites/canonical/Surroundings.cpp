#include "rewrites/canonical/Surroundings.h"

#include "analysis/ir/Mapping.h"
#include "analysis/ir/Placeholders.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/RegionGraphTraits.h"
#include "rewrites/common/Ops.h"
#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/ADT/TypeSwitch.h"

namespace tlsp::canonical {
namespace {

/// An op is copied once for each step that touches it, and again after each edit inside it.
constexpr unsigned kMaxTargetOps = 4096;

/// Patterns take an op's terminators for granted.
bool hasUnknownTerminator(Operation *op) {
  return llvm::any_of(op->getRegions(), [](Region &region) {
    return llvm::any_of(region, [](Block &block) {
      return block.empty() || !block.back().hasTrait<OpTrait::IsTerminator>() ||
             holdsOpaque(&block.back());
    });
  });
}

bool hasUnreachableBlock(Region &region) {
  return !region.hasOneBlock() &&
         llvm::range_size(llvm::depth_first(&region.front())) != region.getBlocks().size();
}

bool takesMeaningFromParent(Operation *op) {
  // The verifiers of OpenACC read the data clauses before an op, which have effects.
  return op->getName().getDialectNamespace() == "acc" || op->hasTrait<OpTrait::IsTerminator>() ||
         isa<linalg::IndexOp, ParallelCombiningOpInterface>(op) ||
         isa_and_nonnull<vector::MaskOp>(op->getParentOp());
}

/// Whether the step rewrites `op` together with a user or a neighbour, and there is one of that
/// kind.
bool needsNeighbour(Operation *op, StringRef step) {
  auto hasOnlyUser = [&](auto test) { return op->hasOneUse() && test(*op->user_begin()); };
  return llvm::TypeSwitch<Operation *, bool>(op)
      .Case([&](scf::IfOp) {
        return step == "CombineIfs" && isa_and_nonnull<scf::IfOp>(op->getPrevNode());
      })
      .Case([&](scf::ExecuteRegionOp) { return step == "MultiBlockExecuteInliner"; })
      .Case([&](vector::StepOp) { return step == "StepCompareFolder"; })
      .Case([&](tensor::PadOp) {
        return step == "FoldTargetTensorCast" && hasOnlyUser(llvm::IsaPred<tensor::CastOp>);
      })
      .Case([&](linalg::UnPackOp) {
        return step == "canonicalize" && hasOnlyUser(llvm::IsaPred<tensor::ExtractSliceOp>);
      })
      .Case<memref::AllocOp, memref::AllocaOp>([&](Operation *) {
        return step == "SimplifyDeadAlloc" &&
               llvm::all_of(op->getUsers(), llvm::IsaPred<memref::StoreOp, memref::DeallocOp>);
      })
      .Default(false);
}

} // namespace

bool canBeDrafted(Operation *op) {
  return op->getNumRegions() == 0 ||
         (!isa<SymbolOpInterface>(op) && hasAtMostOps(op, kMaxTargetOps) &&
          !(holdsOpaque(op) && hasUnknownTerminator(op)));
}

std::optional<Reach> reachFor(Operation *op, const Step &step) {
  bool needsParent = takesMeaningFromParent(op);
  if (!needsParent && !needsNeighbour(op, step.name))
    return Reach::WithProducers;
  // In an unreachable block a value may depend on itself, and some patterns then never end.
  if (Operation *parent = enclosingOp(op); parent && !holdsOpaque(parent) &&
                                           isSound(*unitHolding(parent)) &&
                                           !hasUnreachableBlock(*op->getParentRegion()))
    return Reach::Enclosing;
  return needsParent ? std::nullopt : std::optional(Reach::WithProducers);
}

} // namespace tlsp::canonical
