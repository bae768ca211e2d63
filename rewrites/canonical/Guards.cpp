#include "rewrites/canonical/Guards.h"

#include "rewrites/canonical/faults/Faults.h"
#include "llvm/ADT/StringExtras.h"

namespace tlsp::canonical {
namespace {

bool always(const Outcome &) { return true; }

// clang-format off
const Guard kGuards[] = {
  // The other guards rely on this one.
  {"misfit", "", "", doesNotFit,
   "MLIR's replacement has another type, or would not be right at this place"},

  {"merged-overflow-flags", "arith.addi arith.subi arith.muli", "", mergedConstantWraps,
   "the merged constant wraps around, so the `nsw` or `nuw` that MLIR keeps would be false"},
  {"truncation-flags", "arith.trunci", "", truncationFlagsWiden,
   "the `nsw` or `nuw` is a promise about `%x`, and MLIR would make it of another value"},
  {"index-round-trip", "arith.index_cast arith.index_castui",
   "IndexCastOfIndexCast IndexCastUIOfIndexCastUI", narrowsOnTheWay,
   "`%x` has lost the high bits, so the two casts do not cancel"},
  {"double-rounding", "arith.truncf", "TruncFSIToFPToSIToFP TruncFUIToFPToUIToFP", roundsTwice,
   "`%x` is already rounded, and rounding once can give another value than rounding twice"},
  {"trivial-comparison", "arith.cmpf", "CmpFIntToFPConst", hasTrivialPredicate,
   "MLIR has no integer form of the predicates `true` and `false`"},
  {"atan2-of-zeros", "math.atan2", "fold", takesAngleOfZeros,
   "MLIR folds the angle of two zeros to NaN, where it is 0 or pi"},
  {"ordered-difference", "index.cmp", "canonicalize", ordersDifference,
   "the subtraction may wrap around, so its sign does not tell which operand is larger"},
  {"ceildiv-of-minimum", "index.ceildivs", "fold", dividesMinimum,
   "MLIR negates `%x`, which is the smallest index and overflows"},
  {"complex-identity", "complex.add complex.sub complex.mul complex.div complex.exp complex.log",
   "fold", isStrictComplexMath,
   "without `fastmath<fast>` the identity fails for rounding, infinities or signed zeros"},
  {"quantization-round-trip", "quant.dcast", "fold", always,
   "`%x` is rounded and clamped, so the two casts do not cancel"},

  {"index-expression", "affine.*", "", changesIndexValues,
   "MLIR's simplified expression gives other values for some indices"},
  {"invented-bound", "affine.linearize_index", "CancelLinearizeOfDelinearizePortion", inventsOuterBound,
   "MLIR would take this op's outer bound for a promise about the index that `%x` comes from"},

  {"trip-count", "scf.for scf.forall scf.parallel",
   "SimplifyTrivialLoops ForallOpSingleOrZeroIterationDimsFolder ForallOpReplaceConstantInductionVar ParallelOpSingleOrZeroIterationDimsFolder",
   miscountsTrips,
   "the loop's range or step does not fit its type as a positive number, so MLIR miscounts the iterations"},
  {"carried-shape", "scf.for", "ForOpTensorCastFolder", carriedShapeMayChange,
   "the carried tensor may change its size from one iteration to the next"},
  {"insertion-order", "scf.forall",
   "ForallOpSingleOrZeroIterationDimsFolder FoldTensorCastOfOutputIntoForallOp", mispairsInsertions,
   "MLIR pairs the insertions with the outputs by position, and here they are not one each and in order"},
  {"forwarded-twice", "scf.while", "WhileMoveIfDown", forwardsResultTwice,
   "a result of the `scf.if` is passed on twice, and MLIR would update only the first copy"},
  {"guarded-condition", "scf.if", "CombineNestedIfs", innerConditionMayBePoison,
   "the inner condition may be poison where `%x` is false"},

  {"dropped-axes", "tensor.extract_slice tensor.insert_slice tensor.parallel_insert_slice", "",
   dropsOtherAxes,
   "with static sizes MLIR would drop another unit axis than the slice does now"},
  {"negative-padding", "tensor.pad tensor.insert_slice",
   "fold FoldConsecutiveConstantPadding FoldOrthogonalPaddings FoldInsertPadIntoFill", padsNegatively,
   "a negative padding cuts elements off, which MLIR overlooks"},
  {"strided-padding", "tensor.insert_slice", "FoldInsertPadIntoFill", insertsWithStride,
   "MLIR adds the padding to the offsets without multiplying it by the strides"},
  {"partial-copy", "linalg.generic", "EraseIdentityLinalgOp", writesOnlyPart,
   "the op writes only a part of its output, so its result is not its input"},
  {"converting-copy", "linalg.copy", "FoldFillWithCopy", copyConverts,
   "the copy converts the elements of `%x`, and MLIR would lose how"},
  {"runtime-padding", "linalg.pack", "fold", padsAtRunTime,
   "the padding value is known only at run time, so the result need not be uniform"},
  {"unpack-size", "linalg.unpack", "canonicalize", unpacksToOtherSize,
   "the result may be smaller than what MLIR would put in its place"},
  {"dynamic-strides", "memref.reinterpret_cast", "fold", reinterpretsDynamicLayout,
   "`%x` has the same type as the result, but may have other strides or another offset"},
  {"written-buffer", "memref.load bufferization.to_buffer",
   "fold LoadOfToBuffer ToBufferToTensorFolding", bufferMayChange,
   "the buffer may be written between its conversion and this op"},

  {"masked-accumulator", "vector.multi_reduction", "", isMasked,
   "for lanes that are masked off, MLIR would take `%x` where the accumulator belongs"},
  {"under-mask", "vector.*", "", ignoresEnclosingMask,
   "MLIR would rewrite the op as if the `vector.mask` around it were not there"},
  {"masked-write-back", "vector.transfer_write", "fold", writesBackMasked,
   "a mask keeps some lanes from being copied, so the result is not the tensor that was read"},
  {"empty-mask", "vector.mask", "fold", masksNothingWithPassthru,
   "MLIR crashes on an all-true `vector.mask` that has a pass-through value and no op"},
  {"mask-offset", "vector.extract_strided_slice", "StridedSliceCreateMaskFolder", shiftsUnknownBound,
   "subtracting the offset from a very negative bound of `%x` would wrap around and set every lane"},
  {"scalable-unit", "vector.*", "", takesScalableForUnit,
   "an axis of size `[1]` has `vscale` lanes, and MLIR takes it for one"},
  {"scalable-size", "vector.*", "", takesScalableForFixed,
   "MLIR counts the lanes of a scalable vector as if `vscale` were 1"},
  {"overlapping-write", "vector.transfer_read", "fold", skipsOverlappingWrite,
   "a later write is transposed or scalable, and may overlap what is read"},
  {"overlapping-insert", "vector.extract_strided_slice", "fold", skipsOverlappingInsert,
   "the slice overlaps an insertion that MLIR would skip"},
  {"regrouped-broadcast", "vector.shape_cast", "ShapeCastBroadcastFolder", regroupsRepeats,
   "reshaping `%x` regroups its repeats, so the result is no broadcast of the same source"},
  {"contraction-kind", "arith.addi arith.addf", "CanonicalizeContractAdd", contractionDoesNotAdd,
   "the contraction does not combine by adding, so its accumulator cannot take the addend"},
  {"reassociated-sum", "arith.addf", "CanonicalizeContractAdd", reassociatesStrictSum,
   "adding in another order rounds differently, and there is no `fastmath<reassoc>`"},
  {"no-reduced-axis", "vector.multi_reduction", "", reducesNoAxis,
   "with no axis to reduce, MLIR's steps disagree on whether the accumulator counts"},
  {"dynamic-lanes", "vector.from_elements", "FromElementsToShapeCast", gathersDynamicLanes,
   "MLIR takes lanes at positions known only at run time for neighbours"},
  {"shuffled-scalars", "vector.extract", "fold", extractsFromRankZeroShuffle,
   "MLIR crashes on a lane of `%x`, a shuffle of vectors of rank 0"},
  {"sum-of-one", "vector.reduction tosa.reduce_sum", "fold ElideSingleElementReduction", sumsOneFloat,
   "a sum starts from +0.0, so the sum of just -0.0 is not that element"},

  {"extreme-of-one", "tosa.reduce_max tosa.reduce_min tosa.max_pool2d", "fold MaxPool2dIsNoOp", takesFloats,
   "as MLIR lowers it, the reduction starts from a finite number, which replaces an infinity in `%x`"},
  {"interpolated-infinity", "tosa.resize", "fold", interpolatesFloats,
   "as MLIR lowers it, interpolating adds zero times a neighbour, which turns an infinity in `%x` into NaN"},
  {"float-zero", "tosa.add tosa.sub tosa.mul", "fold", mistreatsFloatZero,
   "with this zero the result still depends on the other operand's sign, infinities or NaN"},
  {"implicit-broadcast", "tosa.add tosa.sub tosa.mul", "fold", dropsBroadcast,
   "the operand that would be left has a dynamic size, and may be broadcast at run time"},
  {"widening-product", "tosa.mul", "fold", multipliesNarrowConstants,
   "MLIR multiplies the constants in their own type, not in the wider one of the result"},
  {"unsigned-comparison", "tosa.greater tosa.greater_equal", "fold", takesUnsigned,
   "MLIR compares unsigned constants as signed"},
  {"boolean-cast", "tosa.cast", "fold", castsBetweenBoolAndFloat,
   "MLIR takes `true` for -1 when it converts to or from floats"},
  {"saturating-negation", "tosa.negate", "fold", takesIntegers,
   "negating the smallest integer saturates, so two negations do not cancel"},
  {"effective-clamp", "tosa.clamp", "ClampIsNoOp", clampHasEffect,
   "the clamp still replaces NaN, or values beyond a bound that MLIR misreads"},
  {"clamp-zeros", "tosa.clamp", "ClampClampOptimization", clampsAtBothZeros,
   "one clamp is bounded by +0.0 and the other by -0.0, and MLIR may keep the wrong one"},
  {"open-slice", "tosa.slice", "ConcatSliceOptimization PadSliceOptimization", slicesToTheEnd,
   "a size of -1 means the rest of the axis, and MLIR computes with it as a number"},
  {"finite-pool-padding", "tosa.max_pool2d", "FoldPadToTensorOp", takesFloats,
   "the padding of `%x` is finite, so it wins over -inf where the pool's own would not"},
  {"unranked-tensor", "tosa.*", "fold ClampIsNoOp SliceDynamicSizeCanonicalization", needsRank,
   "MLIR crashes on an unranked tensor here"},

  {"unusual-constant",
   "arith.addui_extended affine.delinearize_index affine.linearize_index tensor.from_elements tosa.slice vector.insert vector.insert_strided_slice",
   "fold InsertStridedSliceConstantFolder", foldsUnusualConstant,
   "MLIR misreads or crashes on a constant that is poison, sparse or a resource here"},
  {"huge-operand", "", "fold InsertChainFullyInitialized InsertStridedSliceConstantFolder",
   expandsHugeOperand, "an operand has too many elements to fold"},
  {"huge-result", "", "", writesTooMuch,
   "the result would be too large to write out, or a copy of a resource"},
  {"impossible-type", "", "", makesImpossibleType,
   "MLIR would make a constant of dynamic shape, or a type with a negative size"},
  {"lost-encoding", "", "", dropsEncoding, "MLIR would drop the encoding of a tensor"},
  {"moved-read", "", "", movesRead,
   "`%x` was computed from memory, which may have changed by the time of this op"},
  {"unknown-op", "", "", disturbsOpaqueOp,
   "an op that is not understood would be copied or dropped"},
  {"lost-attribute", "", "", dropsAttribute, "an op would go, and with it an attribute that it carries"},
  {"invalid-result", "", "", failsVerification, "MLIR's result would not be valid here"},
};
// clang-format on

bool isListed(StringRef list, StringRef name) {
  return list.empty() || llvm::any_of(llvm::split(list, ' '), [&](StringRef entry) {
           return entry.consume_back("*") ? name.starts_with(entry) : name == entry;
         });
}

} // namespace

ArrayRef<Guard> allGuards() { return kGuards; }

std::vector<const Guard *> guardsOf(StringRef op, StringRef step) {
  std::vector<const Guard *> guards;
  for (const Guard &guard : kGuards)
    if (isListed(guard.ops, op) && isListed(guard.steps, step))
      guards.push_back(&guard);
  return guards;
}

} // namespace tlsp::canonical
