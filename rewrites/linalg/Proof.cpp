#include "rewrites/linalg/Proof.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/Verifier.h"
#include "rewrites/common/Attributes.h"
#include "rewrites/linalg/Payload.h"
#include "llvm/Support/FormatVariadic.h"

namespace tlsp {
namespace {

using llvm::formatv;

/// The index at which each op touches one dimension of an operand.
struct IndexPair {
  const Operand *operand;
  AffineExpr before, after;
};

/// Compares an op with the candidate that was built for it.
class Comparison {
public:
  Comparison(const Structured &before, const Structured &after, const Candidate &candidate,
             const Names &names)
      : before(before), after(after), candidate(candidate), names(names),
        renamed(after.loopCount()) {}

  std::string whyDifferent() {
    if (const Operand *operand = indexedDifferently())
      return formatv("`{0}` cannot index {1} in this way", candidate.name,
                     names.of(operand->value));
    if (!haveSameLoops())
      return formatv("`{0}` does not have these loops", candidate.name);
    if (!candidate.keepsBody() && !computeSame(before.yielded(), after.yielded()))
      return difference.empty() ? formatv("`{0}` has another body", candidate.name) : difference;
    return whyOrderMatters();
  }

private:
  bool pairIndices(const Operand &old, const Operand &made) {
    for (auto [dim, index] : llvm::zip(otherDims(old.dropped, old.rank()), made.map.getResults())) {
      AffineExpr oldIndex = old.map.getResult(dim);
      // A bare loop claims to span its dimension. A constant 0 does so only in a unit dimension.
      if (isa<AffineDimExpr>(index) && !isa<AffineDimExpr>(oldIndex) && old.shape()[dim] != 1)
        return false;
      pairs.push_back({&old, before.withoutUnitLoops(oldIndex), after.withoutUnitLoops(index)});
    }
    return llvm::all_of(old.dropped, [&](int64_t dim) {
      return before.withoutUnitLoops(old.map.getResult(dim)) == 0;
    });
  }

  /// Finds the old loop for each new one, and then an operand on which the two ops disagree.
  const Operand *indexedDifferently() {
    if (!pairIndices(candidate.output, after.output))
      return &candidate.output;
    for (auto [old, made] : llvm::zip(candidate.inputs, after.inputs))
      if (!pairIndices(old, made))
        return &old;
    for (const IndexPair &pair : pairs)
      if (auto loop = dyn_cast<AffineDimExpr>(pair.after);
          loop && isa<AffineDimExpr>(pair.before) && !renamed[loop.getPosition()])
        renamed[loop.getPosition()] = pair.before;

    // A loop without a partner becomes a symbol, which no old index can equal.
    AffineExpr unknown = getAffineSymbolExpr(0, before.op->getContext());
    auto loops = llvm::map_to_vector(renamed, [&](AffineExpr old) { return old ? old : unknown; });
    for (const IndexPair &pair : pairs) {
      AffineExpr index = pair.after.replaceDims(loops);
      if (index != pair.before &&
          simplifyAffineExpr(index - pair.before, before.loopCount(), 1) != 0)
        return pair.operand;
    }
    return nullptr;
  }

  /// Whether the loops that repeat correspond one to one, with the same iterator types.
  bool haveSameLoops() {
    llvm::SmallBitVector seen = before.unitLoops;
    for (auto [loop, partner] : llvm::enumerate(renamed)) {
      if (after.unitLoops[loop])
        continue;
      if (!partner)
        return false;
      unsigned old = cast<AffineDimExpr>(partner).getPosition();
      if (seen[old] || before.reductions[old] != after.reductions[loop])
        return false;
      seen.set(old);
      order.push_back(old);
    }
    return seen.all();
  }

  std::string whyOrderMatters() const {
    if (llvm::is_sorted(order))
      return {};
    // Parallel loops promise that their order is free, but an update in place plainly breaks that.
    const Operand &output = before.output;
    for (const Operand &input : candidate.inputs)
      if (input.value == output.value && input.map != output.map &&
          isa<MemRefType>(output.value.getType()))
        return formatv("`{0}` would update {1} in place in another order", candidate.name,
                       names.of(output.value));
    auto reductions =
        llvm::filter_to_vector(order, [&](unsigned loop) { return before.reductions[loop]; });
    if (llvm::is_sorted(reductions) || (!candidate.keepsBody() && accumulatesExactly()))
      return {};
    return formatv("`{0}` would accumulate in another order, which can change the result",
                   candidate.name);
  }

  bool accumulatesExactly() const {
    Value sum = after.yielded();
    return sum.getType().isInteger() ||
           isa_and_nonnull<arith::MaximumFOp, arith::MinimumFOp>(sum.getDefiningOp());
  }

  /// Recurses on the new body, which is small whatever the old one holds.
  bool computeSame(Value old, Value made) {
    if (old.getType() != made.getType())
      return false;
    if (auto argument = dyn_cast<BlockArgument>(made))
      return made == after.output.element ? old == before.output.element
                                          : isInput(old, candidate.inputs[argument.getArgNumber()]);
    if (Attribute wanted, found; matchPattern(made, m_Constant(&wanted)))
      return matchPattern(old, m_Constant(&found)) && found == wanted;

    Operation *oldOp = before.producerOf(old), *madeOp = made.getDefiningOp();
    if (!oldOp)
      return false;
    SmallVector<Value, 3> operands = oldOp->getOperands();
    if (Value base = squaredBase(oldOp); base && isa<arith::MulFOp>(madeOp)) {
      operands = {base, base};
    } else if (oldOp->getName() != madeOp->getName()) {
      note(formatv("`{0}` would compute `{1}` in place of {2}", candidate.name,
                   madeOp->getName().getStringRef(), names.of(oldOp)));
      return false;
    }
    auto same = [&](Value a, Value b) { return computeSame(a, b); };
    bool commutes =
        madeOp->hasTrait<OpTrait::IsCommutative>() || isa<complex::AddOp, complex::MulOp>(madeOp);
    return (llvm::equal(operands, madeOp->getOperands(), same) ||
            (commutes && llvm::equal(llvm::reverse(operands), madeOp->getOperands(), same))) &&
           haveSameAttributes(oldOp, madeOp);
  }

  /// The output can serve as an input only where each element is written once.
  bool isInput(Value old, const Operand &input) const {
    return old == input.element &&
           (old != before.output.element || (before.reductions & ~before.unitLoops).none());
  }

  bool haveSameAttributes(Operation *oldOp, Operation *madeOp) {
    DictionaryAttr old = oldOp->getAttrDictionary(), made = madeOp->getAttrDictionary();
    for (NamedAttribute attribute : llvm::concat<const NamedAttribute>(old, made))
      if (old.get(attribute.getName()) != made.get(attribute.getName())) {
        note(formatv("`{0}` has no place for the `{1}` of {2}", candidate.name,
                     attribute.getName().strref(), names.of(oldOp)));
        return false;
      }
    return true;
  }

  void note(std::string reason) {
    if (difference.empty())
      difference = std::move(reason);
  }

  const Structured &before, &after;
  const Candidate &candidate;
  const Names &names;
  SmallVector<IndexPair, 12> pairs;
  /// The old loop for each new one.
  SmallVector<AffineExpr> renamed;
  /// The old loops that repeat, as the new op nests them.
  SmallVector<unsigned> order;
  std::string difference;
};

std::string whyNotBuildable(const Candidate &candidate, const Names &names) {
  Type element = candidate.output.element.getType();
  for (linalg::ElementwiseKind function : candidate.functions)
    if (!hasBody(function, element))
      return formatv("`{0}` is not defined on `{1}` elements", candidate.name, element);
  for (const Operand &operand :
       llvm::concat<const Operand>(candidate.inputs, ArrayRef(candidate.output))) {
    if (operand.shape().size() != operand.rank() ||
        (operand.isScalar() && isa<ShapedType>(operand.value.getType())))
      return formatv("`{0}` cannot take {1} as an element", candidate.name,
                     names.of(operand.value));
    if (!llvm::all_of(operand.dropped, [&](int64_t dim) { return operand.shape()[dim] == 1; }))
      return formatv("{0} is indexed with a constant where its size is not known to be 1",
                     names.of(operand.value));
    if (!collapsedType(operand))
      return formatv("the layout or encoding of {0} keeps its unit dimensions from being collapsed",
                     names.of(operand.value));
  }
  return {};
}

/// Builds the candidate in `scratch`, on arguments of its own, so that no live value gains a use.
Operation *buildAside(Block &scratch, Location location, const Candidate &candidate) {
  for (const Operand &input : candidate.inputs)
    scratch.addArgument(collapsedType(input), location);
  scratch.addArgument(collapsedType(candidate.output), location);
  OpBuilder builder(location.getContext());
  builder.setInsertionPointToEnd(&scratch);
  Operation *op = build(builder, location, candidate, scratch.getArguments());
  if (candidate.keepsBody()) {
    Block *body = builder.createBlock(&op->getRegion(0));
    body->addArgument(candidate.inputs.front().element.getType(), location);
    linalg::YieldOp::create(builder, location,
                            body->addArgument(candidate.output.element.getType(), location));
  }
  return op;
}

} // namespace

std::string whyIrreplaceable(const Structured &form, const Names &names) {
  if (auto generic = dyn_cast<linalg::GenericOp>(form.op); generic && generic.getLibraryCall())
    return "its `library_call` would be lost";
  for (Operation &op : form.body->without_terminator())
    if (!isMemoryEffectFree(&op))
      return formatv("{0} in the body may have an effect", names.of(&op));
  return {};
}

std::string whyNotProven(const Structured &form, const Candidate &candidate, const Names &names) {
  if (std::string reason = whyNotBuildable(candidate, names); !reason.empty())
    return reason;
  if (std::string reason = whyAttributeClashes(form.op, candidate.name); !reason.empty())
    return reason;

  std::string complaint;
  ScopedDiagnosticHandler listener(form.op->getContext(), [&](Diagnostic &diagnostic) {
    complaint = diagnostic.str();
    return success();
  });
  Block scratch;
  Operation *made = buildAside(scratch, form.op->getLoc(), candidate);
  std::optional<Structured> after;
  if (succeeded(verify(made)))
    after = Structured::read(made);
  if (!after)
    return formatv("`{0}` does not take these operands: {1}", candidate.name, complaint);
  return Comparison(form, *after, candidate, names).whyDifferent();
}

Verdict offerFirstProven(const Structured &form, ArrayRef<Candidate> candidates, StringRef verb,
                         const Names &names) {
  if (candidates.empty())
    return {};
  std::string refusal = whyIrreplaceable(form, names);
  if (!refusal.empty())
    return Verdict::refuse(refusal);
  for (const Candidate &candidate : candidates) {
    std::string reason = whyNotProven(form, candidate, names);
    if (reason.empty())
      return Verdict::apply(formatv("{0} to {1}", verb, candidate.name),
                            [candidate](Draft &draft) { replaceWith(draft, candidate); });
    if (refusal.empty())
      refusal = reason;
  }
  return Verdict::refuse(refusal);
}

} // namespace tlsp
