#include "server/supervision/Heap.h"

#include "llvm/Support/Process.h"

#include <csignal>
#include <fstream>
#include <malloc.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

namespace tlsp {
namespace {

constexpr size_t kReserve = 512 << 20, kLargestOnHeap = 32 << 20, kHugePage = 2 << 20;
/// On the low side of what models take, since a page that is cleared and not used is wasted.
constexpr size_t kBytesPerValueName = 200;

char *heap = nullptr;

/// A page at a time, since the kernel keeps the heap from growing during each call.
void *populateUpTo(void *end) {
  for (char *page = heap; page + kHugePage <= end; page += kHugePage)
    madvise(page, kHugePage, MADV_POPULATE_WRITE);
  return nullptr;
}

} // namespace

void reserveHeap() {
  rlimit space;
  if (getrlimit(RLIMIT_AS, &space) != 0 || space.rlim_cur != RLIM_INFINITY)
    return;
  mallopt(M_MMAP_THRESHOLD, kLargestOnHeap);
  mallopt(M_TRIM_THRESHOLD, 2 * kReserve);
  mallopt(M_TOP_PAD, kReserve);
  heap = reinterpret_cast<char *>(
      llvm::alignAddr(sbrk(0), llvm::Align(llvm::sys::Process::getPageSizeEstimate())));
  void *volatile growth = malloc(kLargestOnHeap / 2);
  madvise(heap, kReserve, MADV_HUGEPAGE);
  free(growth);
}

void prepareHeapFor(StringRef text) {
  size_t needed = text.size() + text.count('%') * kBytesPerValueName;
  if (!heap || needed < kHugePage)
    return;
  // The watchdog's signal is for the thread that it watches.
  sigset_t blocked;
  sigfillset(&blocked);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setsigmask_np(&attributes, &blocked);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  pthread_t thread;
  pthread_create(&thread, &attributes, populateUpTo,
                 heap + std::min(mallinfo2().uordblks + needed, kReserve));
  pthread_attr_destroy(&attributes);
}

size_t residentBytes() {
  size_t total = 0, resident = 0;
  std::ifstream("/proc/self/statm") >> total >> resident;
  return resident * llvm::sys::Process::getPageSizeEstimate();
}

} // namespace tlsp
