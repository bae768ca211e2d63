// The entries through which the machine runs both versions of a function.
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "rewrites/evidence/Admission.h"
#include "rewrites/evidence/Emitter.h"
#include "rewrites/evidence/Lowering.h"

namespace tlsp::evidence {
namespace {

/// Keeps the two sides apart, and both away from the names of libc and libm.
std::string sideName(Side side, StringRef name) { return (entryName(side) + "." + name).str(); }

Operation *copyInto(ModuleOp module, Operation *symbol, Side side) {
  Operation *copy = symbol->clone();
  module.push_back(copy);
  SymbolTable::setSymbolName(copy, sideName(side, SymbolTable::getSymbolName(symbol)));
  SymbolTable::setSymbolVisibility(copy, SymbolTable::Visibility::Private);
  copy->walk([&](Operation *op) {
    // Attributes such as `llvm.noalias` or `bufferization.writable` would steer the lowering.
    op->setDiscardableAttrs(ArrayRef<NamedAttribute>());
    if (auto call = dyn_cast<func::CallOp>(op)) {
      call.setCallee(sideName(side, call.getCallee()));
    } else if (auto get = dyn_cast<memref::GetGlobalOp>(op)) {
      get.setName(sideName(side, get.getName()));
    } else if (auto function = dyn_cast<func::FuncOp>(op)) {
      function.removeArgAttrsAttr();
      function.removeResAttrsAttr();
    }
  });
  return copy;
}

Value makeArgument(Emitter &emit, BlockArgument argument) {
  Type type = argument.getType();
  Value number = emit.index(argument.getArgNumber());
  auto field = [&](int64_t known, int64_t which) -> OpFoldResult {
    if (ShapedType::isStatic(known))
      return emit.getIndexAttr(known);
    return emit.call(hook::kLayout, {number, emit.index(which)});
  };
  auto filled = [&](ArrayRef<OpFoldResult> sizes, Attribute space) -> Value {
    Value buffer = memref::AllocOp::create(emit, sizes, getElementTypeOrSelf(type), space);
    emit.call(hook::kFill, {number, memref::ExtractAlignedPointerAsIndexOp::create(emit, buffer)});
    return buffer;
  };
  SmallVector<OpFoldResult> sizes, strides;
  for (auto [dimension, size] : llvm::enumerate(runTimeShape(type)))
    sizes.push_back(field(size, kFirstSize + 2 * dimension));

  auto bufferType = dyn_cast<MemRefType>(type);
  if (!bufferType)
    return emit.contents(filled(sizes, {}), type);
  if (bufferType.getLayout().isIdentity())
    return filled(sizes, bufferType.getMemorySpace());
  auto [knownStrides, offset] = bufferType.getStridesAndOffset();
  for (auto [dimension, stride] : llvm::enumerate(knownStrides))
    strides.push_back(field(stride, kFirstStride + 2 * dimension));
  Value flat = filled(field(ShapedType::kDynamic, kLength), bufferType.getMemorySpace());
  return memref::ReinterpretCastOp::create(emit, bufferType, flat, field(offset, kOffset), sizes,
                                           strides);
}

/// Turns a copy of the function into an entry. Without a call, no type has to cross a boundary.
void makeEntry(func::FuncOp entry, Side side, ArrayRef<memref::GlobalOp> globals, Probes &probes) {
  entry.setName(entryName(side));
  entry.setPublic();
  Block &first = entry.front();
  Emitter prologue(&first.front(), probes);
  Values arguments;
  for (BlockArgument argument : first.getArguments()) {
    arguments.push_back(makeArgument(prologue, argument));
    argument.replaceAllUsesWith(arguments.back());
  }
  first.eraseArguments(0, first.getNumArguments());
  entry.setFunctionType(prologue.getFunctionType({}, {}));

  for (func::ReturnOp exit : opsIn<func::ReturnOp>(entry)) {
    Emitter emit(exit, probes);
    for (auto [number, result] : llvm::enumerate(exit.getOperands()))
      emit.observe(result, "result " + std::to_string(number));
    for (auto [number, argument] : llvm::enumerate(arguments))
      if (isa<MemRefType>(argument.getType()))
        emit.observe(argument, "argument " + std::to_string(number));
    for (memref::GlobalOp global : globals)
      emit.observe(
          memref::GetGlobalOp::create(emit, global.getType(), sideName(side, global.getName())),
          ("@" + global.getName()).str());
    exit->setOperands({});
  }
}

memref::GlobalOp namesake(memref::GlobalOp global, func::FuncOp neighbour) {
  auto found =
      SymbolTable::lookupNearestSymbolFrom<memref::GlobalOp>(neighbour, global.getSymNameAttr());
  return found && found.getType() == global.getType() && !found.isExternal() ? found : nullptr;
}

/// The mutable globals that either side uses and that both define.
SmallVector<memref::GlobalOp> sharedGlobals(func::FuncOp before, func::FuncOp after) {
  SmallVector<memref::GlobalOp> globals;
  for (func::FuncOp function : {before, after})
    for (Operation *symbol : reachableSymbols(function))
      if (auto global = dyn_cast<memref::GlobalOp>(symbol);
          global && !global.getConstant() && namesake(global, before) && namesake(global, after) &&
          !llvm::is_contained(globals, namesake(global, before)))
        globals.push_back(namesake(global, before));
  return globals;
}

} // namespace

OwningOpRef<ModuleOp> buildHarness(func::FuncOp before, func::FuncOp after, Probes &probes) {
  OwningOpRef<ModuleOp> module = ModuleOp::create(UnknownLoc::get(before.getContext()));
  Emitter::declareHooks(*module);
  SmallVector<memref::GlobalOp> globals = sharedGlobals(before, after);
  for (auto [side, function] : {std::pair(Side::Before, before), std::pair(Side::After, after)}) {
    SmallVector<Operation *> symbols = reachableSymbols(function);
    for (memref::GlobalOp global : globals)
      if (Operation *own = namesake(global, function); !llvm::is_contained(symbols, own))
        symbols.push_back(own);
    for (Operation *symbol : llvm::drop_begin(symbols))
      copyInto(*module, symbol, side);
    if (llvm::any_of(symbols, [&](Operation *user) {
          return !SymbolTable::symbolKnownUseEmpty(function.getSymNameAttr(), user);
        }))
      copyInto(*module, function, side);
    makeEntry(cast<func::FuncOp>(copyInto(*module, function, side)), side, globals, probes);
  }
  return module;
}

} // namespace tlsp::evidence
