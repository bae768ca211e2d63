// The `tlsp` dialect: stand-ins for what MLIR cannot or must not see.
#pragma once

#include "analysis/Llvm.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/OpDefinition.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

namespace tlsp {

/// A statement that is foreign, broken or quarantined. It uses every value that it names and may
/// have any effect. A value of type `none` that it defines has a type that we do not know.
class OpaqueOp
    : public Op<OpaqueOp, OpTrait::VariadicRegions, OpTrait::VariadicResults,
                OpTrait::VariadicSuccessors, OpTrait::VariadicOperands, OpTrait::AffineScope,
                OpTrait::AutomaticAllocationScope, OpTrait::NoTerminator> {
public:
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(OpaqueOp)
  using Op::Op;
  static StringRef getOperationName() { return "tlsp.opaque"; }
  static ArrayRef<StringRef> getAttributeNames() { return {}; }
  /// A detached op whose regions have no blocks yet.
  static Operation *make(Location location, ValueRange operands, TypeRange results = {},
                         unsigned regions = 0, BlockRange successors = {});
};

/// Its operand, seen with the type that one user gives it. It has no text of its own, and no
/// operand if the name is undefined.
class ViewOp : public Op<ViewOp, OpTrait::OneResult, OpTrait::VariadicOperands,
                         MemoryEffectOpInterface::Trait, ConditionallySpeculatable::Trait,
                         OpTrait::AlwaysSpeculatableImplTrait> {
public:
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(ViewOp)
  using Op::Op;
  static StringRef getOperationName() { return "tlsp.view"; }
  static ArrayRef<StringRef> getAttributeNames() { return {}; }
  void getEffects(SmallVectorImpl<MemoryEffects::EffectInstance> &) {}
  /// A detached view of `source`, which may be null.
  static Operation *make(Location location, Value source, Type type);
};

/// Whether nothing is known of what `op` does: a placeholder, or an op of a foreign dialect.
inline bool isOpaque(Operation *op) { return !op->isRegistered() || isa<OpaqueOp>(op); }

/// Whether `op` or anything inside it is opaque.
bool holdsOpaque(Operation *op);

/// The value that the text names where the IR has `value`.
Value throughViews(Value value);

/// Whether `op` only computes its results. Beyond MLIR's own knowledge this covers the two
/// StableHLO ops that we read, `broadcast_in_dim` and `transpose`.
bool isEffectFree(Operation *op);

/// Loads the `tlsp` dialect.
void loadPlaceholders(MLIRContext &context);

} // namespace tlsp
