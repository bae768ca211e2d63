// The LLVM and MLIR vocabulary that every layer uses unqualified.
#pragma once

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"

namespace tlsp {
using namespace mlir;
} // namespace tlsp
