#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "rewrites/loops/FlatLoop.h"

#include <map>

namespace tlsp {
namespace {

/// Integer arithmetic in the type of the nest's induction variables.
class Counter {
public:
  Counter(Draft &draft, const Nest &nest)
      : draft(draft), rewriter(draft.rewriter()), location(draft.op()->getLoc()),
        type(nest.levels[0].index().getType()), isUnsigned(nest.levels[0].isUnsigned) {
    for (const Level &level : nest.levels)
      for (auto [known, value] :
           llvm::zip(std::array{level.lower, level.upper, level.step}, level.bounds()))
        if (known)
          constants.try_emplace(known->getZExtValue(), draft.import(value));
  }

  FlatLoop flatten(const Nest &nest) {
    // A loop that never runs is given one step, so that nothing is divided by zero.
    SmallVector<OpFoldResult> basis;
    Value total;
    uint64_t factor = 1;
    for (const Level &level : nest.levels) {
      if (auto known = level.tripCount()) {
        factor *= *known;
        basis.push_back(rewriter.getIndexAttr(std::max<uint64_t>(*known, 1)));
        continue;
      }
      Value count = tripCount(level);
      basis.push_back(count);
      total = total ? make<arith::MulIOp>("trips", total, count) : count;
    }
    if (!total || factor != 1)
      total = total ? make<arith::MulIOp>("trips", total, constant(factor)) : constant(factor);

    Value zero = constant(0), one = constant(1);
    auto loop = scf::ForOp::create(
        rewriter, location, zero, total, one, cast<scf::ForOp>(draft.op()).getInitArgs(),
        [](OpBuilder &, Location, Value, ValueRange) {}, isUnsigned);
    if (!type.isIndex())
      for (OpFoldResult &count : llvm::drop_begin(basis))
        if (auto known = getConstantIntValue(count)) {
          rewriter.setInsertionPoint(loop);
          count = constant(*known);
        }
    rewriter.setInsertionPointToEnd(loop.getBody());
    SmallVector<Value> indices = split(loop.getInductionVar(), basis);
    for (auto [index, level] : llvm::zip(indices, nest.levels))
      index = indexAfter(index, level);
    return {loop, indices};
  }

private:
  template <typename OpT>
  Value make(StringRef name, Value lhs, Value rhs) {
    Value value = OpT::create(rewriter, location, lhs, rhs);
    draft.suggestName(value, name);
    return value;
  }

  Value constant(uint64_t number) {
    Value &value = constants[number];
    if (!value)
      value = arith::ConstantOp::create(rewriter, location, rewriter.getIntegerAttr(type, number));
    return value;
  }

  Value max(StringRef name, Value lhs, Value rhs) {
    return isUnsigned ? make<arith::MaxUIOp>(name, lhs, rhs) : make<arith::MaxSIOp>(name, lhs, rhs);
  }

  scf::ForOp copyOf(const Level &level) { return cast<scf::ForOp>(draft.copyOf(level.loop)); }

  /// The distance between the bounds always fits the type if it is read as unsigned.
  Value tripCount(const Level &level) {
    scf::ForOp loop = copyOf(level);
    bool startsAtZero = level.lower && level.lower->isZero();
    bool isDense = level.step && level.step->isOne();
    StringRef spanName = isDense ? "count" : "span";
    Value span = max(startsAtZero ? spanName : "end", loop.getUpperBound(), loop.getLowerBound());
    if (!startsAtZero)
      span = make<arith::SubIOp>(spanName, span, loop.getLowerBound());
    if (isDense)
      return span;
    // The step of a loop that is never reached may be zero.
    Value step = level.step ? loop.getStep() : max("step", loop.getStep(), constant(1));
    return make<arith::CeilDivUIOp>("count", span, step);
  }

  /// How many steps each loop has taken.
  SmallVector<Value> split(Value flat, ArrayRef<OpFoldResult> basis) {
    SmallVector<Value> steps(basis.size());
    if (type.isIndex()) {
      steps =
          affine::AffineDelinearizeIndexOp::create(rewriter, location, flat, basis).getResults();
      for (Value step : steps)
        draft.suggestName(step, "nth");
      return steps;
    }
    for (size_t depth = basis.size() - 1; depth > 0; --depth) {
      steps[depth] = make<arith::RemUIOp>("nth", flat, cast<Value>(basis[depth]));
      flat = make<arith::DivUIOp>("nth", flat, cast<Value>(basis[depth]));
    }
    steps[0] = flat;
    return steps;
  }

  Value indexAfter(Value steps, const Level &level) {
    scf::ForOp loop = copyOf(level);
    if (!level.step || !level.step->isOne())
      steps = make<arith::MulIOp>("offset", steps, loop.getStep());
    if (!level.lower || !level.lower->isZero())
      steps = make<arith::AddIOp>("index", loop.getLowerBound(), steps);
    return steps;
  }

  Draft &draft;
  PatternRewriter &rewriter;
  Location location;
  Type type;
  bool isUnsigned;
  /// Starts with the nest's own, which are used again.
  std::map<uint64_t, Value> constants;
};

} // namespace

FlatLoop flatScfLoop(Draft &draft, const Nest &nest) {
  draft.op()->getContext()->loadDialect<affine::AffineDialect, arith::ArithDialect>();
  return Counter(draft, nest).flatten(nest);
}

} // namespace tlsp
