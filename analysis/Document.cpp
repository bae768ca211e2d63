#include "analysis/Document.h"

#include "analysis/Expectations.h"

namespace tlsp {

static void findDirectives(StringRef text, Range range, std::vector<Offset> &found) {
  for (size_t at = range.begin;
       (at = text.take_front(range.end).find(kDirective, at)) != StringRef::npos;)
    found.push_back(at++);
}

ArrayRef<Offset> Document::directives() {
  if (!knownDirectives)
    findDirectives(str(), range(), knownDirectives.emplace());
  return *knownDirectives;
}

Problems Document::problems() {
  Problems problems = program().problems();
  applyExpectations(syntax, problems);
  return problems;
}

void Document::edit(Range range, StringRef with) {
  Shift shift{range, Offset(with.size())};
  live.shift(shift);
  syntax.edit(range, with, live);
  if (!knownDirectives)
    return;
  constexpr Offset kLength = kDirective.size();
  std::erase_if(*knownDirectives, [&](Offset at) { return shift.damages({at, at + kLength}); });
  for (Offset &at : *knownDirectives)
    at = shift({at, at + kLength}).begin;
  findDirectives(
      str(), {range.begin - std::min(range.begin, kLength - 1), shift.inserted().end + kLength - 1},
      *knownDirectives);
  llvm::sort(*knownDirectives);
}

std::vector<Edit> Document::apply(ArrayRef<Edit> edits) {
  std::vector<Edit> undo;
  Offset growth = 0;
  for (const Edit &edit : edits) {
    Offset begin = edit.range.begin + growth;
    undo.push_back({{begin, Offset(begin + edit.text.size())}, slice(str(), edit.range).str()});
    growth += edit.text.size() - edit.range.size();
  }
  if (edits.size() > kMostSingleEdits) {
    syntax.assign(applyEdits(str(), edits), live);
    knownDirectives.reset();
  } else {
    for (const Edit &each : llvm::reverse(edits))
      edit(each.range, each.text);
  }
  return undo;
}

} // namespace tlsp
