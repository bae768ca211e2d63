// Spells out a named or category op as a `linalg.generic`.

#include "rewrites/common/Attributes.h"
#include "rewrites/linalg/Candidate.h"

namespace tlsp {
namespace {

/// The maps, iterators and body are the op's own, so there is nothing to prove.
void lower(Draft &draft) {
  PatternRewriter &rewriter = draft.rewriter();
  auto old = cast<linalg::LinalgOp>(draft.op());
  auto generic = linalg::GenericOp::create(rewriter, old.getLoc(), old->getResultTypes(),
                                           old.getDpsInputs(), old.getDpsInits(),
                                           old.getIndexingMapsArray(), old.getIteratorTypesArray());
  rewriter.inlineRegionBefore(old->getRegion(0), generic.getRegion(), generic.getRegion().end());
  passAttributes(old, generic);
  rewriter.replaceOp(old, generic);
}

bool concerns(Operation *op) {
  return op->getNumRegions() == 1 && !isa<linalg::GenericOp>(op) && isa<linalg::LinalgOp>(op);
}

Verdict match(Operation *op, const Names &) {
  // A `doc` that a lift carried over means the same again.
  StringRef harmless = op->getAttrOfType<StringAttr>("doc") ? "doc" : "";
  if (std::string reason = whyAttributeClashes(op, "linalg.generic", harmless); !reason.empty())
    return Verdict::refuse(reason);
  return Verdict::apply("Lower to linalg.generic", lower);
}

} // namespace

const Rule lowerToGeneric{.id = "lower-to-generic",
                          .summary = "Spell out a named or category linalg op as linalg.generic",
                          .severity = Severity::ActionOnly,
                          .byDefault = false,
                          .local = true,
                          .concerns = concerns,
                          .match = match};

} // namespace tlsp
