#include "rewrites/evidence/Admission.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"
#include "mlir/IR/BuiltinDialect.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Support/FormatVariadic.h"

namespace tlsp::evidence {
namespace {

using Refusal = std::optional<std::string>;

/// Dialects in which every op only computes or steers.
constexpr llvm::StringLiteral kWholeDialects[] = {"arith", "cf",  "complex", "index",
                                                  "math",  "scf", "ub"};

/// The ops of other dialects, each between spaces.
constexpr std::pair<llvm::StringLiteral, llvm::StringLiteral> kListedOps[] = {
    {"affine", " apply delinearize_index for if linearize_index load max min parallel store "
               "vector_load vector_store yield "},
    {"bufferization", " alloc_tensor "},
    {"func", " call func return "},
    {"linalg", " index pack softmax unpack yield "},
    {"memref", " alloc alloca alloca_scope alloca_scope.return assume_alignment atomic_rmw cast "
               "collapse_shape copy dealloc dim expand_shape extract_strided_metadata get_global "
               "global load memory_space_cast rank realloc reinterpret_cast reshape store subview "
               "transpose view "},
    {"tensor", " bitcast cast collapse_shape concat dim empty expand_shape extract extract_slice "
               "from_elements generate insert insert_slice pad parallel_insert_slice rank reshape "
               "splat yield "},
    {"vector", " bitcast broadcast compressstore constant_mask contract create_mask deinterleave "
               "expandload extract extract_strided_slice fma from_elements gather insert "
               "insert_strided_slice interleave load mask maskedload maskedstore multi_reduction "
               "outerproduct print reduction scalable.extract scalable.insert scan scatter "
               "shape_cast shuffle step store to_elements transfer_read transfer_write transpose "
               "vscale yield "}};

bool isAllowed(Operation *op) {
  if (!op->isRegistered())
    return false;
  auto [dialect, name] = op->getName().getStringRef().split('.');
  if (llvm::is_contained(kWholeDialects, dialect) || isa<linalg::LinalgOp>(op))
    return true;
  if (dialect == "tosa")
    return name != "custom" && !name.starts_with("variable");
  for (auto [listed, names] : kListedOps)
    if (listed == dialect)
      return names.contains((" " + name + " ").str());
  return false;
}

bool isScalar(Type type) {
  if (auto complex = dyn_cast<ComplexType>(type))
    return isa<Float32Type, Float64Type>(complex.getElementType());
  if (auto integer = dyn_cast<IntegerType>(type))
    return integer.getWidth() >= 1 && integer.getWidth() <= 64;
  return isa<IndexType, Float16Type, BFloat16Type, Float32Type, Float64Type>(type);
}

/// Whether the static ones among `sizes` multiply to more than `limit`.
bool exceeds(ArrayRef<int64_t> sizes, uint64_t limit) {
  uint64_t count = 1;
  for (int64_t size : sizes)
    count = llvm::SaturatingMultiply<uint64_t>(count, std::max<int64_t>(size, 1));
  return count > limit;
}

Refusal checkType(Type type, int64_t elements) {
  if (isScalar(type) || isa<tosa::shapeType>(type))
    return std::nullopt;
  auto tensor = dyn_cast<RankedTensorType>(type);
  // A string or a number as an encoding is only a label.
  bool hasMeaning =
      tensor && tensor.getEncoding() && !isa<BuiltinDialect>(tensor.getEncoding().getDialect());
  auto buffer = dyn_cast<MemRefType>(type);
  if (!isa<TensorType, BaseMemRefType, VectorType>(type) ||
      !isScalar(cast<ShapedType>(type).getElementType()) || hasMeaning ||
      (buffer && !buffer.isStrided()))
    return llvm::formatv("values of type {0} are not supported", type).str();
  auto shaped = cast<ShapedType>(type);
  if (shaped.hasRank() && exceeds(shaped.getShape(), elements))
    return llvm::formatv("{0} has more than {1} elements", type, elements).str();
  return std::nullopt;
}

Refusal checkOp(Operation *op, const Budget &budget) {
  StringRef name = op->getName().getStringRef();
  if (name.starts_with("tlsp."))
    return "it holds an op of an unknown dialect, or one with an error";
  if (!isAllowed(op))
    return (name + " is not among the ops that may be run").str();
  if (auto function = dyn_cast<func::FuncOp>(op); function && function.isExternal())
    return ("@" + function.getName() + " has no body").str();
  if (auto global = dyn_cast<memref::GlobalOp>(op); global && global.isExternal())
    return ("@" + global.getName() + " is defined elsewhere").str();
  if (auto symbol = op->getAttrOfType<FlatSymbolRefAttr>(isa<func::CallOp>(op) ? "callee" : "name");
      isa<func::CallOp, memref::GetGlobalOp>(op) &&
      !SymbolTable::lookupNearestSymbolFrom(op, symbol))
    return ("@" + symbol.getValue() + " is defined elsewhere").str();
  for (NamedAttribute attribute : op->getAttrDictionary())
    if (auto resource = dyn_cast<DenseResourceElementsAttr>(attribute.getValue());
        resource && !resource.getRawHandle().getBlob())
      return "a dense_resource has no data";

  SmallVector<Type> types(op->getResultTypes());
  for (Region &region : op->getRegions())
    for (Block &block : region)
      llvm::append_range(types, block.getArgumentTypes());
  for (Type type : types)
    if (Refusal refusal = checkType(type, budget.elements))
      return refusal;
  if (auto nest = dyn_cast<linalg::LinalgOp>(op);
      nest && exceeds(nest.getStaticLoopRanges(), budget.steps()))
    return llvm::formatv("{0} takes more than {1} steps", name, budget.steps()).str();
  return std::nullopt;
}

} // namespace

SmallVector<Operation *> reachableSymbols(func::FuncOp function) {
  llvm::SmallSetVector<Operation *, 4> found;
  found.insert(function);
  for (size_t next = 0; next < found.size(); ++next)
    found[next]->walk([&](Operation *op) {
      FlatSymbolRefAttr name;
      if (auto call = dyn_cast<func::CallOp>(op))
        name = call.getCalleeAttr();
      else if (auto get = dyn_cast<memref::GetGlobalOp>(op))
        name = get.getNameAttr();
      if (Operation *symbol = name ? SymbolTable::lookupNearestSymbolFrom(op, name) : nullptr)
        found.insert(symbol);
    });
  return llvm::to_vector(found);
}

Refusal whyNotRunnable(func::FuncOp before, func::FuncOp after, const Budget &budget) {
  FunctionType signature = before.getFunctionType();
  if (signature != after.getFunctionType())
    return llvm::formatv("its type changed from {0} to {1}", signature, after.getFunctionType())
        .str();
  for (Type type : llvm::concat<const Type>(signature.getInputs(), signature.getResults()))
    if (isa<UnrankedTensorType, UnrankedMemRefType, tosa::shapeType>(type))
      return llvm::formatv("arguments and results of type {0} are not supported", type).str();

  Refusal refusal;
  for (func::FuncOp function : {before, after})
    for (Operation *symbol : reachableSymbols(function))
      if (symbol
              ->walk<WalkOrder::PreOrder>([&](Operation *op) {
                refusal = checkOp(op, budget);
                return refusal ? WalkResult::interrupt() : WalkResult::advance();
              })
              .wasInterrupted())
        return refusal;
  return std::nullopt;
}

} // namespace tlsp::evidence
