#include "analysis/syntax/Lexing.h"

namespace tlsp {
namespace {

/// Cuts `range` at strings and comments.
template <typename Code, typename Comment>
void separate(StringRef text, Range range, Code onCode, Comment onComment) {
  text = text.take_front(range.end);
  size_t quote = text.find('"', range.begin), slash = text.find('/', range.begin);
  Offset code = range.begin;
  while (quote != slash) {
    Offset at = std::min(quote, slash), next = at + 1;
    if (at == quote || charAt(text, next) == '/') {
      onCode(Range{code, at});
      code = next = at == quote ? stringEnd(text, at) : lineEnd(text, at);
      if (at == slash)
        onComment(Range{at, next});
    }
    if (quote < next)
      quote = text.find('"', next);
    if (slash < next)
      slash = text.find('/', next);
  }
  onCode(Range{code, Offset(text.size())});
}

/// Like `find_first_of`, at the speed of `memchr`, for strings that hold megabytes of weights.
size_t findEither(StringRef text, size_t from, StringRef wanted) {
  for (size_t window = 128; from < text.size();
       from += window, window = std::min<size_t>(window * 4, 1 << 16)) {
    StringRef part = text.substr(from, window);
    size_t whole = part.size();
    for (char c : wanted)
      part = part.take_front(part.find(c));
    if (part.size() < whole)
      return from + part.size();
  }
  return text.size();
}

template <typename Visit>
void forEachBrace(StringRef text, Range range, Visit visit) {
  forEachCode(text, range, [&](Range code) {
    StringRef part = text.take_front(code.end);
    size_t open = part.find('{', code.begin), close = part.find('}', code.begin);
    while (open != close) {
      size_t &next = open < close ? open : close;
      visit(next);
      next = part.find(part[next], next + 1);
    }
  });
}

} // namespace

Offset wordEnd(StringRef text, Offset at) {
  while (at < text.size() && isWordChar(text[at]))
    ++at;
  return at;
}

Offset nameEnd(StringRef text, Offset at) {
  char first = charAt(text, at + 1);
  if (text[at++] == '@')
    return first == '"' ? stringEnd(text, at) : wordEnd(text, at);
  if (llvm::isDigit(first)) {
    while (llvm::isDigit(charAt(text, at)))
      ++at;
    return at;
  }
  while (charAt(text, at = wordEnd(text, at)) == '-')
    ++at;
  return at;
}

Offset stringEnd(StringRef text, Offset at) {
  for (size_t next = at + 1;;) {
    next = findEither(text, next, "\"\\\n\r");
    char c = charAt(text, next);
    if (c != '\\')
      return next + (c == '"');
    next = std::min(text.size(), next + (isLineBreak(charAt(text, next + 1)) ? 1 : 2));
  }
}

Offset lineStart(StringRef text, Offset at) {
  while (at && !isLineBreak(text[at - 1]))
    --at;
  return at == 0 && text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : at;
}

Offset lineEnd(StringRef text, Offset at) { return findEither(text, at, "\n\r"); }

Offset skipBlanks(StringRef text, Offset at) {
  while (isBlank(charAt(text, at)))
    ++at;
  return at;
}

Offset skipTrivia(StringRef text, Offset at) {
  for (;;) {
    char c = charAt(text, at);
    if (isBlank(c) || isLineBreak(c))
      ++at;
    else if (c == '/' && charAt(text, at + 1) == '/')
      at = lineEnd(text, at);
    else
      return at;
  }
}

Offset groupEnd(StringRef text, Offset at) {
  char open = text[at], close = open == '(' ? ')' : char(open + 2);
  for (int depth = 0; (at = skipTrivia(text, at)) < text.size();) {
    char c = text[at];
    if (c == '"') {
      at = stringEnd(text, at);
      continue;
    }
    ++at;
    if (c == '-' && charAt(text, at) == '>')
      ++at;
    else if (c == open)
      ++depth;
    else if (c == close && --depth == 0)
      break;
  }
  return at;
}

bool startsLine(StringRef text, Offset at) { return skipBlanks(text, lineStart(text, at)) == at; }

bool isInComment(StringRef text, Offset at) {
  bool found = false;
  forEachComment(text, {lineStart(text, at), at}, [&](Range) { found = true; });
  return found;
}

StringRef indentationAt(StringRef text, Offset at) {
  Offset start = lineStart(text, at);
  return text.slice(start, skipBlanks(text, start));
}

std::pair<unsigned, Offset> resultNumber(StringRef text, Offset at) {
  Offset hash = skipBlanks(text, at);
  unsigned number = 0;
  if (charAt(text, hash) != '#' || !llvm::isDigit(charAt(text, hash + 1)))
    return {0, at};
  Offset end = nameEnd(text, hash);
  return {text.slice(hash + 1, end).getAsInteger(10, number) ? ~0u : number, end};
}

void forEachComment(StringRef text, Range range, function_ref<void(Range)> visit) {
  separate(text, range, [](Range) {}, visit);
}

void forEachCode(StringRef text, Range range, function_ref<void(Range)> visit) {
  separate(text, range, visit, [](Range) {});
}

Braces countBraces(StringRef text, Range range) {
  Braces braces;
  forEachBrace(text, range, [&](Offset at) {
    braces.balance += text[at] == '{' ? 1 : -1;
    braces.closesOuter |= braces.balance < 0;
  });
  return braces;
}

DenseMap<Offset, Offset> pairBraces(StringRef text, Range range) {
  DenseMap<Offset, Offset> pairs;
  SmallVector<Offset> open;
  forEachBrace(text, range, [&](Offset at) {
    if (text[at] == '{')
      open.push_back(at);
    else if (!open.empty())
      pairs[open.pop_back_val()] = at;
  });
  return pairs;
}

} // namespace tlsp
