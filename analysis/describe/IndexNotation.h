// What a linalg op computes, as a person would write it: `C[m, n] += A[m, k] * B[k, n]`.
#pragma once

#include "analysis/Llvm.h"
#include "mlir/IR/Operation.h"

#include <optional>
#include <string>

namespace tlsp {

struct Computation {
  /// One assignment for each output, each on its line.
  std::string formula;
  /// The letter that stands for each operand.
  SmallVector<std::pair<std::string, Value>> operands;
  /// Each loop's letter and extent, which may be `ShapedType::kDynamic`.
  SmallVector<std::pair<std::string, int64_t>> loops;
  /// Arithmetic ops run, counting each op of the body but casts and constants once.
  std::optional<uint64_t> operations;
  bool onFloats = false;
  /// The size of all operands.
  std::optional<uint64_t> bytes;
};

/// None unless `op`, which is verified, is a structured linalg op. The values that its body
/// takes from outside are spelled as in `source`, the document's text.
std::optional<Computation> computationOf(StringRef source, Operation *op);

} // namespace tlsp
