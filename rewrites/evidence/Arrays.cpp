#include "rewrites/evidence/Arrays.h"

#include "llvm/ADT/StringExtras.h"

#include <charconv>

namespace tlsp::evidence {

Encoding::Encoding(Type element) {
  auto complex = dyn_cast<ComplexType>(element);
  part = complex ? complex.getElementType() : element;
  parts = complex ? 2 : 1;
  bits = widthOf(part);
  bytes = llvm::PowerOf2Ceil(llvm::divideCeil(bits, 8));
  if (auto real = dyn_cast<FloatType>(part)) {
    semantics = &real.getFloatSemantics();
    largest = APFloat::getLargest(*semantics).convertToDouble();
    smallest = APFloat::getSmallest(*semantics).convertToDouble();
  }
}

uint64_t Encoding::fromReal(double value) const {
  if (bits == 32)
    return std::bit_cast<uint32_t>(static_cast<float>(value));
  APFloat number(value);
  bool isInexact = false;
  number.convert(*semantics, APFloat::rmNearestTiesToEven, &isInexact);
  return number.bitcastToAPInt().getZExtValue();
}

double Encoding::toReal(uint64_t word) const {
  if (bits == 32)
    return std::bit_cast<float>(static_cast<uint32_t>(word));
  return APFloat(*semantics, APInt(bits, word)).convertToDouble();
}

std::string Encoding::format(ArrayRef<uint64_t> words) const {
  auto formatPart = [&](uint64_t word) -> std::string {
    if (bits == 1)
      return word ? "true" : "false";
    if (!semantics)
      return part.isUnsignedInteger() ? std::to_string(word)
                                      : std::to_string(llvm::SignExtend64(word, bits));
    double value = toReal(word);
    if (std::isnan(value))
      return "nan";
    char digits[32];
    char *end = bits == 64 ? std::to_chars(digits, std::end(digits), value).ptr
                           : std::to_chars(digits, std::end(digits), static_cast<float>(value)).ptr;
    std::string text(digits, end);
    return text.find_first_of(".ei") == std::string::npos ? text + ".0" : text;
  };
  if (parts == 1)
    return formatPart(words[0]);
  return "(" + formatPart(words[0]) + ", " + formatPart(words[1]) + ")";
}

void forEachPlace(ArrayRef<int64_t> sizes, ArrayRef<int64_t> strides, int64_t offset,
                  function_ref<void(int64_t)> visit) {
  if (sizes.empty())
    return visit(offset);
  if (llvm::is_contained(sizes, 0))
    return;
  for (int64_t step = 0; step < sizes.front(); ++step)
    forEachPlace(sizes.drop_front(), strides.drop_front(), offset + step * strides.front(), visit);
}

std::string formatSizes(ArrayRef<int64_t> sizes) {
  return llvm::join(llvm::map_range(sizes, llvm::itostr), "x");
}

std::string format(const Argument &argument) {
  constexpr size_t kShown = 16;
  const Encoding &encoding = argument.encoding;
  SmallVector<std::string> elements;
  forEachPlace(argument.sizes, argument.strides, argument.offset, [&](int64_t place) {
    if (elements.size() < kShown)
      elements.push_back(
          encoding.format(ArrayRef(argument.words).drop_front(place * encoding.parts)));
    else if (elements.size() == kShown)
      elements.push_back("...");
  });
  if (argument.sizes.empty())
    return elements.front();
  return formatSizes(argument.sizes) + " [" + llvm::join(elements, ", ") + "]";
}

} // namespace tlsp::evidence
