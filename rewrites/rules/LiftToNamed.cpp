// Finds a generic or category op that has a name of its own.

#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "rewrites/linalg/Layouts.h"
#include "rewrites/linalg/Proof.h"
#include "llvm/Support/FormatVariadic.h"

namespace tlsp {
namespace {

using Kind = linalg::ElementwiseKind;
using llvm::formatv;

Verdict offer(const Structured &form, ArrayRef<Candidate> candidates, const Names &names) {
  return offerFirstProven(form, candidates, "Lift", names);
}

NamedAttribute listAttribute(const Structured &form, StringRef name, ArrayRef<int64_t> values) {
  return {name, DenseI64ArrayAttr::get(form.op->getContext(), values)};
}

/// Whether each element of `input` goes to the same place in the output.
bool isAligned(const Structured &form, const Operand &input) {
  return !input.isScalar() &&
         succeeded(verifyCompatibleShape(input.shape(), form.output.shape())) &&
         llvm::equal(input.map.getResults(), form.output.map.getResults(),
                     [&](AffineExpr a, AffineExpr b) {
                       return form.withoutUnitLoops(a) == form.withoutUnitLoops(b);
                     });
}

Verdict liftCopy(const Structured &form, const Converted &copied, const Names &names) {
  const Operand &input = copied.operand;
  if (isAligned(form, input))
    return offer(form, Candidate{"linalg.copy", {input}, form.output, castAttribute(copied)},
                 names);
  if (copied.conversion)
    return {};
  if (input.isScalar())
    return offer(form, Candidate{"linalg.fill", {input}, form.output}, names);

  auto landing = landingOf(form, input);
  if (!landing)
    return {};
  Candidate candidate{"linalg.copy", {landing->input}, form.output};
  SmallVector<int64_t> added = otherDims(landing->dims, form.output.rank());
  bool isSorted = llvm::is_sorted(landing->dims);
  if (!added.empty() && !isSorted)
    return Verdict::refuse(formatv("{0} is both transposed and broadcast, which takes two ops",
                                   names.of(input.value)));
  if (!added.empty()) {
    candidate.name = "linalg.broadcast";
    candidate.attributes = {listAttribute(form, "dimensions", added)};
  } else if (!isSorted) {
    candidate.name = "linalg.transpose";
    candidate.attributes = {
        listAttribute(form, "permutation", invertPermutationVector(landing->dims))};
  }
  return offer(form, candidate, names);
}

Verdict liftElementwise(const Structured &form, const Elementwise &function, const Names &names) {
  if (function.kind == Kind::max_unsigned || function.kind == Kind::min_unsigned)
    return {};
  StringRef kind = linalg::stringifyElementwiseKind(function.kind);
  kind.consume_back("_signed");
  Candidate candidate{("linalg." + kind).str(), function.inputs, form.output, {}, {function.kind}};
  for (const Operand &input : function.inputs)
    if (!isAligned(form, input))
      return Verdict::refuse(formatv("`{0}` needs {1} to be indexed as the output is",
                                     candidate.name, names.of(input.value)));
  return offer(form, candidate, names);
}

std::optional<Candidate> reduceCandidate(const Structured &form) {
  if (form.inputs.size() != 1 || form.output.element.use_empty() ||
      !form.inputs[0].map.isProjectedPermutation(/*allowZeroInResults=*/true))
    return std::nullopt;
  // The loops may be numbered anew, which `linalg.index` would notice.
  if (form.op->walk([](linalg::IndexOp) { return WalkResult::interrupt(); }).wasInterrupted())
    return std::nullopt;
  const Operand &input = form.inputs[0];
  SmallVector<int64_t, 4> reduced;
  for (auto [dim, index] : llvm::enumerate(input.map.getResults()))
    if (auto loop = dyn_cast<AffineDimExpr>(index); loop && form.reductions[loop.getPosition()])
      reduced.push_back(dim);
  // Exported models keep each reduced dimension, with a size of 1.
  Operand output = form.output;
  if (output.rank() == input.rank())
    output.dropped = reduced;
  if (reduced.empty() || output.rank() - output.dropped.size() + reduced.size() != input.rank())
    return std::nullopt;
  return Candidate{"linalg.reduce", {input}, output, {listAttribute(form, "dimensions", reduced)}};
}

bool concerns(Operation *op) {
  return isa<linalg::GenericOp, linalg::ElementwiseOp, linalg::ContractOp>(op);
}

Verdict match(Operation *op, const Names &names) {
  auto form = Structured::read(op);
  if (!form)
    return {};
  if (form->reductions.any()) {
    SmallVector<Candidate, 1> candidates;
    if (auto sum = accumulationIn(*form))
      candidates = accumulatingCandidates(*form, *sum);
    if (auto reduce = reduceCandidate(*form))
      candidates.push_back(*reduce);
    return offer(*form, candidates, names);
  }
  if (auto copied = copyIn(*form))
    return liftCopy(*form, *copied, names);
  if (auto function = elementwiseIn(*form))
    return liftElementwise(*form, *function, names);
  return {};
}

} // namespace

const Rule liftToNamed{.id = "lift-to-named",
                       .summary = "Replace a generic or category linalg op with its named op",
                       .severity = Severity::Information,
                       .byDefault = false,
                       .local = true,
                       .concerns = concerns,
                       .match = match};

} // namespace tlsp
