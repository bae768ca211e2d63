#include "rewrites/Silencing.h"

#include "analysis/syntax/Lexing.h"
#include "rewrites/splice/Layout.h"

namespace tlsp {
namespace {

constexpr llvm::StringLiteral kIgnore = " ignore[";

bool ignores(StringRef text, Offset directive, StringRef rule) {
  StringRef list = text.slice(directive + kDirective.size(), lineEnd(text, directive));
  return isInComment(text, directive) && list.consume_front(kIgnore) &&
         llvm::any_of(llvm::split(list.split(']').first, ','),
                      [&](StringRef id) { return id.trim() == rule; });
}

} // namespace

bool isSilenced(Document &document, Statement &statement, StringRef rule) {
  ArrayRef<Offset> directives = document.directives();
  if (directives.empty())
    return false;
  StringRef text = document.str();
  auto silences = [&](Range range) {
    return std::any_of(llvm::lower_bound(directives, range.begin),
                       llvm::lower_bound(directives, range.end),
                       [&](Offset at) { return ignores(text, at, rule); });
  };
  const Section *first = llvm::find_if(document.tree().sections(), [](const Section &section) {
    return !section.root->bodies[0]->statements.empty();
  });
  if (silences({0, first->root->bodies[0]->statements[0]->begin()}))
    return true;
  for (Statement *up = &statement; up->parent; up = up->owner())
    if (silences(leadingLines(text, *up)) ||
        silences({up->begin(), document.text().line(document.text().lineOf(up->begin())).end}))
      return true;
  return false;
}

Edit silence(const Tree &tree, Statement *statement, StringRef rule) {
  StringRef text = tree.str();
  Offset at = lineStart(text, statement ? statement->begin() : 0);
  StringRef indent = statement ? indentationAt(text, at) : "";
  return {{at, at},
          (indent + "// " + kDirective + kIgnore + rule + "]" + tree.text().lineBreak()).str()};
}

} // namespace tlsp
