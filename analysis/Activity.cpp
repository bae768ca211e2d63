#include "analysis/Activity.h"

#include "llvm/Support/xxhash.h"

#include <string>
#include <unordered_map>
#include <utility>

namespace tlsp {
namespace {

ActivityBoard unwatched;
ActivityBoard *board = &unwatched;
StringRef skipped;

std::unordered_map<uint64_t, std::string> &fates() {
  static std::unordered_map<uint64_t, std::string> map;
  return map;
}

void post(uint64_t key, uint64_t bytes) {
  constexpr auto relaxed = std::memory_order_relaxed;
  board->key.store(key, relaxed);
  board->bytes.store(bytes, relaxed);
  board->serial.store(board->serial.load(relaxed) + 1, relaxed);
}

} // namespace

Activity::Activity(StringRef step, uint64_t subject, uint64_t bytes)
    : outerKey(board->key), outerBytes(board->bytes) {
  const uint64_t parts[] = {outerKey, llvm::xxh3_64bits(step), subject};
  key = llvm::xxh3_64bits({reinterpret_cast<const uint8_t *>(parts), sizeof parts}) | 1;
  post(key, std::max(bytes, outerBytes));
}

Activity::~Activity() { post(outerKey, outerBytes); }

StringRef Activity::fateOf(uint64_t key) {
  auto found = fates().find(key);
  return found == fates().end() ? StringRef() : found->second;
}

StringRef Activity::fate() const {
  StringRef found = fateOf(key);
  return found.empty() ? found : skipped = found;
}

void Activity::reportTo(ActivityBoard &shared) { board = &shared; }

bool Activity::quarantine(uint64_t key, StringRef fate) {
  return fates().try_emplace(key, fate.str()).second;
}

StringRef Activity::takeSkipped() { return std::exchange(skipped, {}); }

} // namespace tlsp
