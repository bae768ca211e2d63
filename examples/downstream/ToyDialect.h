// Stands in for your dialect: one op, with one canonicalization pattern.
#pragma once

#include "mlir/IR/PatternMatch.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

namespace toy {
using namespace mlir;

struct FlipOp : Op<FlipOp, OpTrait::OneResult, OpTrait::OneOperand,
                   OpTrait::SameOperandsAndResultType, MemoryEffectOpInterface::Trait> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(FlipOp)
  using Op::Op;
  static StringRef getOperationName() { return "toy.flip"; }
  static ArrayRef<StringRef> getAttributeNames() { return {}; }
  void getEffects(SmallVectorImpl<MemoryEffects::EffectInstance> &) {}

  static void getCanonicalizationPatterns(RewritePatternSet &patterns, MLIRContext *) {
    patterns.add(+[](FlipOp outer, PatternRewriter &rewriter) {
      auto inner = outer.getOperand().getDefiningOp<FlipOp>();
      if (inner)
        rewriter.replaceOp(outer, inner.getOperand());
      return success(inner);
    });
  }
};

struct ToyDialect : Dialect {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(ToyDialect)
  static StringRef getDialectNamespace() { return "toy"; }
  explicit ToyDialect(MLIRContext *context) : Dialect("toy", context, TypeID::get<ToyDialect>()) {
    addOperations<FlipOp>();
  }
};

} // namespace toy
