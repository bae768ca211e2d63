#include "rewrites/splice/Layout.h"

#include "analysis/syntax/Lexing.h"

namespace tlsp {
namespace {

std::string withLineBreaks(StringRef text, StringRef lineBreak) {
  std::string result;
  for (auto [at, c] : llvm::enumerate(text))
    if (c == '\n' && charAt(text, at - 1) != '\r')
      result += lineBreak;
    else
      result += c;
  return result;
}

} // namespace

std::string reindent(StringRef text, StringRef from, StringRef to) {
  if (from == to)
    return text.str();
  std::string result;
  for (size_t end; (end = lineEnd(text, 0)) < text.size();) {
    result += text.take_front(end + 1);
    text = text.drop_front(end + 1);
    if (!isLineBreak(charAt(text, 0)) && text.consume_front(from))
      result += to;
  }
  return result += text;
}

StringRef indentationStep(StringRef text, Statement &statement) {
  for (Statement *inner = &statement; inner->owner()->parent; inner = inner->owner())
    if (StringRef step = indentationAt(text, inner->begin());
        step.consume_front(indentationAt(text, inner->owner()->begin())) && !step.empty())
      return step;
  return "  ";
}

Range trailingComment(StringRef text, Offset offset) {
  bool present = text.drop_front(skipBlanks(text, offset)).starts_with("//");
  return {offset, present ? lineEnd(text, offset) : offset};
}

Range leadingLines(StringRef text, Statement &statement) {
  Body &body = *statement.parent;
  size_t index = body.indexOf(statement);
  Offset above = index ? body.statements[index - 1]->end() : body.range().begin;
  Offset end = lineStart(text, statement.begin());
  if (above > end)
    return {end, end};
  if (above != lineStart(text, above)) {
    above = lineEnd(text, above);
    above += text.substr(above, 2) == "\r\n" ? 2 : 1;
  }
  return {above, end};
}

Edit replaceStatement(const Text &text, Statement &statement, ArrayRef<std::string> replacements,
                      const llvm::DenseSet<Offset> &keptComments) {
  StringRef all = text.str();
  Range range = statement.range();
  SmallVector<StringRef> lines;
  forEachComment(all, range, [&](Range comment) {
    if (!keptComments.contains(comment.begin))
      lines.push_back(slice(all, comment));
  });
  llvm::append_range(lines, replacements);
  std::string separator = "\n" + indentationAt(all, range.begin).str();
  std::string written = llvm::join(lines, separator);

  if (replacements.empty()) {
    Offset start = lineStart(all, range.begin), next = skipBlanks(all, range.end);
    bool endsLine = next == all.size() || isLineBreak(all[next]);
    range.end = next;
    if (!lines.empty() && !endsLine) {
      written += separator;
    } else if (lines.empty() && endsLine && skipBlanks(all, start) == range.begin) {
      size_t line = text.lineOf(next) + 1;
      range = {start, line < text.lineCount() ? text.line(line).begin : next};
    }
    return {range, withLineBreaks(written, text.lineBreak())};
  }
  Edit edit = differenceOf(slice(all, range), withLineBreaks(written, text.lineBreak()));
  edit.range = {range.begin + edit.range.begin, range.begin + edit.range.end};
  return edit;
}

} // namespace tlsp
