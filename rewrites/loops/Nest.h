// A nest of `scf.for` or of `affine.for` loops that can run as one loop.
#pragma once

#include "mlir/Interfaces/LoopLikeInterface.h"
#include "rewrites/Rule.h"
#include "llvm/ADT/SetVector.h"

namespace tlsp {

/// One loop of a nest, with what is known of its range before it runs.
struct Level {
  LoopLikeOpInterface loop;
  /// Each has the width of the induction variable.
  std::optional<APInt> lower, upper, step;
  bool isUnsigned = false;

  explicit Level(Operation *op);
  Block &body() const { return loop->getRegion(0).front(); }
  Value index() const { return body().getArgument(0); }
  /// The operands that make up the bounds and the step.
  OperandRange bounds() const;
  /// How often the body runs, if that is a constant.
  std::optional<uint64_t> tripCount() const;
};

struct Nest {
  /// Outermost first.
  SmallVector<Level, 3> levels;
  /// Ops from between the loops that the bounds need, each after those that it uses.
  llvm::SmallSetVector<Operation *, 4> hoisted;
  /// Why the nest does not take in the next loop; empty if there is none.
  std::string obstacle;

  /// The deepest nest that starts at `outer`, which may be that loop alone.
  static Nest at(Operation *outer, const Names &names);
};

} // namespace tlsp
