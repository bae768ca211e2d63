#include "analysis/Document.h"

#include "analysis/Expectations.h"

namespace tlsp {

Problems Document::problems() {
  Problems problems = program().problems();
  applyExpectations(syntax, problems);
  return problems;
}

void Document::edit(Range range, StringRef with) {
  live.shift({range, Offset(with.size())});
  syntax.edit(range, with, live);
}

std::vector<Edit> Document::apply(ArrayRef<Edit> edits) {
  std::vector<Edit> undo;
  Offset growth = 0;
  for (const Edit &edit : edits) {
    Offset begin = edit.range.begin + growth;
    undo.push_back({{begin, Offset(begin + edit.text.size())}, slice(str(), edit.range).str()});
    growth += edit.text.size() - edit.range.size();
  }
  if (edits.size() > kMostSingleEdits)
    syntax.assign(applyEdits(str(), edits), live);
  else
    for (const Edit &each : llvm::reverse(edits))
      edit(each.range, each.text);
  return undo;
}

} // namespace tlsp
