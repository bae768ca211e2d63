// Marks what MLIR is working on, so that a supervisor can tell what a crash or a hang belongs to.
#pragma once

#include "analysis/Llvm.h"

#include <atomic>
#include <cstdint>

namespace tlsp {

/// What a worker is doing. It lives in memory that the supervisor can read after the worker's
/// death.
struct ActivityBoard {
  /// The innermost activity, or 0.
  std::atomic<uint64_t> key{0};
  /// Changes whenever an activity begins or ends.
  std::atomic<uint64_t> serial{0};
  /// The size of the text concerned: a large statement gets more time.
  std::atomic<uint64_t> bytes{0};
};

/// For as long as it lives, names one call into MLIR. Activities nest, and an inner one is
/// identified together with those around it: a pattern with the statement that it runs on.
class Activity {
public:
  explicit Activity(StringRef step, uint64_t subject = 0, uint64_t bytes = 0);
  ~Activity();
  Activity(const Activity &) = delete;
  Activity &operator=(const Activity &) = delete;

  /// Whether this very activity has killed an earlier worker. If so, do not start it.
  bool isQuarantined() const { return !fate().empty(); }
  /// How it did so ("crashes"), or "".
  StringRef fate() const;

  static void reportTo(ActivityBoard &board);
  /// False if it was quarantined already.
  static bool quarantine(uint64_t key, StringRef fate);
  static StringRef fateOf(uint64_t key);
  /// The fate of the last quarantined activity that was met since the previous call, or "".
  static StringRef takeSkipped();

private:
  uint64_t key, outerKey, outerBytes;
};

} // namespace tlsp
