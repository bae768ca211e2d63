// A process in which MLIR may crash, hang or run out of memory without harm.
#pragma once

#include "analysis/Activity.h"

#include <string>
#include <sys/types.h>

namespace tlsp {

/// A forked worker. It has a cap on memory and on the CPU time of each activity, and it dies with
/// its parent. No other thread of the parent may hold a lock.
class Child {
public:
  struct Ending {
    /// The status that the worker's function returned, or none if it died.
    std::optional<int> status;
    /// "crashes", "hangs" or "runs out of memory".
    std::string fate;
    /// Something new was quarantined, so another worker will get further.
    bool blamed = false;
  };

  /// Runs `work` in the new process, which keeps only the standard descriptors and `kept`.
  Child(ArrayRef<int> kept, function_ref<int()> work);
  ~Child();
  Child(const Child &) = delete;
  Child &operator=(const Child &) = delete;

  /// Waits for the process to end. If it died, what it was doing is quarantined for later workers.
  Ending wait();
  /// The last number that the worker gave to `setProgress`.
  uint64_t progress() const;

  /// In a worker: tells the parent how far it has got.
  static void setProgress(uint64_t number);

  struct Shared;

private:
  Shared *shared;
  pid_t pid;
};

/// In a worker: names a whole message or file. It takes the blame for a death outside any activity,
/// so that a fault of our own does not repeat for ever either.
class Task {
public:
  Task(StringRef name, uint64_t number);
  ~Task();
  Task(const Task &) = delete;
  Task &operator=(const Task &) = delete;

  /// How the task killed an earlier worker, or "".
  StringRef fate() const;

private:
  uint64_t key, outer;
};

} // namespace tlsp
