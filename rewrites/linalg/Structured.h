// A linalg op as loops, indexed operands and a body, whatever it is called.
#pragma once

#include "analysis/Llvm.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "llvm/ADT/SmallBitVector.h"

namespace tlsp {

/// Something that the body reads or writes. A scalar that it captures is one too.
struct Operand {
  Value value;
  AffineMap map;
  /// What stands for it in the body.
  Value element;
  /// The unit dimensions to collapse away before another op takes it.
  SmallVector<int64_t, 4> dropped = {};

  bool isScalar() const { return !isa<RankedTensorType, MemRefType>(value.getType()); }
  /// The sizes of `value`, dropped ones included.
  ArrayRef<int64_t> shape() const;
  size_t rank() const { return map.getNumResults(); }
};

/// The common form of generic, category and named ops with one output.
struct Structured {
  Operation *op;
  Block *body;
  SmallVector<Operand, 3> inputs;
  Operand output;
  llvm::SmallBitVector reductions;
  /// The loops that are known to run exactly once.
  llvm::SmallBitVector unitLoops;

  /// Nothing unless `op` is a linalg op with one output.
  static std::optional<Structured> read(Operation *op);

  unsigned loopCount() const { return reductions.size(); }
  Value yielded() const { return body->getTerminator()->getOperand(0); }
  /// The op of the body that computes `value`; null for an argument, a captured value or a
  /// constant.
  Operation *producerOf(Value value) const;
  /// The operand for a value of the body that has no producer.
  Operand operandFor(Value leaf) const;
  /// `index` with each unit loop read as 0.
  AffineExpr withoutUnitLoops(AffineExpr index) const;
};

/// Where the dimensions of an input go in the output.
struct Landing {
  /// The input, less the unit dimensions that are stretched.
  Operand input;
  /// The output's dimension for each one that is left.
  SmallVector<int64_t> dims;
};

/// Nothing if `input` is not just permuted and repeated: a diagonal, a slice, a window.
std::optional<Landing> landingOf(const Structured &form, Operand input);

/// Whether the body of `op` is `yield` of its first argument and no more. In generic syntax a
/// `linalg.transpose` or `linalg.broadcast` can be given any body.
bool onlyYieldsInput(Operation *op);

/// The dimensions below `rank` that are not in `dims`, in order.
SmallVector<int64_t> otherDims(ArrayRef<int64_t> dims, int64_t rank);

} // namespace tlsp
