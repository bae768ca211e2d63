#include "rewrites/evidence/Sandbox.h"

#include "rewrites/evidence/Evidence.h"
#include "tests/support/Oracle.h"
#include "tests/support/Process.h"

#include <csignal>
#include <fcntl.h>
#include <gmock/gmock.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

namespace tlsp::test {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

std::string answerOf(function_ref<void()> work, std::chrono::milliseconds time = 1min) {
  llvm::Expected<std::string> answer = Sandbox(time, work).wait();
  return answer ? *answer : "no answer: " + llvm::toString(answer.takeError());
}

TEST(Sandbox, OpensNoFileOrSocketOnceSealed) {
  Folder folder;
  std::string path = folder.write("file", "");
  auto attempt = [&](bool isSealed) {
    return answerOf([&] {
      std::string answer = isSealed && !Sandbox::seal() ? "not sealed:" : "opened:";
      answer += open(path.c_str(), O_RDONLY) >= 0 ? " file" : "";
      answer += socket(AF_UNIX, SOCK_STREAM, 0) >= 0 ? " socket" : "";
      Sandbox::answer(answer);
    });
  };
  EXPECT_EQ(attempt(false), "opened: file socket");
  EXPECT_EQ(attempt(true), "opened:");
}

TEST(Sandbox, RunsNothingWhereItCannotBeSealed) {
  auto module = parseWhole("func.func @f() {\nreturn\n}");
  EXPECT_THAT(answerOf([&] {
                // Stands in for a kernel without seccomp.
                sock_filter program[] = {
                    BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
                    BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_prctl, 0, 3),
                    BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, args)),
                    BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, PR_SET_SECCOMP, 0, 1),
                    BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EINVAL),
                    BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
                sock_fprog filter{std::size(program), program};
                prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
                prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter);
                Sandbox::answer(compareRuns(*module, *module, "f", kVerifyBudget).detail);
              }),
              HasSubstr("does not let a process give up"));
}

TEST(Sandbox, DiesWithItsParent) {
  ASSERT_EQ(prctl(PR_SET_CHILD_SUBREAPER, 1), 0);
  answerOf([] {
    Sandbox inner(1min, [] { pause(); });
    Sandbox::answer("leaving");
  });
  int status = 0;
  EXPECT_GT(wait(&status), 0);
  EXPECT_FALSE(WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM)
      << "it lived until its time ran out";
  prctl(PR_SET_CHILD_SUBREAPER, 0);
}

TEST(Sandbox, InheritsNoDescriptor) {
  Folder folder;
  int low = open(folder.write("file", "").c_str(), O_RDONLY), high = fcntl(low, F_DUPFD, 100);
  EXPECT_EQ(answerOf([&] { Sandbox::answer(fcntl(high, F_GETFD) < 0 ? "closed" : "open"); }),
            "closed");
  close(low);
  close(high);
}

TEST(Sandbox, CapsTime) {
  EXPECT_THAT(answerOf([] { pause(); }, 1ms), HasSubstr("longer than the time"));
}

TEST(Sandbox, CapsMemory) {
  EXPECT_EQ(answerOf([] {
              void *memory = mmap(nullptr, size_t{3} << 30, PROT_READ | PROT_WRITE,
                                  MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
              Sandbox::answer(memory == MAP_FAILED ? "refused" : "granted");
            }),
            "refused");
}

TEST(Sandbox, ReportsACrashWithoutRunningTheParentsHandler) {
  auto previous = std::signal(SIGABRT, [](int) { Sandbox::answer("handled"); });
  EXPECT_THAT(answerOf([] { raise(SIGABRT); }), HasSubstr("crashed"));
  std::signal(SIGABRT, previous);
}

TEST(Sandbox, StopsTheChildWhenDestroyed) {
  {
    Sandbox sandbox(1min, [] { pause(); });
    EXPECT_EQ(waitpid(-1, nullptr, WNOHANG), 0) << "the child should be running";
  }
  EXPECT_EQ(waitpid(-1, nullptr, WNOHANG), -1) << "no child should be left";
}

} // namespace
} // namespace tlsp::test
