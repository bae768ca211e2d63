#include "rewrites/evidence/Inputs.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/TypeUtilities.h"
#include "rewrites/evidence/Admission.h"
#include "rewrites/evidence/Probes.h"

namespace tlsp::evidence {
namespace {

constexpr unsigned kPlainInputs = 6;
constexpr int64_t kLargestDrawnSize = 512;

template <typename T>
void remember(SmallVectorImpl<T> &known, T value) {
  if (known.size() < 64 && !llvm::is_contained(known, value))
    known.push_back(value);
}

} // namespace

Inputs::Inputs(func::FuncOp before, func::FuncOp after, int64_t elements, bool plainReals)
    : types(before.getArgumentTypes()), elements(elements), keepsRealsPlain(plainReals) {
  for (func::FuncOp function : {before, after})
    for (Operation *symbol : reachableSymbols(function))
      symbol->walk([&](Operation *op) { learnFrom(op); });
}

void Inputs::learnFrom(Operation *op) {
  StringRef dialect = op->getName().getDialectNamespace();
  avoidsOverflow |= dialect == "affine";
  avoidsEmpty |= dialect == "tosa";
  AttrTypeWalker walker;
  walker.addWalk(
      [&](IntegerAttr one) { remember(integers, one.getValue().trySExtValue().value_or(0)); });
  walker.addWalk([&](FloatAttr one) { remember(reals, one.getValueAsDouble()); });
  walker.addWalk([&](DenseI64ArrayAttr list) {
    for (int64_t value : list.asArrayRef())
      if (ShapedType::isStatic(value))
        remember(integers, value);
  });
  walker.addWalk([&](AffineMapAttr map) {
    map.getValue().walkExprs([&](AffineExpr part) {
      if (auto constant = dyn_cast<AffineConstantExpr>(part))
        remember(integers, constant.getValue());
    });
  });
  walker.addWalk([&](DenseIntOrFPElementsAttr list) {
    for (int64_t place : llvm::seq(std::min<int64_t>(list.size(), 8)))
      walker.walk(list.getValues<Attribute>()[place]);
  });
  walker.addWalk([&](ShapedType type) {
    if (type.hasRank())
      for (int64_t size : runTimeShape(type))
        if (size > 0)
          remember(staticSizes, size);
  });
  walker.walk(op->getAttrDictionary());
  for (Type type : op->getResultTypes())
    walker.walk(type);
}

Inputs::Style Inputs::drawStyle() {
  return anyOf(
      std::array{Style::Indices, Style::Signed, Style::Edges, Style::Edges, Style::Random});
}

int64_t Inputs::drawSize() {
  int64_t size =
      below(4) == 0 ? anyOf(staticSizes) : anyOf(std::array{0, 1, 1, 2, 2, 3, 3, 4, 5, 8});
  return std::clamp<int64_t>(size, avoidsEmpty, kLargestDrawnSize);
}

/// A number that a size or an index of this input might have to equal.
int64_t Inputs::drawRelated(const Input &input) {
  SmallVector<int64_t> present = staticSizes;
  for (const Argument &argument : input) {
    llvm::append_range(present, argument.sizes);
    if (argument.sizes.empty() && argument.encoding.part.isIndex() &&
        argument.words[0] <= kLargestDrawnSize)
      present.push_back(argument.words[0]);
  }
  int64_t one = anyOf(present);
  int64_t other =
      below(2) ? anyOf(present) : std::clamp<int64_t>(anyOf(integers), 0, kLargestDrawnSize);
  switch (below(10)) {
  case 0:
    return one + other;
  case 1:
    return std::abs(one - other);
  case 2:
    return one * other;
  case 3:
    return llvm::divideCeil(one, std::max<int64_t>(other, 1));
  case 4:
  case 5:
  case 6:
    return below(4);
  default:
    return below(4) ? one : other;
  }
}

int64_t Inputs::drawInteger(unsigned bits, Style style) {
  if (style == Style::Plain)
    return 1 + below(9);
  if (style == Style::Indices)
    return below(4);
  if (style == Style::Signed)
    return static_cast<int64_t>(below(17)) - 8;
  unsigned usable = avoidsOverflow ? std::min(bits, 16u) : bits;
  if (style == Style::Random)
    return llvm::SignExtend64(random(), below(2) ? usable : 1 + below(usable));
  unsigned width = below(2) ? usable : std::min(usable, anyOf(std::array{8u, 9u, 16u, 32u}));
  uint64_t edge = anyOf(std::array<int64_t, 5>{0, llvm::minIntN(width), llvm::maxIntN(width),
                                               anyOf(integers), anyOf(staticSizes)});
  return llvm::SignExtend64(edge + anyOf(std::array{0, 0, 1, -1}), usable);
}

double Inputs::drawReal(const Encoding &encoding, Style style) {
  if (style == Style::Plain || style == Style::Indices)
    return 1 + below(9);
  if (style == Style::Signed || keepsRealsPlain)
    return (static_cast<double>(below(33)) - 16) / 4;
  double sign = below(2) ? 1 : -1;
  if (style == Style::Random) {
    int spread = below(4) ? 8 : APFloat::semanticsMaxExponent(*encoding.semantics);
    double fraction = std::ldexp(random() >> 11, -53);
    return sign * std::ldexp(1 + fraction, static_cast<int>(below(2 * spread)) - spread);
  }
  double known = anyOf(reals);
  return anyOf(
      std::array<double, 12>{0.0, -0.0, NAN, sign * INFINITY, sign * INFINITY, sign, sign / 2,
                             known, known + sign, sign * encoding.largest, sign * encoding.smallest,
                             sign * std::ldexp(1, anyOf(std::array{7, 8, 15, 16, 24, 31, 32}))});
}

/// Chooses strides for the sizes, and makes room for the elements.
void Inputs::layOut(Argument &argument, Type type, bool withGaps) {
  SmallVector<int64_t> stated = runTimeShape(type);
  auto isTooLarge = [&] {
    return std::accumulate(argument.sizes.begin(), argument.sizes.end(), 1.0, std::multiplies()) >
           std::min<double>(elements, 1 << 16);
  };
  for (auto [size, known] : llvm::zip(argument.sizes, stated))
    if (ShapedType::isDynamic(known) && isTooLarge())
      size = 1;

  argument.strides.assign(stated.size(), ShapedType::kDynamic);
  argument.offset = 0;
  auto buffer = dyn_cast<MemRefType>(type);
  if (buffer && !buffer.getLayout().isIdentity())
    std::tie(argument.strides, argument.offset) = buffer.getStridesAndOffset();
  else
    withGaps = false;
  if (ShapedType::isDynamic(argument.offset))
    argument.offset = withGaps ? below(4) : 0;
  // Dynamic strides step over everything that the other dimensions span.
  int64_t span = 1;
  for (bool isDynamicTurn : {false, true})
    for (auto [size, stride] : llvm::reverse(llvm::zip_equal(argument.sizes, argument.strides))) {
      if (ShapedType::isDynamic(stride) != isDynamicTurn)
        continue;
      if (isDynamicTurn)
        stride = span + (withGaps ? below(2) : 0);
      span += std::max<int64_t>(size - 1, 0) * std::max<int64_t>(stride, 0);
    }
  bool isEmpty = llvm::is_contained(argument.sizes, 0);
  argument.words.resize(isEmpty ? 0 : (argument.offset + span) * argument.encoding.parts);
}

void Inputs::fill(Argument &argument, Style style) {
  const Encoding &encoding = argument.encoding;
  // One NaN among the terms of a sum would hide all the others.
  bool isSparse = style == Style::Edges && argument.words.size() > 2 && below(2);
  bool isUniform = encoding.bits == 1 && style == Style::Edges;
  uint64_t uniform = below(2);
  for (uint64_t &word : argument.words) {
    Style own = isSparse && below(argument.words.size()) > 1 ? Style::Signed : style;
    if (encoding.semantics)
      word = encoding.fromReal(drawReal(encoding, own));
    else
      word = isUniform ? uniform : encoding.truncate(drawInteger(encoding.bits, own));
  }
}

Input Inputs::draw(unsigned number) {
  bool isPlain = number < kPlainInputs;
  // Sizes that are all the same fit most code.
  int64_t commonSize = isPlain ? 2 + number % 3 : drawSize();
  bool sharesSize = isPlain ? number < 3 : below(3) == 0;
  Style commonStyle = drawStyle();
  bool sharesStyle = below(2);

  Input input;
  for (Type type : types) {
    Argument argument{{Encoding(getElementTypeOrSelf(type)), runTimeShape(type), {}}, {}};
    for (int64_t &size : argument.sizes)
      if (ShapedType::isDynamic(size))
        size = sharesSize ? commonSize : drawSize();
    layOut(argument, type, /*withGaps=*/!isPlain);
    fill(argument, isPlain ? Style::Plain : sharesStyle ? commonStyle : drawStyle());
    // Random values are hardly ever equal.
    if (!input.empty() && !isPlain && below(8) == 0)
      if (const Argument &other = input[below(input.size())];
          other.encoding.part == argument.encoding.part &&
          other.words.size() == argument.words.size())
        argument.words = other.words;
    input.push_back(std::move(argument));
  }
  return input;
}

Input Inputs::vary(Input input) {
  for (Argument &argument : input)
    if (!argument.sizes.empty() || argument.encoding.semantics)
      fill(argument, drawStyle());
  nudge(input);
  return input;
}

bool Inputs::nudge(Input &input) {
  constexpr int kValues = -1;
  SmallVector<std::pair<size_t, int>> knobs;
  for (auto [number, type] : llvm::enumerate(types)) {
    for (auto [dimension, size] : llvm::enumerate(runTimeShape(type)))
      if (ShapedType::isDynamic(size))
        knobs.append(2, {number, dimension});
    const Argument &argument = input[number];
    if (!argument.encoding.semantics)
      knobs.append(argument.sizes.empty() ? 2 : 1, {number, kValues});
  }
  if (knobs.empty())
    return false;
  auto [number, dimension] = anyOf(knobs);
  Argument &argument = input[number];
  if (dimension != kValues) {
    argument.sizes[dimension] = std::clamp<int64_t>(drawRelated(input), avoidsEmpty, elements);
    layOut(argument, types[number], /*withGaps=*/below(2));
    fill(argument, anyOf(std::array{Style::Plain, Style::Signed, Style::Edges}));
  } else if (argument.sizes.empty()) {
    argument.words[0] = argument.encoding.truncate(drawRelated(input));
  } else {
    fill(argument, below(2) ? Style::Indices : Style::Plain);
  }
  return true;
}

} // namespace tlsp::evidence
