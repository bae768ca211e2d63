#include "rewrites/loops/Nest.h"

#include "analysis/ir/Placeholders.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"
#include "rewrites/common/Attributes.h"
#include "llvm/Support/FormatVariadic.h"

namespace tlsp {
namespace {

using llvm::formatv;

constexpr unsigned kIndexWidth = IndexType::kInternalStorageBitWidth;
/// Every loop of a nest is matched, so an unbounded walk would be quadratic. `fix` repeats.
constexpr size_t kMaxLevels = 32;

std::optional<APInt> constantOf(Value value) {
  APInt known;
  return matchPattern(value, m_ConstantInt(&known)) ? std::optional(known) : std::nullopt;
}

/// The greatest result of a lower bound, or the least of an upper one, if all are constants.
std::optional<APInt> constantOf(AffineMap map, ValueRange operands, bool isLower) {
  SmallVector<Attribute> known(operands.size());
  for (auto [operand, attribute] : llvm::zip(operands, known))
    matchPattern(operand, m_Constant(&attribute));
  SmallVector<int64_t> results;
  map.partialConstantFold(known, &results);
  if (results.empty())
    return std::nullopt;
  return APInt(kIndexWidth, isLower ? *llvm::max_element(results) : *llvm::min_element(results),
               /*isSigned=*/true);
}

unsigned widthOf(const Level &level) {
  Type type = level.index().getType();
  return type.isIndex() ? kIndexWidth : type.getIntOrFloatBitWidth();
}

/// The widest range that a loop may have, in integers that nothing here can overflow.
struct WidestRange {
  APInt limit, lower, upper, step;

  explicit WidestRange(const Level &level) {
    unsigned width = widthOf(level);
    auto widen = [&](const APInt &value) {
      return level.isUnsigned ? value.zext(2 * width + 2) : value.sext(2 * width + 2);
    };
    APInt least = level.isUnsigned ? APInt::getMinValue(width) : APInt::getSignedMinValue(width);
    limit = widen(~least);
    lower = widen(level.lower.value_or(least));
    upper = widen(level.upper.value_or(~least));
    step = level.step ? widen(*level.step) : APInt(limit.getBitWidth(), 1);
  }

  APInt tripCount() const {
    return llvm::APIntOps::RoundingUDiv(llvm::APIntOps::smax(upper, lower) - lower, step,
                                        APInt::Rounding::UP);
  }
};

/// Unknown bounds count only in a narrow type: no program lives to see 2^63 iterations.
bool mayOverflow(const Level &level) { return widthOf(level) < kIndexWidth || level.tripCount(); }

std::string whyNotCounted(const Level &level, const Names &names) {
  if (widthOf(level) < 2 || widthOf(level) > kIndexWidth)
    return formatv("{0} must have between 2 and 64 bits", names.of(level.index()));
  WidestRange range(level);
  if (!range.step.isStrictlyPositive())
    return formatv("the step of {0} is not positive", names.of(level.index()));
  if (!mayOverflow(level))
    return {};
  // An index that wraps around passes the bound unseen, and the loop goes on.
  APInt end = level.lower && level.step ? range.lower + range.tripCount() * range.step
                                        : range.upper - 1 + (level.step ? range.step : range.limit);
  if (end.sgt(range.limit))
    return formatv("{0} may overflow `{1}` on its last step", names.of(level.index()),
                   level.index().getType());
  return {};
}

std::string whyCountOverflows(ArrayRef<Level> levels) {
  uint64_t total = 1;
  for (const Level &level : levels)
    if (mayOverflow(level))
      total = llvm::SaturatingMultiply(
          total, std::max<uint64_t>(WidestRange(level).tripCount().getLimitedValue(), 1));
  // An index is split with signed arithmetic, whichever way its loop compares.
  uint64_t limit = std::min<uint64_t>(WidestRange(levels[0]).limit.getZExtValue(), INT64_MAX);
  if (total > limit)
    return formatv("the trip count may overflow `{0}`", levels[0].index().getType());
  return {};
}

std::string whyNotAffine(const Level &level, Operation *outermost, const Names &names) {
  auto loop = dyn_cast<affine::AffineForOp>(*level.loop);
  if (!loop)
    return {};
  // The new bound is a product and the indices are quotients, which only symbols may enter.
  for (Value bound : level.bounds())
    if (!affine::isValidSymbol(bound, affine::getAffineScope(outermost)))
      return formatv("the bound {0} is not an affine symbol", names.of(bound));
  auto divides = [](AffineExpr bound) {
    return bound
        .walk([](AffineExpr part) {
          auto binary = dyn_cast<AffineBinaryOpExpr>(part);
          return binary && part.getKind() != AffineExprKind::Add &&
                         part.getKind() != AffineExprKind::Mul &&
                         !isa<AffineConstantExpr>(binary.getRHS())
                     ? WalkResult::interrupt()
                     : WalkResult::advance();
        })
        .wasInterrupted();
  };
  if (loop != outermost && (llvm::any_of(loop.getLowerBoundMap().getResults(), divides) ||
                            llvm::any_of(loop.getUpperBoundMap().getResults(), divides)))
    return formatv("a bound of {0} may divide by zero when the outer loop is empty",
                   names.of(level.index()));
  return {};
}

std::string whyNotAlone(const Level &outer, Operation *inner, const Names &names) {
  for (Operation &op : outer.body().without_terminator()) {
    if (&op == inner)
      return op.getNextNode() == &outer.body().back()
                 ? std::string()
                 : formatv("{0} comes after the inner loop", names.of(op.getNextNode()));
    if (isa<LoopLikeOpInterface>(op))
      return formatv("the loop over {0} holds more than one loop", names.of(outer.index()));
    if (!isEffectFree(&op))
      return formatv("{0} between the loops {1}", names.of(&op),
                     hasSingleEffect<MemoryEffects::Read>(&op) ? "reads memory that may change"
                                                               : "may have an effect");
  }
  return {};
}

std::string whyNotChained(Level outer, Level inner, const Names &names) {
  auto carried = outer.loop.getRegionIterArgs();
  if (!llvm::equal(inner.loop.getInits(), carried))
    return "the inner loop does not start from just the values that the outer loop carries";
  if (!llvm::equal(outer.body().back().getOperands(), inner.loop->getResults()))
    return "the outer loop does not yield just the results of the inner loop";
  for (Value value : carried)
    for (OpOperand &use : value.getUses())
      if (Operation *user = use.getOwner(); user != inner.loop)
        return formatv("{0} reads {1}, which the outer loop carries",
                       inner.loop->isAncestor(user) ? "the inner loop" : names.of(user),
                       names.of(value));
  return {};
}

/// Adds what computes `bound` inside the nest to the ops to hoist, or says why it cannot move.
std::string whyNotHoisted(Value bound, Nest &nest, const Names &names) {
  Operation *outermost = nest.levels.front().loop;
  SmallVector<Value> pending{bound};
  while (!pending.empty()) {
    Value value = pending.back();
    Operation *producer = value.getDefiningOp();
    auto isReady = [&](Value other) {
      return !outermost->isAncestor(other.getParentBlock()->getParentOp()) ||
             nest.hoisted.contains(other.getDefiningOp());
    };
    if (isReady(value)) {
      pending.pop_back();
      continue;
    }
    if (!producer)
      return formatv("a bound of the inner loop depends on {0}", names.of(value));
    if (producer->getNumRegions() != 0 || !isPure(producer))
      return formatv("{0}, which a bound needs, may not be safe to compute before the outer loop",
                     names.of(value));
    auto missing = llvm::find_if_not(producer->getOperands(), isReady);
    if (missing == producer->operand_end())
      nest.hoisted.insert(producer);
    else
      pending.push_back(*missing);
  }
  return {};
}

/// Takes `inner` into `nest`, or says why not and leaves `nest` unusable.
std::string whyNotJoined(Nest &nest, const Level &inner, const Names &names) {
  Level outer = nest.levels.back();
  if (std::string reason = whyNotAlone(outer, inner.loop, names); !reason.empty())
    return reason;
  if (auto attributes = extraAttributes(inner.loop); !attributes.empty())
    return formatv("the attribute `{0}` of the inner loop would be lost",
                   attributes.front().getName().strref());
  if (inner.index().getType() != outer.index().getType() || inner.isUnsigned != outer.isUnsigned)
    return formatv("{0} and {1} differ in type or signedness", names.of(outer.index()),
                   names.of(inner.index()));
  for (Value bound : inner.bounds())
    if (std::string reason = whyNotHoisted(bound, nest, names); !reason.empty())
      return reason;
  nest.levels.push_back(inner);
  Operation *outermost = nest.levels.front().loop;
  for (const std::string &reason :
       {whyNotChained(outer, inner, names), whyNotCounted(outer, names),
        whyNotCounted(inner, names), whyNotAffine(outer, outermost, names),
        whyNotAffine(inner, outermost, names)})
    if (!reason.empty())
      return reason;
  return whyCountOverflows(nest.levels);
}

Operation *lastLoopIn(const Level &level) {
  for (Operation &op : llvm::reverse(level.body()))
    if (op.getName() == level.loop->getName())
      return &op;
  return nullptr;
}

/// A body that is still being typed may end in anything.
bool endsInYield(const Level &level) {
  return !level.body().empty() && isa<scf::YieldOp, affine::AffineYieldOp>(level.body().back());
}

} // namespace

Level::Level(Operation *op) : loop(cast<LoopLikeOpInterface>(op)) {
  if (auto scfLoop = dyn_cast<scf::ForOp>(op)) {
    lower = constantOf(scfLoop.getLowerBound());
    upper = constantOf(scfLoop.getUpperBound());
    step = constantOf(scfLoop.getStep());
    isUnsigned = scfLoop.getUnsignedCmp();
    return;
  }
  auto affineLoop = cast<affine::AffineForOp>(op);
  lower = constantOf(affineLoop.getLowerBoundMap(), affineLoop.getLowerBoundOperands(), true);
  upper = constantOf(affineLoop.getUpperBoundMap(), affineLoop.getUpperBoundOperands(), false);
  step = affineLoop.getStep();
}

OperandRange Level::bounds() const { return loop->getOperands().drop_back(loop->getNumResults()); }

std::optional<uint64_t> Level::tripCount() const {
  if (!lower || !upper || !step)
    return std::nullopt;
  return WidestRange(*this).tripCount().getLimitedValue();
}

Nest Nest::at(Operation *outer, const Names &names) {
  Nest nest;
  nest.levels.emplace_back(outer);
  while (nest.levels.size() < kMaxLevels) {
    Operation *next = lastLoopIn(nest.levels.back());
    if (!next)
      break;
    Level inner(next);
    if (!endsInYield(nest.levels.back()) || !endsInYield(inner))
      break;
    Nest deeper = nest;
    nest.obstacle = whyNotJoined(deeper, inner, names);
    if (!nest.obstacle.empty())
      break;
    nest = std::move(deeper);
  }
  return nest;
}

} // namespace tlsp
