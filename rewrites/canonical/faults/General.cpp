// Faults that a step of any dialect may have.

#include "analysis/ir/Placeholders.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/Verifier.h"
#include "rewrites/canonical/faults/Faults.h"
#include "rewrites/common/Attributes.h"
#include "rewrites/common/Ops.h"

namespace tlsp::canonical {
namespace {

/// The most elements or operands that a step may spell out.
constexpr int64_t kMaxWritten = 1024;
/// The vector folders go through a splat lane by lane.
constexpr int64_t kMaxLanes = 1 << 16;

bool hasMoreElements(Type type, int64_t limit) {
  auto shaped = dyn_cast<ShapedType>(type);
  if (!shaped || !shaped.hasStaticShape())
    return false;
  uint64_t count = 1;
  for (uint64_t size : shaped.getShape())
    count = llvm::SaturatingMultiply(count, size);
  return count > uint64_t(limit);
}

bool isTooLargeToWrite(Attribute attribute) {
  auto elements = dyn_cast_if_present<ElementsAttr>(attribute);
  return elements && (isa<DenseResourceElementsAttr>(elements) ||
                      (!elements.isSplat() && hasMoreElements(elements.getType(), kMaxWritten)));
}

bool changesEncoding(Operation *op) {
  if (!isa<tensor::CastOp>(op))
    return false;
  auto from = dyn_cast<RankedTensorType>(op->getOperand(0).getType());
  auto to = dyn_cast<RankedTensorType>(op->getResult(0).getType());
  return from && to && from.getEncoding() != to.getEncoding();
}

} // namespace

Attribute constantOf(Value value) {
  Attribute constant;
  matchPattern(value, m_Constant(&constant));
  return constant;
}

bool doesNotFit(const Outcome &outcome) { return !outcome.draft.isIntact(); }

bool foldsUnusualConstant(Operation *op) {
  auto isUnusual = [](Value value) {
    return !isa<IntegerAttr, FloatAttr, DenseElementsAttr>(constantOf(value));
  };
  if (!llvm::all_of(op->getOperands(), constantOf))
    return false;
  // Inserting into poison is how a vector is begun, and MLIR leaves that alone.
  if (auto insert = dyn_cast<vector::InsertOp>(op); insert && isUnusual(insert.getDest()))
    return false;
  return llvm::any_of(op->getOperands(), isUnusual);
}

bool expandsHugeOperand(Operation *op) {
  if (isa<vector::InsertOp, vector::InsertStridedSliceOp, vector::ShuffleOp, vector::ToElementsOp>(
          op))
    return llvm::any_of(op->getOperandTypes(),
                        [](Type type) { return hasMoreElements(type, kMaxLanes); });
  // A context never frees an attribute, so a result that would be refused is not even computed.
  return op->hasTrait<OpTrait::Elementwise>() && llvm::all_of(op->getOperands(), constantOf) &&
         llvm::any_of(op->getOperands(), [](Value value) {
           return isa<DenseElementsAttr>(constantOf(value)) && isTooLargeToWrite(constantOf(value));
         });
}

bool writesTooMuch(const Outcome &outcome) {
  return llvm::any_of(outcome.newOps(), [&](Operation *op) {
    int64_t allowed = kMaxWritten + outcome.op->getNumOperands() + outcome.op->getNumResults();
    return op->getNumOperands() + op->getNumResults() > allowed ||
           llvm::any_of(op->getAttrDictionary(),
                        [](NamedAttribute each) { return isTooLargeToWrite(each.getValue()); });
  });
}

bool makesImpossibleType(const Outcome &outcome) {
  return llvm::any_of(outcome.newOps(), [](Operation *op) {
    return llvm::any_of(op->getResultTypes(), [&](Type type) {
      auto shaped = dyn_cast<ShapedType>(type);
      if (!shaped)
        return false;
      auto isNegative = [](int64_t size) { return size < 0 && ShapedType::isStatic(size); };
      bool holdsElements = op->hasTrait<OpTrait::ConstantLike>() &&
                           isa_and_nonnull<ElementsAttr>(constantOf(op->getResult(0)));
      return (holdsElements && !shaped.hasStaticShape()) ||
             (shaped.hasRank() && llvm::any_of(shaped.getShape(), isNegative));
    });
  });
}

bool dropsEncoding(const Outcome &outcome) {
  return llvm::any_of(outcome.newOps(), changesEncoding) &&
         llvm::none_of(outcome.lostOps(), changesEncoding);
}

bool movesRead(const Outcome &outcome) {
  auto touchesMemory = [](Operation *op) {
    return !isMemoryEffectFree(op) && !hasSingleEffect<MemoryEffects::Allocate>(op);
  };
  return !outcome.isEnclosed() && !holdsOp(outcome.op, touchesMemory) &&
         llvm::any_of(outcome.draft.contents(outcome.draft.slots().size() - 1), touchesMemory);
}

bool disturbsOpaqueOp(const Outcome &outcome) {
  // These steps drop only code that never runs.
  bool dropsDeadCode = llvm::is_contained(
      {"RemoveStaticCondition", "AlwaysTrueOrFalseIf", "FoldConstantCase", "SimplifyTrivialLoops"},
      outcome.step);
  return llvm::any_of(outcome.newOps(),
                      [](Operation *op) { return isOpaque(op) || isa<ViewOp>(op); }) ||
         (!dropsDeadCode && llvm::any_of(outcome.lostOps(), isOpaque));
}

bool dropsAttribute(const Outcome &outcome) {
  return llvm::any_of(outcome.lostOps(), [&](Operation *lost) {
    SmallVector<NamedAttribute> attributes = extraAttributes(lost);
    return !attributes.empty() && !isOpaque(lost) &&
           llvm::none_of(outcome.newOps(), [&](Operation *made) {
             return made->getName() == lost->getName() && extraAttributes(made) == attributes;
           });
  });
}

bool failsVerification(const Outcome &outcome) {
  ScopedDiagnosticHandler quiet(outcome.op->getContext(), [](Diagnostic &) {});
  llvm::BitVector changed = outcome.draft.changedSlots();
  return llvm::any_of(changed.set_bits(), [&](size_t index) {
    return llvm::any_of(outcome.draft.contents(index), [](Operation *op) {
      // What holds an opaque op cannot be verified whole.
      return failed(verify(op, /*verifyRecursively=*/!holdsOpaque(op)));
    });
  });
}

} // namespace tlsp::canonical
