// Seeded edits of the kinds that people make: a token, a line, a brace, a paste.
#pragma once

#include "analysis/syntax/Lexing.h"

#include <random>

namespace tlsp::test {

class RandomEdits {
public:
  explicit RandomEdits(unsigned seed) : chance(seed) {}

  size_t below(size_t limit) { return limit ? chance() % limit : 0; }

  /// Deletes a token, or puts another value in the place of one.
  Edit tokenEdit(StringRef text) {
    std::vector<Range> tokens, values;
    forEachCode(text, {0, Offset(text.size())}, [&](Range code) {
      for (Offset at = code.begin, end; at < code.end; at = end) {
        end = std::max(at + 1, wordEnd(text, at + StringRef("%@#!^").contains(text[at])));
        if (!llvm::isSpace(text[at]))
          (text[at] == '%' ? values : tokens).push_back({at, end});
      }
    });
    if (!values.empty() && below(2))
      return {values[below(values.size())], slice(text, values[below(values.size())]).str()};
    return {tokens.empty() ? Range() : tokens[below(tokens.size())], ""};
  }

  Edit anyEdit(StringRef text) {
    static constexpr const char *kTyped[] = {
        "{",         "}",     "(",    ")",     "\"", "//", "\n",      "\r\n",   " ",
        "%",         "%x = ", "^bb:", "=",     ",",  "é",  "acme.op", "return", "\n// -----\n",
        "#id = 1\n", "{-#",   "<",    "@loops"};
    Offset at = boundary(text, below(text.size() + 1));
    Range line{lineStart(text, at), lineEnd(text, at)};
    switch (below(7)) {
    case 0:
      return {{at, at}, kTyped[below(std::size(kTyped))]};
    case 1:
      return {{at, boundary(text, at + below(40))}, ""};
    case 2:
      return {line, ""};
    case 3: {
      Offset target = lineStart(text, below(text.size() + 1));
      return {{boundary(text, target), boundary(text, target)}, slice(text, line).str() + "\n"};
    }
    case 4: {
      Offset from = boundary(text, below(text.size() + 1));
      return {{at, at}, text.slice(from, boundary(text, from + below(300))).str()};
    }
    default:
      return tokenEdit(text);
    }
  }

  /// The edit that takes `edit` back, given the text before it.
  static Edit inverse(StringRef text, const Edit &edit) {
    return {{edit.range.begin, Offset(edit.range.begin + edit.text.size())},
            slice(text, edit.range).str()};
  }

private:
  /// An editor cannot point into a character or a CRLF.
  static Offset boundary(StringRef text, size_t at) {
    at = std::min(at, text.size());
    while ((charAt(text, at) & 0xC0) == 0x80 ||
           (charAt(text, at) == '\n' && charAt(text, at - 1) == '\r'))
      --at;
    return at;
  }

  std::mt19937 chance;
};

} // namespace tlsp::test
