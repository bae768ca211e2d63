#include "server/supervision/Child.h"

#include "server/supervision/Heap.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/ErrorHandling.h"
#include "llvm/Support/xxhash.h"

#include <csignal>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

namespace tlsp {

struct Child::Shared {
  enum State { Running, Returned, Hung, OutOfMemory };
  ActivityBoard board;
  std::atomic<uint64_t> task{0}, progress{0};
  std::atomic<State> state{Running};
};

namespace {

constexpr int kTicksPerSecond = 4;
constexpr uint64_t kActivitySeconds = 2, kTaskSeconds = 60, kBytesPerExtraSecond = 1 << 20;
constexpr rlim_t kMemoryCap = rlim_t(8) << 30, kStackSize = rlim_t(64) << 20;
/// What one activity may allocate, beyond a multiple of its text.
constexpr uint64_t kActivityMemory = uint64_t(1) << 30, kMemoryPerByte = 64;

Child::Shared unsupervised;
Child::Shared *own = &unsupervised;

[[noreturn]] void die(Child::Shared::State state) {
  own->state = state;
  _exit(EXIT_FAILURE);
}

/// Runs on a timer that counts CPU time, so a busy machine is not mistaken for a hang.
void watch(int) {
  static uint64_t serial, ticks, startingPeak;
  rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  uint64_t peak = uint64_t(usage.ru_maxrss) << 10, bytes = own->board.bytes;
  if (std::exchange(serial, own->board.serial) != own->board.serial) {
    ticks = 0;
    startingPeak = peak;
  }
  uint64_t seconds =
      own->board.key ? kActivitySeconds + bytes / kBytesPerExtraSecond : kTaskSeconds;
  if (++ticks > seconds * kTicksPerSecond)
    die(Child::Shared::Hung);
  if (own->board.key && peak - startingPeak > kActivityMemory + bytes * kMemoryPerByte)
    die(Child::Shared::OutOfMemory);
}

void setLimit(int resource, rlim_t wanted, bool mayRaise) {
  rlimit limit;
  getrlimit(resource, &limit);
  limit.rlim_cur = std::min(wanted, mayRaise ? limit.rlim_max : limit.rlim_cur);
  setrlimit(resource, &limit);
}

void confine() {
  setLimit(RLIMIT_CORE, 0, false);
  setLimit(RLIMIT_STACK, kStackSize, true);
  if (kMayCapMemory)
    setLimit(RLIMIT_DATA, kMemoryCap, false);
  std::set_new_handler([] { die(Child::Shared::OutOfMemory); });
  llvm::install_bad_alloc_error_handler(
      [](void *, const char *, bool) { die(Child::Shared::OutOfMemory); });
  reserveHeap();

  struct sigaction action = {};
  action.sa_handler = watch;
  action.sa_flags = SA_RESTART;
  sigaction(SIGPROF, &action, nullptr);
  timeval tick{0, 1'000'000 / kTicksPerSecond};
  itimerval timer{tick, tick};
  setitimer(ITIMER_PROF, &timer, nullptr);
}

void closeAllBut(ArrayRef<int> kept) {
  SmallVector<int> sorted(kept);
  llvm::sort(sorted);
  unsigned from = STDERR_FILENO + 1;
  for (int descriptor : sorted) {
    if (unsigned(descriptor) > from)
      close_range(from, descriptor - 1, 0);
    from = descriptor + 1;
  }
  close_range(from, ~0u, 0);
}

} // namespace

Child::Child(ArrayRef<int> kept, function_ref<int()> work) {
  void *memory =
      mmap(nullptr, sizeof(Shared), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED)
    throw std::system_error(errno, std::generic_category(), "cannot start a worker");
  shared = new (memory) Shared;
  pid_t parent = getpid();
  if ((pid = fork()) < 0)
    throw std::system_error(errno, std::generic_category(), "cannot start a worker");
  if (pid > 0)
    return;

  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent)
    _exit(EXIT_FAILURE);
  closeAllBut(kept);
  own = shared;
  Activity::reportTo(shared->board);
  confine();
  // An exception must not unwind into the parent's code.
  int status = [&]() noexcept { return work(); }();
  shared->state = Shared::Returned;
  _exit(status);
}

Child::~Child() {
  if (pid > 0) {
    kill(pid, SIGKILL);
    waitpid(pid, nullptr, 0);
  }
  munmap(shared, sizeof(Shared));
}

Child::Ending Child::wait() {
  int status = 0;
  llvm::sys::RetryAfterSignal(-1, waitpid, std::exchange(pid, -1), &status, 0);
  if (shared->state == Shared::Returned && WIFEXITED(status))
    return {WEXITSTATUS(status), {}};
  Ending ending{std::nullopt, shared->state == Shared::Hung          ? "hangs"
                              : shared->state == Shared::OutOfMemory ? "runs out of memory"
                                                                     : "crashes"};
  // Whoever killed the worker from outside, the statement that it was on did not.
  if (WIFSIGNALED(status) &&
      llvm::is_contained({SIGKILL, SIGTERM, SIGINT, SIGHUP}, WTERMSIG(status)))
    return {std::nullopt, "was killed"};
  if (uint64_t key = shared->board.key ? shared->board.key : shared->task)
    ending.blamed = Activity::quarantine(key, ending.fate);
  return ending;
}

uint64_t Child::progress() const { return shared->progress; }

void Child::setProgress(uint64_t number) { own->progress = number; }

Task::Task(StringRef name, uint64_t number)
    : key((llvm::xxh3_64bits(name) + number * 2) | 1), outer(own->task.exchange(key)) {
  ++own->board.serial;
}

Task::~Task() { own->task = outer; }

StringRef Task::fate() const { return Activity::fateOf(key); }

} // namespace tlsp
