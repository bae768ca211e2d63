#include "rewrites/canonical/Titles.h"

#include "mlir/IR/Matchers.h"
#include "rewrites/canonical/Steps.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/FormatVariadic.h"

namespace tlsp::canonical {
namespace {

using llvm::formatv;

/// For the steps whose point cannot be read off the ops that come and go. `{0}` is the op's name.
const char *knownTitle(StringRef step) {
  return llvm::StringSwitch<const char *>(step)
      .Cases({"RemoveStaticCondition", "AlwaysTrueOrFalseIf", "FoldConstantCase"},
             "Replace {0} with the branch that it always takes")
      .Cases({"RemoveEmptyElseBranch", "SimplifyDeadElse"}, "Remove the empty else branch of {0}")
      .Cases({"SingleBlockExecuteInliner", "MultiBlockExecuteInliner", "AllocaScopeInliner"},
             "Inline the body of {0}")
      .Cases({"ConditionPropagation", "CondBranchTruthPropagation", "WhileConditionTruth",
              "WhileCmpCond"},
             "Use the condition of {0} as a constant where it is known")
      .Cases({"RemoveDeadRegionBranchOpSuccessorInputs", "ForallOpIterArgsFolder"},
             "Drop the values that {0} carries needlessly")
      .Cases(
          {"ForallOpSingleOrZeroIterationDimsFolder", "ParallelOpSingleOrZeroIterationDimsFolder"},
          "Drop the dimensions of {0} that run at most once")
      .Cases({"InferStaticShapeOfOperands", "InferConcatOperandTypes", "InferConcatResultType",
              "InsertSliceOpSourceCastInserter"},
             "Give {0} the static sizes that its operands imply")
      .Case("MakeRegionBranchOpSuccessorInputsDead", "Bypass {0} for values that it only passes on")
      .Case("RemoveDuplicateSuccessorInputUses", "Use one of the equal values that {0} carries")
      .Case("SimplifyTrivialLoops", "Remove the {0}, which is empty or runs at most once")
      .Case("ForallOpReplaceConstantInductionVar",
            "Replace the indices of {0} that take one value with constants")
      .Case("ConvertTrivialIfToSelect", "Select the results of {0} that neither branch computes")
      .Case("ReplaceIfYieldWithConditionOrValue",
            "Bypass {0} for results that its condition decides")
      .Case("CombineIfs", "Merge with the {0} above, which tests the same condition")
      .Case("CombineNestedIfs", "Merge the nested {0} ops into one")
      .Case("MergeNestedParallelLoops", "Merge the nested {0} loops into one")
      .Case("WhileMoveIfDown", "Move the scf.if before the condition into the body of {0}")
      .Case("WhileOpAlignBeforeArgs", "Pass the values of {0} on in the order in which they come")
      .Case("SimplifyDeadAlloc", "Remove the {0} that is never read, with its stores")
      .Case("FoldWaw", "Skip the earlier write that {0} overwrites")
      .Case("SwapTransposeWithBroadcast", "Transpose before broadcasting, which moves less data")
      .Case("StepCompareFolder", "Fold the comparison of {0} to a constant")
      .Case("FoldTargetTensorCast", "Fold the tensor.cast that follows into {0}")
      .Case("DeduplicateAffineMinMaxExpressions", "Drop the repeated expressions of {0}")
      .Case("CanonicalizeAffineMinMaxOpExprAndTermOrder", "Sort the expressions of {0}")
      .Default(nullptr);
}

StringRef nameOf(Operation *op) { return op->getName().getStringRef(); }

std::string describeConstant(Attribute value) {
  if (auto splat = dyn_cast<SplatElementsAttr>(value))
    value = splat.getSplatValue<Attribute>();
  if (auto truth = dyn_cast<BoolAttr>(value))
    return truth.getValue() ? "the constant true" : "the constant false";
  SmallString<24> digits;
  if (auto integer = dyn_cast<IntegerAttr>(value))
    integer.getValue().toString(digits, 10, !integer.getType().isUnsignedInteger());
  else if (auto real = dyn_cast<FloatAttr>(value))
    real.getValue().toString(digits, /*FormatPrecision=*/6);
  return digits.empty() ? "a constant" : ("the constant " + digits).str();
}

/// The op stays, or gives way to one of its kind: names the operand that is no longer needed.
std::string titleOfUpdate(const Outcome &outcome, Operation *successor, const Names &names) {
  Operation *op = outcome.op;
  Value bypassed;
  bool foldsConstant = false;
  for (Value operand : op->getOperands()) {
    auto isIt = [&](Value made) { return outcome.draft.original(made) == operand; };
    if (!operand.getDefiningOp() || llvm::any_of(successor->getOperands(), isIt))
      continue;
    if (matchPattern(operand, m_Constant()))
      foldsConstant = true;
    else if (Value stand = outcome.draft.import(operand); !bypassed && stand.getDefiningOp())
      bypassed = operand;
  }
  if (bypassed && bypassed.getDefiningOp()->getName() == op->getName())
    return formatv("Merge with the {0} that defines {1}", nameOf(op), names.of(bypassed));
  if (bypassed)
    return formatv("Fold the {0} that defines {1} into {2}", nameOf(bypassed.getDefiningOp()),
                   names.of(bypassed), nameOf(op));
  if (foldsConstant)
    return formatv("Fold constant operands into {0}", nameOf(op));
  if (op->getName().getDialectNamespace() == "affine")
    return formatv("Simplify the index expressions of {0}", nameOf(op));
  if (successor->getAttr("in_bounds") != op->getAttr("in_bounds"))
    return formatv("Mark {0} as in bounds", nameOf(op));
  if (!llvm::equal(successor->getOperandTypes(), op->getOperandTypes()) &&
      successor->getNumOperands() == op->getNumOperands())
    return formatv("Give {0} the static sizes that are known", nameOf(op));
  if (successor->getNumOperands() < op->getNumOperands())
    return formatv("Drop the redundant operands of {0}", nameOf(op));
  return formatv("Simplify {0}", nameOf(op));
}

} // namespace

std::string titleOf(const Outcome &outcome, const Names &names) {
  Operation *op = outcome.op;
  if (const char *title = knownTitle(outcome.step))
    return formatv(/*Validate=*/false, title, nameOf(op));
  if (onlySwapsOperands(outcome.draft))
    return formatv("Move the constant operand of {0} to the right", nameOf(op));
  if (Value forwarded = outcome.forwarded();
      forwarded && !op->isAncestor(forwarded.getParentBlock()->getParentOp()))
    return formatv("Replace {0} with {1}", names.of(outcome.draft.slots().back().kept[0]),
                   names.of(forwarded));
  Value replacement = outcome.replacement();
  if (Attribute value; replacement && matchPattern(replacement, m_Constant(&value)))
    return formatv("Fold {0} to {1}", names.of(outcome.draft.slots().back().kept[0]),
                   describeConstant(value));

  Operation *successor = outcome.successor();
  Operation *last = replacement ? replacement.getDefiningOp() : nullptr;
  // A cast back to the old type is not what the step is about.
  if (last && isa<CastOpInterface>(last) && last->getOperand(0).getDefiningOp() == successor)
    last = nullptr;
  if (successor && (!last || last == successor))
    return titleOfUpdate(outcome, successor, names);
  SmallVector<Operation *> added = outcome.newOps();
  if (!last && !added.empty())
    last = added.back();
  if (last)
    return formatv("Rewrite {0} as {1}", nameOf(op), nameOf(last));
  if (op->getNumSuccessors() > 0)
    return formatv("Merge the block that {0} leads to into this one", nameOf(op));
  if (op->getNumResults() > 0)
    return formatv("Replace {0} with the values that it passes on", nameOf(op));
  return formatv("Remove {0}, which does nothing here", nameOf(op));
}

} // namespace tlsp::canonical
