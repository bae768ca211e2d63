// Steps over MLIR's tokens. No token spans a line break, and every function is safe at any offset.
#pragma once

#include "analysis/Text.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/StringExtras.h"

namespace tlsp {

inline constexpr llvm::StringLiteral kByteOrderMark = "\xEF\xBB\xBF";

/// For the tests that the scanner makes on every byte.
class CharacterSet {
public:
  explicit constexpr CharacterSet(std::string_view members) {
    for (char c : members)
      table[uint8_t(c)] = true;
  }
  bool contains(char c) const { return table[uint8_t(c)]; }

private:
  bool table[256] = {};
};

inline char charAt(StringRef text, size_t at) { return at < text.size() ? text[at] : '\0'; }
inline bool isLineBreak(char c) { return c == '\n' || c == '\r'; }
inline bool isBlank(char c) { return c == ' ' || c == '\t'; }
inline bool isWordStart(char c) { return llvm::isAlpha(c) || c == '_'; }
inline bool isWordChar(char c) {
  static constexpr CharacterSet kWord(
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.$");
  return kWord.contains(c);
}

/// The end of the bare word at `at`.
Offset wordEnd(StringRef text, Offset at);
/// The end of the name whose sigil (`%`, `^`, `#`, `!` or `@`) is at `at`.
Offset nameEnd(StringRef text, Offset at);
/// The end of the string whose quote is at `at`; the end of the line if it is still open.
Offset stringEnd(StringRef text, Offset at);
Offset lineStart(StringRef text, Offset at);
Offset lineEnd(StringRef text, Offset at);
/// Past spaces and tabs.
Offset skipBlanks(StringRef text, Offset at);
/// Past white space and comments.
Offset skipTrivia(StringRef text, Offset at);
/// Past the bracket that closes the `(`, `[`, `{` or `<` at `at`, or the end of the text.
Offset groupEnd(StringRef text, Offset at);
/// Whether only blanks stand before `at` on its line.
bool startsLine(StringRef text, Offset at);
/// Whether a comment starts before `at` on its line.
bool isInComment(StringRef text, Offset at);
/// The white space that the line holding `at` starts with.
StringRef indentationAt(StringRef text, Offset at);

/// The `1` of `%r#1` when the name ends at `at`, and where it ends; 0 and `at` without one.
std::pair<unsigned, Offset> resultNumber(StringRef text, Offset at);

/// Calls `visit` on each comment in `range`, which starts outside any string.
void forEachComment(StringRef text, Range range, function_ref<void(Range)> visit);
/// Calls `visit` on each stretch of `range` that is neither a comment nor a string.
void forEachCode(StringRef text, Range range, function_ref<void(Range)> visit);

struct Braces {
  /// How many more `{` than `}` there are.
  int balance = 0;
  /// A `}` has no `{` before it.
  bool closesOuter = false;
};
Braces countBraces(StringRef text, Range range);
/// For each `{` in `range`, the place of its `}`, if it has one there.
DenseMap<Offset, Offset> pairBraces(StringRef text, Range range);

} // namespace tlsp
