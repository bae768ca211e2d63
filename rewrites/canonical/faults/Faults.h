// The tests behind the table of guards, which says what each is for and on which ops it is asked.
#pragma once

#include "rewrites/canonical/Outcome.h"

namespace tlsp::canonical {

// General.cpp
bool doesNotFit(const Outcome &outcome);
bool foldsUnusualConstant(Operation *op);
bool expandsHugeOperand(Operation *op);
bool writesTooMuch(const Outcome &outcome);
bool makesImpossibleType(const Outcome &outcome);
bool dropsEncoding(const Outcome &outcome);
bool movesRead(const Outcome &outcome);
bool disturbsOpaqueOp(const Outcome &outcome);
bool dropsAttribute(const Outcome &outcome);
bool failsVerification(const Outcome &outcome);

// Scalars.cpp
bool mergedConstantWraps(const Outcome &outcome);
bool truncationFlagsWiden(const Outcome &outcome);
bool narrowsOnTheWay(const Outcome &outcome);
bool roundsTwice(const Outcome &outcome);
bool hasTrivialPredicate(Operation *op);
bool takesAngleOfZeros(const Outcome &outcome);
bool ordersDifference(const Outcome &outcome);
bool dividesMinimum(const Outcome &outcome);
bool isStrictComplexMath(const Outcome &outcome);

// Affine.cpp
bool changesIndexValues(const Outcome &outcome);
bool inventsOuterBound(const Outcome &outcome);

// Loops.cpp
bool miscountsTrips(const Outcome &outcome);
bool carriedShapeMayChange(const Outcome &outcome);
bool mispairsInsertions(const Outcome &outcome);
bool forwardsResultTwice(const Outcome &outcome);
bool innerConditionMayBePoison(const Outcome &outcome);

// Tensors.cpp
bool dropsOtherAxes(const Outcome &outcome);
bool padsNegatively(const Outcome &outcome);
bool insertsWithStride(const Outcome &outcome);
bool writesOnlyPart(const Outcome &outcome);
bool copyConverts(const Outcome &outcome);
bool padsAtRunTime(const Outcome &outcome);
bool unpacksToOtherSize(const Outcome &outcome);
bool reinterpretsDynamicLayout(const Outcome &outcome);
bool bufferMayChange(const Outcome &outcome);

// Vectors.cpp
bool isMasked(const Outcome &outcome);
bool shiftsUnknownBound(const Outcome &outcome);
bool ignoresEnclosingMask(const Outcome &outcome);
bool writesBackMasked(const Outcome &outcome);
bool masksNothingWithPassthru(Operation *op);
bool takesScalableForUnit(const Outcome &outcome);
bool takesScalableForFixed(const Outcome &outcome);
bool skipsOverlappingWrite(const Outcome &outcome);
bool skipsOverlappingInsert(const Outcome &outcome);
bool regroupsRepeats(const Outcome &outcome);
bool contractionDoesNotAdd(const Outcome &outcome);
bool reassociatesStrictSum(const Outcome &outcome);
bool reducesNoAxis(const Outcome &outcome);
bool gathersDynamicLanes(Operation *op);
bool extractsFromRankZeroShuffle(Operation *op);
bool sumsOneFloat(const Outcome &outcome);

// Tosa.cpp
bool mistreatsFloatZero(const Outcome &outcome);
bool dropsBroadcast(const Outcome &outcome);
bool multipliesNarrowConstants(Operation *op);
bool takesUnsigned(const Outcome &outcome);
bool castsBetweenBoolAndFloat(const Outcome &outcome);
bool takesIntegers(const Outcome &outcome);
bool clampHasEffect(const Outcome &outcome);
bool clampsAtBothZeros(const Outcome &outcome);
bool slicesToTheEnd(const Outcome &outcome);
bool takesFloats(const Outcome &outcome);
bool interpolatesFloats(const Outcome &outcome);
bool needsRank(Operation *op);

/// The value of a constant, or null.
Attribute constantOf(Value value);

} // namespace tlsp::canonical
