// Compiles a lowered module to machine code that asks before it touches memory or loops again.
#pragma once

#include "analysis/Llvm.h"
#include "mlir/ExecutionEngine/ExecutionEngine.h"
#include "mlir/IR/BuiltinOps.h"

namespace tlsp::evidence {

/// The functions that compiled code calls besides those of Probes.h.
namespace hook {
/// (address, bytes, isWrite), before each access.
inline constexpr llvm::StringLiteral kAccess = "tlsp.access";
/// (address, bytes, isWritable), for each global when an entry starts.
inline constexpr llvm::StringLiteral kGlobal = "tlsp.global";
/// (), at each call and each turn of a loop.
inline constexpr llvm::StringLiteral kStep = "tlsp.step";
/// (bytes) -> address, for heap and stack alike.
inline constexpr llvm::StringLiteral kAllocate = "malloc";
} // namespace hook

struct HostFunction {
  template <typename Function>
  HostFunction(StringRef name, Function *function)
      : name(name), address(reinterpret_cast<void *>(function)) {}
  StringRef name;
  void *address;
};

/// Comes before `compileGuarded`.
void prepareCompiler(MLIRContext &context);

/// Besides `hooks`, the code can call libm and the compiler's own helpers.
llvm::Expected<std::unique_ptr<ExecutionEngine>> compileGuarded(ModuleOp lowered,
                                                                ArrayRef<HostFunction> hooks);

} // namespace tlsp::evidence
