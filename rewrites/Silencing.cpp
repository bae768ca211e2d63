#include "rewrites/Silencing.h"

#include "analysis/syntax/Lexing.h"
#include "rewrites/splice/Layout.h"

namespace tlsp {
namespace {

constexpr llvm::StringLiteral kMarker = "tensor-lsp: ignore[";

bool silences(StringRef text, Range range, StringRef rule) {
  bool found = false;
  if (slice(text, range).contains('/'))
    forEachComment(text, range, [&](Range comment) {
      StringRef list = slice(text, comment).split(kMarker).second.split(']').first;
      for (StringRef id : llvm::split(list, ','))
        found |= id.trim() == rule;
    });
  return found;
}

} // namespace

bool isSilenced(const Tree &tree, Statement &statement, StringRef rule) {
  StringRef text = tree.str();
  Offset start = lineStart(text, 0);
  if (silences(text, {start, skipTrivia(text, start)}, rule))
    return true;
  for (Statement *up = &statement; up->parent; up = up->owner()) {
    Range line = tree.text().line(tree.text().lineOf(up->begin()));
    if (silences(text, leadingLines(text, *up), rule) ||
        silences(text, {up->begin(), line.end}, rule))
      return true;
  }
  return false;
}

Edit silence(const Tree &tree, Statement *statement, StringRef rule) {
  StringRef text = tree.str();
  Offset at = lineStart(text, statement ? statement->begin() : 0);
  StringRef indent = statement ? indentationAt(text, at) : "";
  return {{at, at}, (indent + "// " + kMarker + rule + "]" + tree.text().lineBreak()).str()};
}

} // namespace tlsp
