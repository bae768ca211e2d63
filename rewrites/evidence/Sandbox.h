// A child process in which untrusted code can be run.
#pragma once

#include "analysis/Llvm.h"
#include "llvm/Support/Error.h"

#include <chrono>
#include <string>

namespace tlsp {

/// A fork of this process with caps on time and memory, which holds none of its parent's
/// descriptors and dies with it.
class Sandbox {
public:
  /// Runs `work` in the child, where it must end in `answer`.
  Sandbox(std::chrono::milliseconds time, function_ref<void()> work);
  ~Sandbox();
  Sandbox(const Sandbox &) = delete;
  Sandbox &operator=(const Sandbox &) = delete;

  /// Readable once the child has answered or died; -1 if it could not be started.
  int descriptor() const { return pipe; }
  /// The child's answer, or why there is none.
  llvm::Expected<std::string> wait();

  /// In the child: gives up every system call but those for memory, signals, the clock and the
  /// answer.
  [[nodiscard]] static bool seal();
  /// In the child: sends `text`, which is not empty, to the parent, and exits.
  [[noreturn]] static void answer(StringRef text);

private:
  int reap();

  int process = -1;
  int pipe = -1;
  int startError = 0;
};

} // namespace tlsp
