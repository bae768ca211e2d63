// A hover's text, in Markdown or plain. Whatever comes from the user's file stays text.
#pragma once

#include "server/wire/Json.h"

namespace tlsp {

class Markup {
public:
  explicit Markup(bool markdown) : markdown(markdown) {}

  /// A paragraph. Of Markdown, only pairs of backquotes have their meaning.
  void text(const Twine &content, bool bold = false);
  void code(StringRef language, StringRef content);
  /// Markdown of our own, or MLIR's.
  void trusted(StringRef content);
  void separator();

  bool empty() const { return value.empty(); }
  Json json() const {
    return {{"kind", markdown ? "markdown" : "plaintext"}, {"value", StringRef(value).rtrim()}};
  }

private:
  bool markdown, separate = false;
  std::string value;
};

} // namespace tlsp
