// Makes up arguments for a function. The same code always gets the same ones.
#pragma once

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "rewrites/evidence/Arrays.h"

#include <random>

namespace tlsp::evidence {

class Inputs {
public:
  /// No argument gets more than `elements` elements through its dynamic sizes. `plainReals` keeps
  /// all floats small and exact.
  Inputs(func::FuncOp before, func::FuncOp after, int64_t elements, bool plainReals);

  /// Whether a function of this type has only one input.
  bool isFixed() const { return types.empty(); }
  /// The first inputs are small and plain, so that a counterexample is easy to read. Later ones
  /// visit the edges.
  Input draw(unsigned number);
  /// New elements, with the same sizes and the same integer scalars.
  Input vary(Input input);
  /// Changes a size or the integers of an argument, in search of an input on which the code is
  /// defined. Returns false if there is nothing of the kind.
  bool nudge(Input &input);

private:
  enum class Style { Plain, Indices, Signed, Edges, Random };

  void learnFrom(Operation *op);
  uint64_t below(uint64_t bound) { return random() % bound; }
  template <typename Range>
  auto anyOf(const Range &range) {
    return *(std::begin(range) + below(std::size(range)));
  }
  Style drawStyle();
  int64_t drawSize();
  int64_t drawRelated(const Input &input);
  int64_t drawInteger(unsigned bits, Style style);
  double drawReal(const Encoding &encoding, Style style);
  void layOut(Argument &argument, Type type, bool withGaps);
  void fill(Argument &argument, Style style);

  SmallVector<Type> types;
  int64_t elements;
  /// Numbers that the code mentions: its behaviour tends to change at them.
  SmallVector<int64_t> integers = {0}, staticSizes = {1};
  SmallVector<double> reals = {0};
  /// Affine ops assume that nothing overflows, and tosa has no empty tensors.
  bool avoidsOverflow = false, avoidsEmpty = false;
  bool keepsRealsPlain;
  std::mt19937_64 random;
};

} // namespace tlsp::evidence
