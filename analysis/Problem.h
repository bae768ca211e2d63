// An error, a warning or a note about the text.
#pragma once

#include "analysis/Text.h"

namespace tlsp {

struct Problem {
  enum class Level { Error, Warning, Note };
  struct Related {
    Range range;
    std::string message;
    auto operator<=>(const Related &) const = default;
  };

  Range range;
  std::string message;
  Level level = Level::Error;
  std::vector<Related> related = {};

  bool isError() const { return level == Level::Error; }
  auto operator<=>(const Problem &) const = default;
};

using Problems = std::vector<Problem>;

/// Whether one of MLIR's messages holds any of `parts`.
inline bool says(StringRef message, std::initializer_list<StringRef> parts) {
  return llvm::any_of(parts, [&](StringRef part) { return message.contains_insensitive(part); });
}

} // namespace tlsp
