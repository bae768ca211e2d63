#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "rewrites/loops/FlatLoop.h"

namespace tlsp {
namespace {

/// Affine expressions in the flat index `d0` and in symbols that are computed before the loop.
class Formulas {
public:
  explicit Formulas(Draft &draft)
      : draft(draft), rewriter(draft.rewriter()), location(draft.op()->getLoc()) {}

  FlatLoop flatten(const Nest &nest) {
    SmallVector<AffineExpr> starts, divisors;
    AffineExpr total = rewriter.getAffineConstantExpr(1);
    for (const Level &level : nest.levels) {
      auto loop = cast<affine::AffineForOp>(draft.copyOf(level.loop));
      starts.push_back(bound<affine::AffineMaxOp>(level.lower, loop.getLowerBound(), "start"));
      AffineExpr count = tripCount(level, loop, starts.back());
      total = total * count;
      // A loop that never runs is given one step, so that nothing is divided by zero.
      divisors.push_back(count == 0 ? count + 1 : count);
    }
    auto [upperMap, upperOperands] = close(total);
    auto loop = affine::AffineForOp::create(
        rewriter, location, {}, rewriter.getConstantAffineMap(0), upperOperands, upperMap, 1,
        cast<affine::AffineForOp>(draft.op()).getInits(),
        [](OpBuilder &, Location, Value, ValueRange) {});
    rewriter.setInsertionPointToEnd(loop.getBody());

    // Not `affine.delinearize_index`: it lowers to arithmetic that `affine.load` rejects.
    SmallVector<Value> indices;
    for (auto [depth, level] : llvm::enumerate(nest.levels)) {
      AffineExpr steps = rewriter.getAffineDimExpr(0);
      AffineExpr period = rewriter.getAffineConstantExpr(1);
      for (AffineExpr divisor : llvm::drop_begin(divisors, depth + 1))
        period = period * divisor;
      steps = steps.floorDiv(period);
      if (depth > 0)
        steps = steps % divisors[depth];
      auto [map, operands] =
          close(steps * level.step->getSExtValue() + starts[depth], loop.getInductionVar());
      indices.push_back(affine::AffineApplyOp::create(rewriter, location, map, operands));
    }
    return {loop, indices};
  }

private:
  AffineExpr symbolFor(Value value) {
    symbols.push_back(value);
    return rewriter.getAffineSymbolExpr(symbols.size() - 1);
  }

  /// A map of `results` and just the operands that they use.
  std::pair<AffineMap, SmallVector<Value>> close(ArrayRef<AffineExpr> results, Value flat = {}) {
    SmallVector<Value> operands = symbols;
    if (flat)
      operands.insert(operands.begin(), flat);
    auto map = AffineMap::get(flat ? 1 : 0, symbols.size(), results, rewriter.getContext());
    affine::canonicalizeMapAndOperands(&map, &operands);
    return {map, operands};
  }

  template <typename MinOrMax>
  AffineExpr extremeOf(ArrayRef<AffineExpr> results, StringRef name) {
    if (results.size() == 1)
      return results.front();
    auto [map, operands] = close(results);
    Value value = MinOrMax::create(rewriter, location, map, operands);
    draft.suggestName(value, name);
    return symbolFor(value);
  }

  template <typename MinOrMax>
  AffineExpr bound(const std::optional<APInt> &known, affine::AffineBound written, StringRef name) {
    if (known)
      return rewriter.getAffineConstantExpr(known->getSExtValue());
    SmallVector<AffineExpr> operands;
    for (Value operand : written.getOperands())
      operands.push_back(symbolFor(operand));
    AffineMap map = written.getMap();
    ArrayRef<AffineExpr> all = operands;
    map = map.replaceDimsAndSymbols(all.take_front(map.getNumDims()),
                                    all.drop_front(map.getNumDims()), 0, symbols.size());
    return extremeOf<MinOrMax>(map.getResults(), name);
  }

  AffineExpr tripCount(const Level &level, affine::AffineForOp loop, AffineExpr start) {
    if (auto known = level.tripCount())
      return rewriter.getAffineConstantExpr(static_cast<int64_t>(*known));
    AffineExpr end = bound<affine::AffineMinOp>(level.upper, loop.getUpperBound(), "end");
    return extremeOf<affine::AffineMaxOp>(
        {(end - start).ceilDiv(loop.getStepAsInt()), rewriter.getAffineConstantExpr(0)}, "count");
  }

  Draft &draft;
  PatternRewriter &rewriter;
  Location location;
  SmallVector<Value> symbols;
};

} // namespace

FlatLoop flatAffineLoop(Draft &draft, const Nest &nest) { return Formulas(draft).flatten(nest); }

} // namespace tlsp
