// The two StableHLO ops that we rewrite, read and built without the StableHLO library.
#pragma once

#include "analysis/Llvm.h"
#include "mlir/IR/Builders.h"

namespace tlsp {

/// A `stablehlo.broadcast_in_dim` that keeps the rules of its dialect.
struct BroadcastInDim {
  static constexpr StringRef kName = "stablehlo.broadcast_in_dim";
  static constexpr StringRef kDims = "broadcast_dimensions";

  Operation *op;
  RankedTensorType sourceType, resultType;
  /// Where each dimension of the source lands.
  SmallVector<int64_t> dims;

  /// Nothing for any other op, and for a malformed one: nobody has verified it.
  static std::optional<BroadcastInDim> read(Operation *op);

  /// These build an op whose list is spelled as this op's is.
  Operation *makeBroadcast(OpBuilder &builder, Value source, Type type,
                           ArrayRef<int64_t> newDims) const;
  Operation *makeTranspose(OpBuilder &builder, Value source, Type type,
                           ArrayRef<int64_t> permutation) const;
  /// Copies every attribute but the list of dimensions to `heir`.
  void passAttributesTo(Operation *heir) const;
};

} // namespace tlsp
