#include "rewrites/evidence/Sandbox.h"

#include "llvm/Support/Errno.h"
#include "llvm/Support/ErrorHandling.h"
#include "llvm/Support/raw_ostream.h"

#include <array>
#include <csignal>
#include <cstring>
#include <fcntl.h>
#include <fstream>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

namespace tlsp {
namespace {

constexpr int kAnswerDescriptor = 3;
constexpr rlim_t kExtraMemory = rlim_t{2} << 30;
#if defined(__x86_64__)
constexpr uint32_t kArchitecture = AUDIT_ARCH_X86_64;
#elif defined(__aarch64__)
constexpr uint32_t kArchitecture = AUDIT_ARCH_AARCH64;
#endif

/// The parent's handlers would take the child's crash for their own.
void resetSignals() {
  for (int number = 1; number < NSIG; ++number)
    std::signal(number, SIG_DFL);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  llvm::remove_fatal_error_handler();
}

bool keepOnly(int pipe) {
  if (dup2(pipe, kAnswerDescriptor) < 0)
    return false;
  closefrom(kAnswerDescriptor + 1);
  // Anything printed goes nowhere: the parent's standard streams may carry a protocol.
  for (int standard : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    close(standard);
    if (open("/dev/null", O_RDWR) != standard)
      return false;
  }
  return true;
}

/// The cap comes on top of what the child inherited, which may be a large document.
bool capMemory() {
  std::array<rlim_t, 6> pages{};
  std::ifstream usage("/proc/self/statm");
  for (rlim_t &field : pages)
    usage >> field;
  rlimit data{}, noCore{};
  getrlimit(RLIMIT_DATA, &data);
  data.rlim_cur = data.rlim_max =
      std::min(data.rlim_max, pages.back() * getpagesize() + kExtraMemory);
  return setrlimit(RLIMIT_DATA, &data) == 0 && setrlimit(RLIMIT_CORE, &noCore) == 0;
}

/// The child keeps its own time, so that a parent which only polls needs no timer.
bool capTime(std::chrono::milliseconds time) {
  int64_t micros = std::max<int64_t>(time.count() * 1000, 1);
  itimerval timer{{}, {micros / 1'000'000, micros % 1'000'000}};
  return setitimer(ITIMER_REAL, &timer, nullptr) == 0;
}

} // namespace

Sandbox::Sandbox(std::chrono::milliseconds time, function_ref<void()> work) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) {
    startError = errno;
    return;
  }
  pid_t parent = getpid();
  process = fork();
  if (process == 0) {
    resetSignals();
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == parent && keepOnly(ends[1]) &&
        capMemory() && capTime(time))
      work();
    _exit(1);
  }
  if (process < 0) {
    startError = errno;
    close(ends[0]);
  } else {
    pipe = ends[0];
  }
  close(ends[1]);
}

Sandbox::~Sandbox() {
  if (process > 0) {
    kill(process, SIGKILL);
    reap();
  }
  if (pipe >= 0)
    close(pipe);
}

int Sandbox::reap() {
  int status = 0;
  llvm::sys::RetryAfterSignal(-1, waitpid, std::exchange(process, -1), &status, 0);
  return status;
}

llvm::Expected<std::string> Sandbox::wait() {
  if (process < 0)
    return llvm::createStringError("no process could be started: " +
                                   llvm::sys::StrError(startError));
  std::string text;
  std::array<char, 4096> chunk;
  auto readChunk = [&] { return read(pipe, chunk.data(), chunk.size()); };
  for (ssize_t size; (size = llvm::sys::RetryAfterSignal(-1, readChunk)) > 0;)
    text.append(chunk.data(), size);
  int status = reap();
  if (WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM)
    return llvm::createStringError("it takes longer than the time allowed");
  if (WIFSIGNALED(status))
    return llvm::createStringError(Twine("compiling or running it crashed (") +
                                   strsignal(WTERMSIG(status)) + ")");
  if (WEXITSTATUS(status) != 0 || text.empty())
    return llvm::createStringError("the process that runs it ended without an answer");
  return text;
}

bool Sandbox::seal() {
  std::vector<sock_filter> program = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, arch)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, kArchitecture, 1, 0),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr))};
  for (uint32_t call :
       {SYS_brk, SYS_mmap, SYS_mremap, SYS_munmap, SYS_madvise, SYS_clock_gettime, SYS_rt_sigreturn,
        SYS_rt_sigprocmask, SYS_sigaltstack, SYS_write, SYS_exit_group}) {
    program.push_back(BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1));
    program.push_back(BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW));
  }
  program.push_back(BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM));
  sock_fprog filter{static_cast<unsigned short>(program.size()), program.data()};
  return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
         prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0;
}

void Sandbox::answer(StringRef text) {
  while (!text.empty()) {
    ssize_t written = write(kAnswerDescriptor, text.data(), text.size());
    if (written <= 0)
      _exit(1);
    text = text.drop_front(written);
  }
  _exit(0);
}

} // namespace tlsp
