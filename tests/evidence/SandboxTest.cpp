#include "rewrites/evidence/Sandbox.h"

#include "tests/support/Process.h"

#include <csignal>
#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/mman.h>
#include <sys/socket.h>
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
