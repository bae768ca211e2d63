#include "analysis/syntax/Lookahead.h"

namespace tlsp {
namespace {

bool isBareOpName(StringRef word) {
  return llvm::is_contained<StringRef>(
      {"return", "yield", "call", "call_indirect", "module", "unrealized_conversion_cast"}, word);
}

char nextChar(StringRef text, Offset at) { return charAt(text, skipTrivia(text, at)); }

bool endsLine(StringRef text, Offset at) {
  at = skipBlanks(text, at);
  return at == text.size() || isLineBreak(text[at]) || text.drop_front(at).starts_with("//");
}

/// Whether what follows a word makes it the key of a dictionary entry.
bool isKey(StringRef text, Offset end) { return StringRef("=,").contains(nextChar(text, end)); }

bool asksForMore(StringRef before) {
  return StringRef(",:=(").contains(charAt(before, before.size() - 1)) || before.ends_with("->") ||
         before.ends_with(" to") || before.ends_with(" into");
}

/// Whether the line at `at` holds only the first word of a statement that is being typed.
bool isHalfTyped(StringRef text, Offset at) {
  Offset end = text[at] == '%' ? nameEnd(text, at) : wordEnd(text, at);
  if (end == at)
    return false;
  if (!endsLine(text, end)) // `%x a.b`: the `=` is missing.
    return text[at] == '%' && opNameEnd(text, skipBlanks(text, end));
  Offset next = skipTrivia(text, end);
  return next == text.size() || text[next] == '}' || opNameEnd(text, next) ||
         resultListEnd(text, next) || startsAlias(text, next);
}

} // namespace

std::optional<Offset> resultListEnd(StringRef text, Offset at) {
  while (charAt(text, at) == '%') {
    at = skipTrivia(text, nameEnd(text, at));
    if (charAt(text, at) == ':') {
      at = skipTrivia(text, at + 1);
      while (llvm::isDigit(charAt(text, at)))
        ++at;
      at = skipTrivia(text, at);
    }
    if (charAt(text, at) == '=')
      return StringRef("=>").contains(charAt(text, at + 1)) ? std::nullopt : std::optional(at + 1);
    if (charAt(text, at) != ',')
      break;
    at = skipTrivia(text, at + 1);
  }
  return std::nullopt;
}

std::optional<Offset> opNameEnd(StringRef text, Offset at) {
  char first = charAt(text, at);
  if (first == '"') {
    // A name is short; without this bound each look would run through a string of weights.
    Offset end = stringEnd(text.take_front(at + 256), at);
    StringRef name = text.slice(at, end);
    return !name.contains(' ') && nextChar(text, end) == '(' ? std::optional(end) : std::nullopt;
  }
  if (!isWordStart(first))
    return std::nullopt;
  Offset end = wordEnd(text, at);
  StringRef word = text.slice(at, end);
  return word.contains('.') || (isBareOpName(word) && charAt(text, end) != '(') ? std::optional(end)
                                                                                : std::nullopt;
}

bool startsOpWithResults(StringRef text, Offset at) {
  std::optional<Offset> end = resultListEnd(text, at);
  return end && opNameEnd(text, skipTrivia(text, *end));
}

bool startsLabel(StringRef text, Offset at) {
  at = nameEnd(text, at);
  if (Offset open = skipBlanks(text, at); charAt(text, open) == '(') {
    // A list that is still open must not be closed by some statement further down.
    text = text.take_front(open + (1 << 16));
    Offset limit = open;
    do
      limit = skipTrivia(text, lineEnd(text, limit));
    while (limit < text.size() && text[limit] != '^' && !resultListEnd(text, limit) &&
           !opNameEnd(text, limit));
    at = groupEnd(text = text.take_front(limit), open);
  }
  return charAt(text, at) == ':';
}

bool startsAlias(StringRef text, Offset at) {
  return StringRef("#!").contains(charAt(text, at)) &&
         charAt(text, skipBlanks(text, nameEnd(text, at))) == '=';
}

bool hasBareOps(StringRef opName) {
  StringRef dialect = opName.split('.').first;
  return dialect == "transform" || dialect == "pdl" || dialect == "emitc" ||
         (dialect == opName && !opName.empty() && opName != "module" && opName != "func");
}

bool startsStatement(StringRef text, Offset at, OpenStatement open) {
  char first = text[at];
  if (first == '%' && startsOpWithResults(text, at))
    return true;
  if (open.insideBrackets && !open.dedented)
    return false;
  if (std::optional<Offset> end = opNameEnd(text, at))
    return !isKey(text, *end) &&
           (!open.insideBrackets || nextChar(text, *end) != '}' ||
            text.slice(at, *end).ends_with("return") || text.slice(at, *end).ends_with("yield"));
  if (startsAlias(text, at) || text.drop_front(at).starts_with("{-#"))
    return true;
  bool expected = asksForMore(text.take_front(open.end));
  if (first == '^')
    return startsLabel(text, at) || (open.dedented && !expected);
  if (open.insideBrackets || expected)
    return false;
  if (std::optional<Offset> end = resultListEnd(text, at))
    return open.dedented || isWordStart(nextChar(text, *end));
  if (open.dedented && open.amongBareOps && isWordStart(first))
    return !StringRef("(=<").contains(nextChar(text, wordEnd(text, at))) &&
           text.slice(at, wordEnd(text, at)) != "else";
  return open.dedented && isHalfTyped(text, at);
}

bool opensRegion(StringRef text, Offset at, StringRef opName, bool insideBrackets) {
  StringRef before = text.take_front(at).rtrim();
  Offset next = skipTrivia(text, at + 1);
  char first = charAt(text, next);
  if (first == '}' || before.ends_with("<") || before.ends_with("attributes"))
    return false;
  // After these a brace is part of a type.
  if (!insideBrackets && !StringRef(",:=").contains(charAt(before, before.size() - 1)) &&
      llvm::is_contained<StringRef>({"func.func", "module", "builtin.module"}, opName))
    return true;
  // `linalg.reduce { arith.addf }` names an op and holds none.
  if (before.ends_with("linalg.reduce") || before.ends_with("linalg.map"))
    return false;
  bool ownLine = endsLine(text, at + 1);
  if (first == '^' || first == '%')
    return first == '^' || ownLine || startsOpWithResults(text, next);
  if (std::optional<Offset> end = opNameEnd(text, next)) {
    if (nextChar(text, *end) != '}')
      return !isKey(text, *end);
    StringRef name = text.slice(next, *end);
    return ownLine ? !before.ends_with("=") : name.ends_with("return") || name.ends_with("yield");
  }
  if (!ownLine || first == '"')
    return false;
  if (!isWordStart(first))
    return first == '=';
  // A bare word: an op of the default dialect, one half typed, or a key.
  Offset end = wordEnd(text, next);
  char after = nextChar(text, end);
  return after == '%' || after == '@' || isWordStart(after) ||
         (after == '}' && !insideBrackets && before.ends_with(")"));
}

} // namespace tlsp
