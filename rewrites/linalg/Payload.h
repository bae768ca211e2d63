// What the body of a linalg op looks like. These are guesses: `prove` has the last word.
#pragma once

#include "rewrites/linalg/Structured.h"

namespace tlsp {

/// An operand that is used as it is, or after one conversion.
struct Converted {
  Operand operand;
  Operation *conversion = nullptr;

  bool isUnsigned() const;
};

/// One function of the operands.
struct Elementwise {
  linalg::ElementwiseKind kind;
  SmallVector<Operand, 3> inputs;
};

/// `output = combiner(output, term)`, where the term is one operand or the product of two.
struct Accumulation {
  linalg::ElementwiseKind combiner;
  SmallVector<Converted, 2> factors;
  /// What a quantized op subtracts from each factor; empty otherwise.
  SmallVector<Operand, 2> zeroPoints;
};

/// The `cast` attribute that an op needs in order to convert `operands` so, if any.
SmallVector<NamedAttribute> castAttribute(ArrayRef<Converted> operands);

std::optional<Converted> copyIn(const Structured &form);
std::optional<Elementwise> elementwiseIn(const Structured &form);
std::optional<Accumulation> accumulationIn(const Structured &form);

/// The base, if `op` is `math.fpowi` with an exponent of 2. That is exactly the base times itself.
Value squaredBase(Operation *op);

/// Whether MLIR can build the body for `kind` on `type`. It crashes where it cannot.
bool hasBody(linalg::ElementwiseKind kind, Type type);

} // namespace tlsp
