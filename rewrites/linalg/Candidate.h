// An op that might take the place of a linalg op, and how it is built.
#pragma once

#include "rewrites/Draft.h"
#include "rewrites/linalg/Structured.h"

namespace tlsp {

struct Candidate {
  /// "linalg.matmul"
  std::string name;
  SmallVector<Operand, 3> inputs;
  Operand output;
  SmallVector<NamedAttribute> attributes = {};
  /// What its body computes with, for `hasBody`.
  SmallVector<linalg::ElementwiseKind, 3> functions = {};

  /// A `linalg.reduce` takes over the old body, where the others have one that their name implies.
  bool keepsBody() const { return name == linalg::ReduceOp::getOperationName(); }
};

/// The type of `operand` without its dropped dimensions; null if they cannot be collapsed.
Type collapsedType(const Operand &operand);

/// The draft's value for `operand`, collapsed, and available at the insertion point.
Value materialize(Draft &draft, const Operand &operand);

/// Builds `candidate` on `operands`, the output last. If it keeps the old body, its region is
/// empty.
Operation *build(OpBuilder &builder, Location location, const Candidate &candidate,
                 ValueRange operands);

/// Puts `candidate` in the place of the draft's op.
void replaceWith(Draft &draft, const Candidate &candidate);

/// Gives `heir` the extra attributes and the `doc` of the linalg op `op`.
void passAttributes(Operation *op, Operation *heir);

} // namespace tlsp
