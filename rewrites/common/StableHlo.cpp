#include "rewrites/common/StableHlo.h"

#include "mlir/IR/BuiltinTypes.h"
#include "llvm/ADT/SmallBitVector.h"

namespace tlsp {
namespace {

/// The `<{...}>` of an unregistered op. A registered op shows its own as attributes.
DictionaryAttr propertiesOf(Operation *op) {
  return op->isRegistered() ? nullptr
                            : dyn_cast_or_null<DictionaryAttr>(op->getPropertiesAsAttribute());
}

Attribute listOf(Operation *op) {
  DictionaryAttr properties = propertiesOf(op);
  if (!properties)
    return op->getAttrDictionary().get(BroadcastInDim::kDims);
  // We could not keep a property that we do not know.
  return properties.size() == 1 && !op->getDiscardableAttr(BroadcastInDim::kDims)
             ? properties.get(BroadcastInDim::kDims)
             : nullptr;
}

std::optional<SmallVector<int64_t>> integersOf(Attribute list) {
  if (auto array = dyn_cast_or_null<DenseI64ArrayAttr>(list))
    return llvm::to_vector(array.asArrayRef());
  // A splat can claim any length.
  constexpr int64_t kMaxRank = 1024;
  auto dense = dyn_cast_or_null<DenseIntElementsAttr>(list);
  if (dense && dense.getType().getRank() == 1 && dense.getElementType().isSignlessInteger(64) &&
      dense.size() <= kMaxRank)
    return llvm::to_vector(dense.getValues<int64_t>());
  return std::nullopt;
}

bool isWellFormed(const BroadcastInDim &broadcast) {
  RankedTensorType from = broadcast.sourceType, to = broadcast.resultType;
  if (from.getElementType() != to.getElementType() || !to.hasStaticShape() ||
      std::ssize(broadcast.dims) != from.getRank())
    return false;
  llvm::SmallBitVector taken(to.getRank());
  for (auto [size, dim] : llvm::zip(from.getShape(), broadcast.dims)) {
    if (dim < 0 || dim >= to.getRank() || taken[dim])
      return false;
    if (size != 1 && ShapedType::isStatic(size) && size != to.getDimSize(dim))
      return false;
    taken.set(dim);
  }
  return true;
}

Operation *makeLike(Operation *model, OpBuilder &builder, StringRef name, Value source, Type type,
                    StringRef listName, ArrayRef<int64_t> values) {
  NamedAttribute list(listName, isa<DenseI64ArrayAttr>(listOf(model))
                                    ? Attribute(builder.getDenseI64ArrayAttr(values))
                                    : builder.getI64TensorAttr(values));
  OperationState state(model->getLoc(), name, source, type);
  if (propertiesOf(model))
    state.propertiesAttr = builder.getDictionaryAttr(list);
  else
    state.attributes.push_back(list);
  return builder.create(state);
}

} // namespace

std::optional<BroadcastInDim> BroadcastInDim::read(Operation *op) {
  if (op->getName().getStringRef() != kName || op->getNumOperands() != 1 ||
      op->getNumResults() != 1 || op->getNumRegions() != 0 || op->getNumSuccessors() != 0)
    return std::nullopt;
  auto from = dyn_cast<RankedTensorType>(op->getOperand(0).getType());
  auto to = dyn_cast<RankedTensorType>(op->getResult(0).getType());
  auto dims = integersOf(listOf(op));
  if (!from || !to || !dims)
    return std::nullopt;
  BroadcastInDim broadcast{op, from, to, std::move(*dims)};
  return isWellFormed(broadcast) ? std::optional(broadcast) : std::nullopt;
}

Operation *BroadcastInDim::makeBroadcast(OpBuilder &builder, Value source, Type type,
                                         ArrayRef<int64_t> newDims) const {
  return makeLike(op, builder, kName, source, type, kDims, newDims);
}

Operation *BroadcastInDim::makeTranspose(OpBuilder &builder, Value source, Type type,
                                         ArrayRef<int64_t> permutation) const {
  return makeLike(op, builder, "stablehlo.transpose", source, type, "permutation", permutation);
}

void BroadcastInDim::passAttributesTo(Operation *heir) const {
  for (NamedAttribute attribute : op->getDiscardableAttrs())
    if (attribute.getName() != kDims)
      heir->setDiscardableAttr(attribute.getName(), attribute.getValue());
}

} // namespace tlsp
