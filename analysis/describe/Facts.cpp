#include "analysis/describe/Facts.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/AsmState.h"
#include "mlir/Interfaces/LoopLikeInterface.h"
#include "llvm/Support/CheckedArithmetic.h"
#include "llvm/Support/FormatVariadic.h"

namespace tlsp {
namespace {

constexpr size_t kLongestText = 400;
constexpr int64_t kMostElementsShown = 16;

std::optional<uint64_t> times(std::optional<uint64_t> a, std::optional<uint64_t> b) {
  return a && b ? llvm::checkedMulUnsigned(*a, *b) : std::nullopt;
}

std::optional<uint64_t> elementCount(ShapedType type) {
  if (auto vector = dyn_cast<VectorType>(type);
      !type.hasStaticShape() || (vector && vector.isScalable()))
    return std::nullopt;
  std::optional<uint64_t> count = 1;
  for (int64_t size : type.getShape())
    count = times(count, size);
  return count;
}

std::optional<uint64_t> sizeInBits(Type type) {
  if (auto shaped = dyn_cast<ShapedType>(type))
    return times(elementCount(shaped), sizeInBits(shaped.getElementType()));
  if (auto complex = dyn_cast<ComplexType>(type))
    return times(2, sizeInBits(complex.getElementType()));
  if (type.isIndex())
    return IndexType::kInternalStorageBitWidth;
  return type.isIntOrFloat() ? std::optional<uint64_t>(type.getIntOrFloatBitWidth()) : std::nullopt;
}

template <typename T>
std::string printAbridged(T thing) {
  std::string text;
  llvm::raw_string_ostream out(text);
  AsmState state(thing.getContext(), OpPrintingFlags().elideLargeElementsAttrs(kMostElementsShown));
  thing.print(out, state);
  return text.size() > kLongestText ? text.substr(0, kLongestText) + "..." : text;
}

std::optional<uint64_t> countSteps(OpFoldResult lower, OpFoldResult upper, OpFoldResult step,
                                   bool isUnsigned) {
  SmallVector<APInt, 3> wide;
  for (OpFoldResult bound : {lower, upper, step}) {
    auto constant = getConstantAPIntValue(bound);
    if (!constant || constant->first.getBitWidth() > 64)
      return std::nullopt;
    wide.push_back(isUnsigned ? constant->first.zext(128) : constant->first.sext(128));
  }
  if (!wide[2].isStrictlyPositive())
    return std::nullopt;
  return wide[1].sle(wide[0]) ? 0 : (wide[1] - wide[0] + wide[2] - 1).udiv(wide[2]).getZExtValue();
}

} // namespace

std::string withCommas(uint64_t number) { return llvm::formatv("{0:N}", number); }

std::string describeBytes(uint64_t bytes) {
  if (bytes < 1024)
    return withCommas(bytes) + (bytes == 1 ? " byte" : " bytes");
  unsigned power = llvm::Log2_64(bytes) / 10;
  return llvm::formatv("{0:F1} {1}iB ({2} bytes)",
                       double(bytes) / double(uint64_t(1) << (10 * power)), "KMGTPE"[power - 1],
                       withCommas(bytes));
}

std::optional<uint64_t> sizeInBytes(Type type) {
  std::optional<uint64_t> bits = sizeInBits(type);
  return bits ? std::optional(llvm::divideCeil(*bits, 8)) : std::nullopt;
}

std::string describeShape(Type type) {
  auto shaped = dyn_cast<ShapedType>(type);
  if (!shaped)
    return "";
  if (!shaped.hasRank())
    return "unknown rank";
  auto vector = dyn_cast<VectorType>(type);
  SmallVector<std::string> sizes;
  for (auto [index, size] : llvm::enumerate(shaped.getShape()))
    sizes.push_back(ShapedType::isDynamic(size)
                        ? "?"
                        : std::to_string(size) +
                              (vector && vector.getScalableDims()[index] ? "·vscale" : ""));
  std::string text = llvm::join(sizes, " × ");
  std::optional<uint64_t> count = elementCount(shaped);
  if (count && sizes.size() != 1)
    text += (sizes.empty() ? "" : " = ") + withCommas(*count);
  text += count == 1 ? " element" : " elements";
  if (std::optional<uint64_t> bytes = sizeInBytes(type))
    text += ", " + describeBytes(*bytes);
  return text;
}

std::string abridged(Attribute attribute) { return printAbridged(attribute); }

std::string abridged(Type type) { return printAbridged(type); }

std::optional<uint64_t> tripCount(Operation *op) {
  auto loop = dyn_cast<LoopLikeOpInterface>(op);
  if (!loop)
    return std::nullopt;
  auto lower = loop.getLoopLowerBounds(), upper = loop.getLoopUpperBounds(),
       steps = loop.getLoopSteps();
  if (!lower || !upper || !steps)
    return std::nullopt;
  auto counted = dyn_cast<scf::ForOp>(op);
  std::optional<uint64_t> count = 1;
  for (auto [from, to, step] : llvm::zip(*lower, *upper, *steps))
    count = times(count, countSteps(from, to, step, counted && counted.getUnsignedCmp()));
  return count;
}

} // namespace tlsp
