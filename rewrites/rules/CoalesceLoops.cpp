// Finds a rectangular loop nest, and runs it as one loop.

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "rewrites/common/Attributes.h"
#include "rewrites/loops/FlatLoop.h"
#include "llvm/Support/FormatVariadic.h"

namespace tlsp {
namespace {

void coalesce(Draft &draft, const Nest &nest) {
  PatternRewriter &rewriter = draft.rewriter();
  Operation *outer = draft.op();
  for (Operation *op : nest.hoisted)
    rewriter.moveOpBefore(draft.copyOf(op), outer);
  auto [loop, indices] =
      isa<scf::ForOp>(outer) ? flatScfLoop(draft, nest) : flatAffineLoop(draft, nest);
  loop->setDiscardableAttrs(extraAttributes(outer));
  Block *body = &loop->getRegion(0).front();
  draft.suggestName(body->getArgument(0), "flat");

  auto takeOver = [&](Value live, Value made) {
    draft.inheritName(made, live);
    rewriter.replaceAllUsesWith(draft.import(live), made);
  };
  // The body keeps its text, so the carried values go by the names that it uses.
  const Level &innermost = nest.levels.back();
  for (auto [live, made] :
       llvm::zip(innermost.body().getArguments().drop_front(), loop.getRegionIterArgs()))
    takeOver(live, made);
  for (auto [level, index] : llvm::zip(nest.levels, indices)) {
    takeOver(level.index(), index);
    // Every other body ends in its inner loop and a yield.
    Block &old = draft.copyOf(level.loop)->getRegion(0).front();
    auto end = &level == &innermost ? old.end() : std::prev(old.end(), 2);
    for (Operation &op : llvm::make_early_inc_range(llvm::make_range(old.begin(), end)))
      rewriter.moveOpBefore(&op, body, body->end());
  }
  rewriter.replaceOp(outer, loop);
}

bool concerns(Operation *op) { return isa<scf::ForOp, affine::AffineForOp>(op); }

Verdict match(Operation *op, const Names &names) {
  Nest nest = Nest::at(op, names);
  if (nest.levels.size() == 1)
    return nest.obstacle.empty() ? Verdict() : Verdict::refuse(nest.obstacle);
  return Verdict::apply(llvm::formatv("Coalesce {0} loops into one", nest.levels.size()),
                        [nest](Draft &draft) { coalesce(draft, nest); });
}

} // namespace

const Rule coalesceLoops{.id = "coalesce-loops",
                         .summary = "Run a rectangular loop nest as one loop",
                         .severity = Severity::Information,
                         .byDefault = false,
                         .local = false,
                         .concerns = concerns,
                         .match = match};

} // namespace tlsp
