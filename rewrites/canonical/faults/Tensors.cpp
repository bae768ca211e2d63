// Faults of the tensor, linalg, memref and bufferization dialects.

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "rewrites/canonical/faults/Faults.h"
#include "llvm/ADT/TypeSwitch.h"

namespace tlsp::canonical {
namespace {

/// The axes of the larger tensor that a slice keeps, with -1 for those whose `sizes` are 1.
SmallVector<int64_t> keptAxes(Operation *slice, ArrayRef<OpFoldResult> sizes) {
  llvm::SmallBitVector dropped =
      llvm::TypeSwitch<Operation *, llvm::SmallBitVector>(slice)
          .Case<tensor::ExtractSliceOp, tensor::InsertSliceOp, tensor::ParallelInsertSliceOp>(
              [](auto op) { return op.getDroppedDims(); });
  SmallVector<int64_t> axes;
  for (auto [axis, size] : llvm::enumerate(sizes))
    if (!dropped[axis])
      axes.push_back(isOneInteger(size) ? -1 : int64_t(axis));
  return axes;
}

bool hasNegativePadding(tensor::PadOp pad) {
  auto isNegative = [](OpFoldResult size) { return getConstantIntValue(size).value_or(0) < 0; };
  return llvm::any_of(pad.getMixedLowPad(), isNegative) ||
         llvm::any_of(pad.getMixedHighPad(), isNegative);
}

} // namespace

bool dropsOtherAxes(const Outcome &outcome) {
  Operation *after = outcome.successor();
  if (!after || outcome.step == "FoldInsertPadIntoFill")
    return false;
  SmallVector<OpFoldResult> sizes = cast<OffsetSizeAndStrideOpInterface>(after).getMixedSizes();
  return keptAxes(outcome.op, sizes) != keptAxes(after, sizes);
}

bool padsNegatively(const Outcome &outcome) {
  if (outcome.step == "fold" && !isa<tensor::PadOp>(outcome.op))
    return false;
  return llvm::any_of(outcome.draft.slots(), [](const Draft::Slot &slot) {
    auto pad = dyn_cast<tensor::PadOp>(slot.original);
    return pad && hasNegativePadding(pad);
  });
}

bool insertsWithStride(const Outcome &outcome) {
  auto insert = cast<tensor::InsertSliceOp>(outcome.op);
  SmallVector<OpFoldResult> lows =
      insert.getSource().getDefiningOp<tensor::PadOp>().getMixedLowPad();
  return !llvm::equal(lows, insert.getMixedStrides(), [](OpFoldResult low, OpFoldResult stride) {
    return isZeroInteger(low) || isOneInteger(stride);
  });
}

bool writesOnlyPart(const Outcome &outcome) {
  auto generic = cast<linalg::GenericOp>(outcome.op);
  AffineMap map = generic.getIndexingMapsArray()[0];
  if (generic.hasPureBufferSemantics() || map.isPermutation())
    return false;
  // Exported models index a unit axis with 0.
  return !map.isProjectedPermutation(/*allowZeroInResults=*/false) &&
         llvm::any_of(llvm::enumerate(map.getResults()), [&](auto each) {
           if (isa<AffineDimExpr>(each.value()))
             return llvm::count(map.getResults(), each.value()) > 1;
           return llvm::any_of(generic->getOpOperands(), [&](OpOperand &operand) {
             return generic.getShape(&operand)[each.index()] != 1;
           });
         });
}

bool copyConverts(const Outcome &outcome) {
  return getElementTypeOrSelf(outcome.op->getOperand(0)) !=
         getElementTypeOrSelf(outcome.op->getOperand(1));
}

bool padsAtRunTime(const Outcome &outcome) {
  Value padding = cast<linalg::PackOp>(outcome.op).getPaddingValue();
  return padding && !constantOf(padding);
}

bool unpacksToOtherSize(const Outcome &outcome) {
  auto unpack = cast<linalg::UnPackOp>(outcome.op);
  RankedTensorType type = unpack.getDestType();
  auto isTiled = [&](int64_t axis) { return llvm::is_contained(unpack.getInnerDimsPos(), axis); };
  // An unpack may leave out the end of its last tile, so it need not undo a pack.
  if (!outcome.successor())
    return llvm::any_of(unpack.getInnerDimsPos(),
                        [&](int64_t axis) { return type.isDynamicDim(axis); });
  // A slice that follows can shorten only tiled axes.
  auto slices = llvm::filter_to_vector(outcome.lostOps(), llvm::IsaPred<tensor::ExtractSliceOp>);
  return outcome.isEnclosed() && llvm::any_of(slices, [&](Operation *slice) {
           auto sliced = cast<RankedTensorType>(slice->getResult(0).getType());
           return slice->getOperand(0) == unpack.getResult() &&
                  llvm::any_of(llvm::seq(type.getRank()), [&](int64_t axis) {
                    return !isTiled(axis) && (sliced.isDynamicDim(axis) ||
                                              sliced.getDimSize(axis) != type.getDimSize(axis));
                  });
         });
}

bool reinterpretsDynamicLayout(const Outcome &outcome) {
  auto [strides, offset] =
      cast<memref::ReinterpretCastOp>(outcome.op).getType().getStridesAndOffset();
  return outcome.forwarded() &&
         (ShapedType::isDynamic(offset) || ShapedType::isDynamicShape(strides));
}

bool bufferMayChange(const Outcome &outcome) {
  Operation *source = outcome.op->getOperand(0).getDefiningOp();
  if (isa<bufferization::ToBufferOp>(outcome.op))
    return source != outcome.op->getPrevNode();
  auto buffer = dyn_cast_if_present<bufferization::ToBufferOp>(source);
  return buffer && !buffer.getReadOnly() &&
         !llvm::all_of(buffer->getUsers(), llvm::IsaPred<memref::LoadOp, memref::DimOp>);
}

} // namespace tlsp::canonical
