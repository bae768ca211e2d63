// Finds a broadcast of a broadcast, and makes it read the first source.

#include "analysis/ir/Placeholders.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "rewrites/common/Attributes.h"
#include "rewrites/common/StableHlo.h"
#include "rewrites/linalg/Structured.h"
#include "llvm/Support/FormatVariadic.h"

namespace tlsp {
namespace {

using llvm::formatv;

/// Every op of a chain is matched, so an unbounded walk would be quadratic. `fix` repeats.
constexpr size_t kMaxLinks = 64;

/// Where the dimensions of the first operand land, if `op` is a broadcast of values. Those of
/// `vector.broadcast` follow from its types, so its list is empty.
std::optional<SmallVector<int64_t>> landingDims(Operation *op) {
  if (isa<vector::BroadcastOp>(op))
    return SmallVector<int64_t>();
  if (auto broadcast = dyn_cast<linalg::BroadcastOp>(op)) {
    auto dims = otherDims(broadcast.getDimensions(), broadcast.getInit().getType().getRank());
    if (op->getNumResults() != 1 || !onlyYieldsInput(op) ||
        std::ssize(dims) != broadcast.getInput().getType().getRank())
      return std::nullopt;
    return dims;
  }
  auto broadcast = BroadcastInDim::read(op);
  return broadcast ? std::optional(broadcast->dims) : std::nullopt;
}

std::string whyNotSkipped(Operation *inner, Operation *outer, const Names &names) {
  Value source = inner->getOperand(0);
  for (Operation *up = outer; up->getParentRegion() != inner->getParentRegion();) {
    up = up->getParentOp();
    if (!up || isOpaque(up))
      return formatv("{0} may not be usable inside {1}", names.of(source),
                     up ? names.of(up) : "this region");
  }
  if (auto vector = dyn_cast<vector::BroadcastOp>(outer);
      vector && vector::isBroadcastableTo(source.getType(), vector.getResultVectorType()) !=
                    vector::BroadcastableToResult::Success)
    return formatv("{0} cannot be broadcast to the result's type in one step", names.of(source));
  return whyAttributeIsLost(inner, names, BroadcastInDim::kDims);
}

void readFrom(Draft &draft, Value liveSource, ArrayRef<int64_t> dims) {
  PatternRewriter &rewriter = draft.rewriter();
  Operation *op = draft.op();
  Value source = draft.import(liveSource);
  if (auto old = BroadcastInDim::read(draft.target())) {
    Operation *merged = old->makeBroadcast(rewriter, source, old->resultType, dims);
    old->passAttributesTo(merged);
    return rewriter.replaceOp(op, merged);
  }
  rewriter.modifyOpInPlace(op, [&] {
    op->setOperand(0, source);
    if (auto broadcast = dyn_cast<linalg::BroadcastOp>(op))
      broadcast.setDimensions(otherDims(dims, broadcast.getInit().getType().getRank()));
  });
}

Verdict refuseBuffers(linalg::BroadcastOp outer, const Names &names) {
  for (Operation *user : outer.getInput().getUsers())
    if (auto inner = dyn_cast<linalg::BroadcastOp>(user);
        inner && inner.getInit() == outer.getInput())
      return Verdict::refuse(formatv("{0} is a buffer, which may change between the broadcasts",
                                     names.of(inner.getInput())));
  return {};
}

Verdict match(Operation *op, const Names &names) {
  if (auto broadcast = dyn_cast<linalg::BroadcastOp>(op); broadcast && op->getNumResults() == 0)
    return refuseBuffers(broadcast, names);
  auto dims = landingDims(op);
  if (!dims)
    return {};

  SmallVector<Operation *, 4> chain{op};
  while (chain.size() < kMaxLinks) {
    Operation *inner = chain.back()->getOperand(0).getDefiningOp();
    auto innerDims = inner && inner->getName() == op->getName() ? landingDims(inner) : std::nullopt;
    if (!innerDims)
      break;
    // A graph region allows a cycle, which has no first source.
    if (llvm::is_contained(chain, inner))
      return {};
    if (std::string reason = whyNotSkipped(inner, op, names); !reason.empty()) {
      if (chain.size() == 1)
        return Verdict::refuse(reason);
      break;
    }
    dims = llvm::map_to_vector(*innerDims, [&](int64_t dim) { return (*dims)[dim]; });
    chain.push_back(inner);
  }
  if (chain.size() == 1)
    return {};
  Value source = chain.back()->getOperand(0);
  return Verdict::apply(formatv("Broadcast {0} in one step", names.of(source)),
                        [=](Draft &draft) { readFrom(draft, source, *dims); });
}

} // namespace

const Rule foldBroadcasts{.id = "fold-broadcasts",
                          .summary = "Merge a chain of broadcasts into one",
                          .severity = Severity::Information,
                          .byDefault = true,
                          .local = false,
                          .match = match};

} // namespace tlsp
