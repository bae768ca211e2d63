// Finds a generic or named op that `linalg.elementwise` or `linalg.contract` can express.

#include "rewrites/linalg/Payload.h"
#include "rewrites/linalg/Proof.h"
#include "llvm/Support/FormatVariadic.h"

namespace tlsp {
namespace {

Verdict offer(const Structured &form, Candidate candidate, ArrayRef<AffineMap> maps,
              const Names &names) {
  candidate.attributes.emplace_back("indexing_maps",
                                    Builder(form.op->getContext()).getAffineMapArrayAttr(maps));
  return offerFirstProven(form, candidate, "Convert", names);
}

Verdict refuseIndexing(const Operand &operand, const Names &names) {
  return Verdict::refuse(llvm::formatv(
      "a category op can only permute and repeat the dimensions of {0}", names.of(operand.value)));
}

Verdict convertElementwise(const Structured &form, const Elementwise &function,
                           const Names &names) {
  MLIRContext *context = form.op->getContext();
  if (!form.output.map.isProjectedPermutation(/*allowZeroInResults=*/true))
    return refuseIndexing(form.output, names);
  AffineMap outputMap = form.output.map.isPermutation()
                            ? form.output.map
                            : AffineMap::getMultiDimIdentityMap(form.output.rank(), context);
  Candidate candidate{"linalg.elementwise",
                      {},
                      form.output,
                      {{"kind", linalg::ElementwiseKindAttr::get(context, function.kind)}},
                      {function.kind}};
  SmallVector<AffineMap> maps;
  for (const Operand &input : function.inputs) {
    auto landing = landingOf(form, input);
    if (!landing)
      return refuseIndexing(input, names);
    candidate.inputs.push_back(landing->input);
    maps.push_back(outputMap.getSubMap(llvm::to_vector_of<unsigned>(landing->dims)));
  }
  maps.push_back(outputMap);
  return offer(form, candidate, maps, names);
}

/// The map of `operand` without constants. A 0 becomes the unit loop that the output has in that
/// place; if there is none, its dimension is dropped.
AffineMap replaceZeros(const Structured &form, Operand &operand) {
  SmallVector<AffineExpr> indices;
  for (auto [dim, index] : llvm::enumerate(operand.map.getResults())) {
    auto loop = dyn_cast<AffineDimExpr>(index);
    if (!loop && dim < form.output.rank()) {
      loop = dyn_cast<AffineDimExpr>(form.output.map.getResult(dim));
      if (loop &&
          (!form.unitLoops[loop.getPosition()] || operand.map.isFunctionOfDim(loop.getPosition())))
        loop = nullptr;
    }
    if (loop)
      indices.push_back(loop);
    else
      operand.dropped.push_back(dim);
  }
  return AffineMap::get(form.loopCount(), 0, indices, form.op->getContext());
}

Verdict convertContraction(const Structured &form, const Accumulation &sum, const Names &names) {
  if (sum.factors.size() != 2 || !sum.zeroPoints.empty())
    return {};
  Candidate candidate{"linalg.contract",
                      {sum.factors[0].operand, sum.factors[1].operand},
                      form.output,
                      castAttribute(sum.factors),
                      {sum.combiner}};
  SmallVector<AffineMap> maps;
  for (Operand *operand : {&candidate.inputs[0], &candidate.inputs[1], &candidate.output}) {
    // A convolution is no near miss.
    if (!operand->map.isProjectedPermutation(/*allowZeroInResults=*/true))
      return {};
    maps.push_back(replaceZeros(form, *operand));
  }
  return offer(form, candidate, maps, names);
}

bool concerns(Operation *op) {
  return op->getNumRegions() == 1 && !isa<linalg::ElementwiseOp, linalg::ContractOp>(op);
}

Verdict match(Operation *op, const Names &names) {
  auto form = Structured::read(op);
  if (!form)
    return {};
  if (form->reductions.any()) {
    auto sum = accumulationIn(*form);
    return sum ? convertContraction(*form, *sum, names) : Verdict();
  }
  auto function = elementwiseIn(*form);
  return function ? convertElementwise(*form, *function, names) : Verdict();
}

} // namespace

const Rule convertToCategory{
    .id = "convert-to-category",
    .summary = "Replace a generic or named linalg op with linalg.elementwise or linalg.contract",
    .severity = Severity::ActionOnly,
    .byDefault = false,
    .local = true,
    .concerns = concerns,
    .match = match};

} // namespace tlsp
