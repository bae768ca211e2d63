// A worker's memory. Page faults are up to a quarter of the time that reading a model takes.
#pragma once

#include "analysis/Text.h"

namespace tlsp {

/// Sanitizers reserve terabytes.
constexpr bool kMayCapMemory = LLVM_ADDRESS_SANITIZER_BUILD + LLVM_THREAD_SANITIZER_BUILD == 0;

/// Reserves address space for the heap, which costs no memory until it is used, and lets the kernel
/// back it with huge pages.
void reserveHeap();

/// Has the kernel clear, on another core, the pages that reading `text` is about to need. The
/// thread that asks for them takes no lock and writes nothing, so the process may still fork.
void prepareHeapFor(StringRef text);

/// The memory that this process has in use.
size_t residentBytes();

} // namespace tlsp
