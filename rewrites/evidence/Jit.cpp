#include "rewrites/evidence/Jit.h"

#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "rewrites/evidence/Probes.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/ExecutionEngine/Orc/JITTargetMachineBuilder.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/Transforms/Utils/Local.h"

#include <bit>
#include <cmath>

namespace tlsp::evidence {
namespace {

using llvm::Instruction;

template <typename To, typename From>
To convertReal(From value) {
  return static_cast<To>(value);
}

/// A bf16 result travels in the low bits of a float register.
float doubleToBFloat(double value) {
  APFloat number(value);
  bool isInexact = false;
  number.convert(APFloat::BFloat(), APFloat::rmNearestTiesToEven, &isInexact);
  return std::bit_cast<float>(static_cast<uint32_t>(number.bitcastToAPInt().getZExtValue()));
}

/// Follows every bf16 operation, for which `APFloat` would be too slow.
float floatToBFloat(float value) {
  uint32_t bits = std::bit_cast<uint32_t>(value);
  uint32_t toNearestEven = 0x7fff + ((bits >> 16) & 1);
  return std::bit_cast<float>(std::isnan(value) ? 0x7fc0 : (bits + toNearestEven) >> 16);
}

template <typename Real>
Real integerPower(Real base, int exponent) {
  return std::pow(base, static_cast<Real>(exponent));
}

template <typename Real>
Real inverseRoot(Real value) {
  return 1 / std::sqrt(value);
}

/// Generated code calls these, and the C library does not have them.
SmallVector<HostFunction> compilerHelpers() {
  return {{"__extendhfsf2", convertReal<float, _Float16>},
          {"__truncsfhf2", convertReal<_Float16, float>},
          {"__truncdfhf2", convertReal<_Float16, double>},
          {"__truncsfbf2", floatToBFloat},
          {"__truncdfbf2", doubleToBFloat},
          {"__powisf2", integerPower<float>},
          {"__powidf2", integerPower<double>},
          {"rsqrtf", inverseRoot<float>},
          {"rsqrt", inverseRoot<double>}};
}

class Guards : llvm::IRBuilder<> {
public:
  explicit Guards(llvm::Module &module) : IRBuilder(module.getContext()), module(module) {}

  void addTo(llvm::Function &function) {
    for (Instruction &instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
      // The promises were tested; the code generator must not act on them.
      instruction.dropPoisonGeneratingAnnotations();
      if (isa<llvm::FPMathOperator>(instruction))
        instruction.copyFastMathFlags(llvm::FastMathFlags());
      guard(instruction);
    }
    SmallVector<std::pair<const llvm::BasicBlock *, const llvm::BasicBlock *>> backEdges;
    llvm::FindFunctionBackedges(function, backEdges);
    for (auto [latch, header] : backEdges) {
      SetInsertPoint(const_cast<Instruction *>(latch->getTerminator()));
      call(hook::kStep, {});
    }
    SetInsertPoint(&function.front().front());
    if (function.getName() != entryName(Side::Before) &&
        function.getName() != entryName(Side::After)) {
      call(hook::kStep, {});
      return;
    }
    for (llvm::GlobalVariable &global : module.globals())
      call(hook::kGlobal, {&global, sizeOf(global.getValueType()), getInt64(!global.isConstant())});
  }

private:
  void guard(Instruction &instruction) {
    SetInsertPoint(&instruction);
    auto access = [&](llvm::Value *address, llvm::Value *bytes, bool isWrite) {
      call(hook::kAccess, {address, bytes, getInt64(isWrite)});
    };
    if (auto *load = dyn_cast<llvm::LoadInst>(&instruction)) {
      access(load->getPointerOperand(), sizeOf(load->getType()), /*isWrite=*/false);
    } else if (auto *store = dyn_cast<llvm::StoreInst>(&instruction)) {
      access(store->getPointerOperand(), sizeOf(store->getValueOperand()->getType()),
             /*isWrite=*/true);
    } else if (isa<llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(instruction)) {
      access(instruction.getOperand(0), sizeOf(instruction.getOperand(1)->getType()),
             /*isWrite=*/true);
    } else if (auto *copy = dyn_cast<llvm::MemTransferInst>(&instruction)) {
      access(copy->getRawSource(), copy->getLength(), /*isWrite=*/false);
      access(copy->getRawDest(), copy->getLength(), /*isWrite=*/true);
    } else if (auto *slot = dyn_cast<llvm::AllocaInst>(&instruction)) {
      llvm::Value *count = CreateZExt(slot->getArraySize(), getInt64Ty());
      slot->replaceAllUsesWith(
          call(hook::kAllocate, CreateMul(count, sizeOf(slot->getAllocatedType())), getPtrTy()));
      slot->eraseFromParent();
    }
  }

  llvm::Value *sizeOf(llvm::Type *type) {
    return getInt64(module.getDataLayout().getTypeAllocSize(type));
  }

  llvm::Value *call(StringRef name, ArrayRef<llvm::Value *> arguments,
                    llvm::Type *result = nullptr) {
    auto types =
        llvm::map_to_vector(arguments, [](llvm::Value *value) { return value->getType(); });
    auto *type = llvm::FunctionType::get(result ? result : getVoidTy(), types, /*isVarArg=*/false);
    return CreateCall(module.getOrInsertFunction(name, type), arguments);
  }

  llvm::Module &module;
};

/// Memref descriptors are built only to be taken apart, and the fast instruction selector gives up
/// on them.
void dissolveDescriptors(llvm::Function &function) {
  for (Instruction &instruction : llvm::instructions(function))
    if (auto *extract = dyn_cast<llvm::ExtractValueInst>(&instruction))
      if (llvm::Value *part =
              llvm::FindInsertedValue(extract->getAggregateOperand(), extract->getIndices()))
        extract->replaceAllUsesWith(part);
  for (llvm::BasicBlock &block : llvm::reverse(function))
    for (Instruction &instruction : llvm::make_early_inc_range(llvm::reverse(block)))
      if (llvm::isInstructionTriviallyDead(&instruction))
        instruction.eraseFromParent();
}

} // namespace

void prepareCompiler(MLIRContext &context) {
  llvm::InitializeNativeTarget();
  llvm::InitializeNativeTargetAsmPrinter();
  registerBuiltinDialectTranslation(context);
  registerLLVMDialectTranslation(context);
}

llvm::Expected<std::unique_ptr<ExecutionEngine>> compileGuarded(ModuleOp lowered,
                                                                ArrayRef<HostFunction> hooks) {

  // The baseline processor gives the same bits on every machine, and fuses no multiplication.
  auto target = llvm::orc::JITTargetMachineBuilder(llvm::Triple(llvm::sys::getProcessTriple()))
                    .setCodeGenOptLevel(llvm::CodeGenOptLevel::None)
                    .setCodeModel(llvm::CodeModel::Small)
                    .setRelocationModel(llvm::Reloc::PIC_)
                    .createTargetMachine();
  if (!target)
    return target.takeError();

  llvm::DataLayout layout = (*target)->createDataLayout();
  auto translate = [&](Operation *op, llvm::LLVMContext &context) {
    context.setDiscardValueNames(true);
    std::unique_ptr<llvm::Module> module = translateModuleToLLVMIR(op, context);
    if (!module)
      return module;
    module->setDataLayout(layout);
    for (llvm::Function &function : *module)
      if (!function.isDeclaration()) {
        dissolveDescriptors(function);
        Guards(*module).addTo(function);
      }
    return module;
  };
  ExecutionEngineOptions options;
  options.llvmModuleBuilder = translate;
  options.jitCodeGenOptLevel = llvm::CodeGenOptLevel::None;
  options.enableGDBNotificationListener = false;
  options.enablePerfNotificationListener = false;
  auto engine = ExecutionEngine::create(lowered, options, std::move(*target));
  if (engine)
    (*engine)->registerSymbols([&](llvm::orc::MangleAndInterner intern) {
      llvm::orc::SymbolMap symbols;
      SmallVector<HostFunction> functions = compilerHelpers();
      llvm::append_range(functions, hooks);
      for (const HostFunction &function : functions)
        symbols[intern(function.name)] = {llvm::orc::ExecutorAddr::fromPtr(function.address),
                                          llvm::JITSymbolFlags::Exported};
      return symbols;
    });
  return engine;
}

} // namespace tlsp::evidence
