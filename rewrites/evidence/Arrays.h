// The inputs and outputs of a run, as plain data.
#pragma once

#include "analysis/Llvm.h"
#include "mlir/IR/BuiltinTypes.h"

#include <string>
#include <vector>

namespace tlsp::evidence {

/// The bits of an integer, a float or an index.
inline unsigned widthOf(Type type) { return type.isIndex() ? 64 : type.getIntOrFloatBitWidth(); }

/// How the elements of one type are stored.
struct Encoding {
  explicit Encoding(Type element);

  /// The element type, or that of its two parts if it is complex.
  Type part;
  unsigned parts;
  /// Of one part.
  unsigned bits, bytes;
  /// Null for integers.
  const llvm::fltSemantics *semantics = nullptr;
  /// Of a float, its extreme finite magnitudes.
  double largest = 0, smallest = 0;

  bool operator==(const Encoding &) const = default;
  uint64_t truncate(uint64_t word) const { return word & llvm::maskTrailingOnes<uint64_t>(bits); }
  uint64_t fromReal(double value) const;
  double toReal(uint64_t word) const;
  /// One element, which has `parts` words.
  std::string format(ArrayRef<uint64_t> words) const;
};

/// A scalar, or the elements of a vector, tensor or buffer. Each part of an element is one word.
struct Array {
  Encoding encoding;
  SmallVector<int64_t, 4> sizes;
  std::vector<uint64_t> words;
};

/// An argument. Its words are the whole underlying buffer, which a strided view may skip parts of.
struct Argument : Array {
  SmallVector<int64_t, 4> strides;
  int64_t offset = 0;
};

using Input = std::vector<Argument>;

/// What a run showed of one `Observable`, in row-major order.
struct Observation : Array {
  StringRef label;
};

/// Calls `visit` with the place of each element of a strided view, in row-major order.
void forEachPlace(ArrayRef<int64_t> sizes, ArrayRef<int64_t> strides, int64_t offset,
                  function_ref<void(int64_t)> visit);

/// As in "2x3".
std::string formatSizes(ArrayRef<int64_t> sizes);
/// As in "7" or "2x3 [1, 2, 3, 4, 5, 6]". Long lists are cut short.
std::string format(const Argument &argument);

} // namespace tlsp::evidence
