#include "rewrites/common/Attributes.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "llvm/Support/FormatVariadic.h"

namespace tlsp {

SmallVector<NamedAttribute> extraAttributes(Operation *op) {
  // Named linalg ops cache their maps in an attribute that has no text.
  return llvm::filter_to_vector(op->getDiscardableAttrs(), [](NamedAttribute attribute) {
    return attribute.getName() != linalg::LinalgDialect::kMemoizedIndexingMapsAttrName;
  });
}

std::string whyAttributeIsLost(Operation *op, const Names &names, StringRef own) {
  for (NamedAttribute attribute : extraAttributes(op))
    if (attribute.getName() != own)
      return llvm::formatv("the attribute `{0}` of {1} would be lost", attribute.getName().strref(),
                           names.of(op->getResult(0)));
  return {};
}

std::string whyAttributeClashes(Operation *op, StringRef target, StringRef harmless) {
  for (NamedAttribute attribute : extraAttributes(op))
    if (attribute.getName() != harmless &&
        llvm::is_contained(OperationName(target, op->getContext()).getAttributeNames(),
                           attribute.getName()))
      return llvm::formatv("the attribute `{0}` has a meaning of its own on `{1}`",
                           attribute.getName().strref(), target);
  return {};
}

} // namespace tlsp
