// What generated code and the machine that runs it tell each other.
#pragma once

#include "analysis/Llvm.h"
#include "mlir/IR/BuiltinTypes.h"

#include <string>
#include <vector>

namespace tlsp::evidence {

enum class Side { Before, After };

/// What it means when a check fails. In the original code, any failure skips the input.
enum class Hazard {
  /// Undefined behaviour: in the rewritten code, a difference.
  Undefined,
  /// A poison result: the rewritten code goes on with a wrong value, which may never be used.
  Poison,
  /// Several results are right: the rewritten code goes on with one of them.
  Unspecified,
  /// The lowered code would not do what the op means: the input is skipped on either side.
  Unknown,
};

/// A check in the generated code.
struct Site {
  Hazard hazard;
  /// As in "arith.divsi on line 3 divides by zero".
  std::string what;
};

/// Something that a run shows to the outside.
struct Observable {
  /// As in "result 0".
  std::string label;
  Type element;
};

/// Printed elements of one type run together, so a vector may as well be printed lane by lane.
inline constexpr llvm::StringLiteral kPrinted = "what is printed";

/// Generated code names sites and observables by their place in these tables.
struct Probes {
  std::vector<Site> sites;
  std::vector<Observable> observables;
};

/// The functions of the machine that generated code calls. All take and return 64-bit words.
namespace hook {
/// (holds, site)
inline constexpr llvm::StringLiteral kCheck = "tlsp.check";
/// () -> arbitrary bits
inline constexpr llvm::StringLiteral kGarbage = "tlsp.garbage";
/// (argument, field) -> a `LayoutField` of the argument
inline constexpr llvm::StringLiteral kLayout = "tlsp.layout";
/// (argument, address): copies the argument's elements there.
inline constexpr llvm::StringLiteral kFill = "tlsp.fill";
/// (size, stride): describes one dimension for the next `kObserve`.
inline constexpr llvm::StringLiteral kDimension = "tlsp.dimension";
/// (observable, address, offset)
inline constexpr llvm::StringLiteral kObserve = "tlsp.observe";
} // namespace hook

/// Dimension `d` has the fields `kFirstSize + 2 * d` and `kFirstStride + 2 * d`.
enum LayoutField : int64_t { kLength, kOffset, kFirstSize, kFirstStride };

/// The function, without arguments or results, that runs one side.
inline StringRef entryName(Side side) {
  return side == Side::Before ? "tlsp.before" : "tlsp.after";
}

/// The value of `vector.vscale`. At 1, scalable and fixed sizes could not be told apart.
inline constexpr int64_t kVectorScale = 2;

/// The shape, with scalable sizes multiplied out. Empty for a scalar.
inline SmallVector<int64_t> runTimeShape(Type type) {
  auto shaped = dyn_cast<ShapedType>(type);
  SmallVector<int64_t> shape(shaped ? shaped.getShape() : ArrayRef<int64_t>());
  if (auto vector = dyn_cast<VectorType>(type))
    for (auto [size, scalable] : llvm::zip(shape, vector.getScalableDims()))
      size *= scalable ? kVectorScale : 1;
  return shape;
}

} // namespace tlsp::evidence
