// Faults of the vector dialect.

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/ShapedOpInterfaces.h"
#include "rewrites/canonical/faults/Faults.h"

namespace tlsp::canonical {
namespace {

/// Whether `test` holds for the size of a scalable axis of the op or of a vector op that feeds it.
bool hasScalableAxis(const Outcome &outcome, function_ref<bool(int64_t)> test) {
  auto hasOne = [&](Type type) {
    auto vector = dyn_cast<VectorType>(type);
    return vector && llvm::any_of(llvm::seq(vector.getRank()), [&](int64_t axis) {
             return vector.getScalableDims()[axis] && test(vector.getDimSize(axis));
           });
  };
  auto involvesOne = [&](Operation *op) {
    return op->getDialect() == outcome.op->getDialect() &&
           (llvm::any_of(op->getOperandTypes(), hasOne) ||
            llvm::any_of(op->getResultTypes(), hasOne));
  };
  return involvesOne(outcome.op) ||
         llvm::any_of(outcome.draft.slots(),
                      [&](const Draft::Slot &slot) { return involvesOne(slot.original); });
}

/// Whether the result is the same in every lane, or the op changed nothing: then sizes do not
/// matter.
bool isSizeIndependent(const Outcome &outcome) {
  Operation *op = outcome.op;
  Value result = outcome.replacement();
  if (!result || isa<vector::ReductionOp, vector::MultiDimReductionOp>(op))
    return false;
  auto spreadsScalar = [](Value value) {
    auto broadcast = value.getDefiningOp<vector::BroadcastOp>();
    return broadcast && !isa<VectorType>(broadcast.getSourceType());
  };
  auto isUniform = [&](Value value) { return constantOf(value) || spreadsScalar(value); };
  return llvm::is_contained(op->getOperands(), outcome.forwarded()) ||
         (isUniform(result) && llvm::all_of(op->getOperands(), isUniform));
}

int64_t numberAt(ArrayAttr numbers, size_t index) {
  return cast<IntegerAttr>(numbers[index]).getInt();
}

/// The lanes of a broadcast to `result`, outermost first, as runs of axes that repeat or that do
/// not.
SmallVector<std::pair<bool, int64_t>> runsOf(VectorType source, VectorType result) {
  SmallVector<std::pair<bool, int64_t>> runs;
  int64_t added = result.getRank() - source.getRank();
  for (auto [axis, size] : llvm::enumerate(result.getShape())) {
    bool repeats = int64_t(axis) < added || source.getDimSize(axis - added) != size;
    if (size == 1)
      continue;
    if (runs.empty() || runs.back().first != repeats)
      runs.emplace_back(repeats, 1);
    runs.back().second *= size;
  }
  return runs;
}

} // namespace

bool isMasked(const Outcome &outcome) { return isa<vector::MaskOp>(outcome.op->getParentOp()); }

bool shiftsUnknownBound(const Outcome &outcome) {
  auto slice = cast<vector::ExtractStridedSliceOp>(outcome.op);
  OperandRange bounds = slice.getSource().getDefiningOp()->getOperands();
  return llvm::any_of(llvm::seq(slice.getOffsets().size()), [&](size_t axis) {
    int64_t least = getConstantIntValue(bounds[axis]).value_or(INT64_MIN), shifted = 0;
    bool isSize = bounds[axis].getDefiningOp<ShapedDimOpInterface>();
    return !isSize && llvm::SubOverflow(least, numberAt(slice.getOffsets(), axis), shifted);
  });
}

bool ignoresEnclosingMask(const Outcome &outcome) {
  if (!isMasked(outcome))
    return false;
  if (auto reduction = dyn_cast<vector::ReductionOp>(outcome.op))
    return !reduction.getAcc();
  // A fold in place only looks through a cast or proves the access to be in bounds.
  return outcome.step != "fold" || !outcome.draft.op();
}

bool writesBackMasked(const Outcome &outcome) {
  auto write = cast<vector::TransferWriteOp>(outcome.op);
  auto read = write.getVector().getDefiningOp<vector::TransferReadOp>();
  return !outcome.draft.op() && (write.getMask() || (read && read.getMask()));
}

bool masksNothingWithPassthru(Operation *op) {
  auto mask = cast<vector::MaskOp>(op);
  return mask.isEmpty() && mask.hasPassthru() &&
         isa_and_nonnull<arith::ConstantOp, vector::ConstantMaskOp>(mask.getMask().getDefiningOp());
}

bool takesScalableForUnit(const Outcome &outcome) {
  return hasScalableAxis(outcome, [](int64_t size) { return size == 1; }) &&
         !isSizeIndependent(outcome);
}

bool takesScalableForFixed(const Outcome &outcome) {
  Operation *op = outcome.op;
  if (!hasScalableAxis(outcome, [](int64_t) { return true; }) || isSizeIndependent(outcome))
    return false;
  if (auto transfer = dyn_cast<VectorTransferOpInterface>(op)) {
    auto after = dyn_cast_if_present<VectorTransferOpInterface>(outcome.draft.op());
    return after && llvm::any_of(llvm::seq(transfer.getTransferRank()), [&](unsigned axis) {
             return transfer.getVectorType().getScalableDims()[axis] &&
                    after.isDimInBounds(axis) != transfer.isDimInBounds(axis);
           });
  }
  if (!isa<vector::ExtractOp, vector::ExtractStridedSliceOp, vector::BroadcastOp>(op))
    return isa<vector::StepOp>(op) || outcome.step == "ShapeCastBroadcastFolder";
  Operation *source = op->getOperand(0).getDefiningOp();
  auto extract = dyn_cast<vector::ExtractOp>(op);
  return isa_and_nonnull<vector::ShapeCastOp, vector::InsertStridedSliceOp>(source) ||
         (extract && extract.hasDynamicPosition() && isa_and_nonnull<vector::CreateMaskOp>(source));
}

/// MLIR tells writes apart by the sizes of the vector, in the order of the tensor's axes.
bool skipsOverlappingWrite(const Outcome &outcome) {
  auto read = cast<vector::TransferReadOp>(outcome.op);
  auto write = read.getBase().getDefiningOp<vector::TransferWriteOp>();
  if (outcome.draft.op() || !write || vector::checkSameValueRAW(write, read))
    return false;
  return llvm::any_of(outcome.draft.slots(), [](const Draft::Slot &slot) {
    auto transfer = dyn_cast<VectorTransferOpInterface>(slot.original);
    return transfer && (transfer.getVectorType().isScalable() ||
                        !transfer.getPermutationMap().isMinorIdentity());
  });
}

/// MLIR looks only at where the slice starts.
bool skipsOverlappingInsert(const Outcome &outcome) {
  auto slice = cast<vector::ExtractStridedSliceOp>(outcome.op);
  auto insert = slice.getSource().getDefiningOp<vector::InsertStridedSliceOp>();
  for (; insert && outcome.draft.op();
       insert = insert.getDest().getDefiningOp<vector::InsertStridedSliceOp>()) {
    bool isApart = false, isInside = true;
    for (size_t axis = 0; axis < slice.getOffsets().size(); ++axis) {
      int64_t begin = numberAt(slice.getOffsets(), axis) - numberAt(insert.getOffsets(), axis);
      int64_t end = begin + numberAt(slice.getSizes(), axis);
      int64_t size = insert.getSourceVectorType().getDimSize(axis);
      isApart |= end <= 0 || begin >= size;
      isInside &= begin >= 0 && end <= size;
    }
    if (!isApart)
      return !isInside;
  }
  return false;
}

bool regroupsRepeats(const Outcome &outcome) {
  auto reshape = cast<vector::ShapeCastOp>(outcome.op);
  auto broadcast = reshape.getSource().getDefiningOp<vector::BroadcastOp>();
  auto source = dyn_cast<VectorType>(broadcast.getSourceType());
  return source && outcome.replacement().getDefiningOp<vector::BroadcastOp>() &&
         runsOf(source, broadcast.getType()) != runsOf(source, reshape.getType());
}

bool contractionDoesNotAdd(const Outcome &outcome) {
  return outcome.replacement().getDefiningOp<vector::ContractionOp>().getKind() !=
         vector::CombiningKind::ADD;
}

bool reassociatesStrictSum(const Outcome &outcome) {
  return !bitEnumContainsAll(cast<arith::AddFOp>(outcome.op).getFastmath(),
                             arith::FastMathFlags::reassoc);
}

bool reducesNoAxis(const Outcome &outcome) {
  auto reduction = cast<vector::MultiDimReductionOp>(outcome.op);
  return reduction.getReductionDims().empty() && reduction.getSourceVectorType().getRank() == 1;
}

bool gathersDynamicLanes(Operation *op) {
  auto extractOf = [](Value lane) { return lane.getDefiningOp<vector::ExtractOp>(); };
  return op->getNumOperands() > 1 && llvm::all_of(op->getOperands(), extractOf) &&
         extractOf(op->getOperand(0)).hasDynamicPosition();
}

bool extractsFromRankZeroShuffle(Operation *op) {
  auto shuffle = op->getOperand(0).getDefiningOp<vector::ShuffleOp>();
  return shuffle && shuffle.getV1VectorType().getRank() == 0;
}

bool sumsOneFloat(const Outcome &outcome) {
  if (!isa<FloatType>(getElementTypeOrSelf(outcome.op->getOperand(0))))
    return false;
  auto reduction = dyn_cast<vector::ReductionOp>(outcome.op);
  return !reduction || (reduction.getKind() == vector::CombiningKind::ADD && !reduction.getAcc() &&
                        !bitEnumContainsAll(reduction.getFastmath(), arith::FastMathFlags::nsz));
}

} // namespace tlsp::canonical
