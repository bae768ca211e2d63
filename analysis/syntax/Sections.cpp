#include "analysis/syntax/Sections.h"

#include "analysis/syntax/Lexing.h"

namespace tlsp {
namespace {

constexpr llvm::StringLiteral kMarker = "// -----", kDump = "IR Dump ",
                              kSplitFlag = "split-input-file";

} // namespace

std::vector<SectionBounds> findSections(StringRef text) {
  bool splitsInput = false;
  std::vector<Range> rulers;
  forEachComment(text, {0, Offset(text.size())}, [&](Range range) {
    StringRef comment = slice(text, range);
    splitsInput |= comment.contains("RUN:") && comment.contains(kSplitFlag);
    if (comment.starts_with(kMarker) && startsLine(text, range.begin))
      rulers.push_back(range);
  });

  std::vector<SectionBounds> sections{{{lineStart(text, 0), 0}, {}}};
  for (Range ruler : rulers) {
    StringRef rest = slice(text, ruler).drop_front(kMarker.size()).rtrim();
    StringRef title = rest.split(kDump).second.split(" //--").first;
    if (!rest.empty() && title.empty() && !splitsInput)
      continue;
    sections.back().range.end = ruler.begin;
    sections.push_back({{ruler.end, 0}, title.str()});
  }
  sections.back().range.end = text.size();
  return sections;
}

bool bearsOnSections(StringRef lines) {
  return lines.contains(kMarker) || lines.contains(kSplitFlag) || lines.contains(kByteOrderMark);
}

} // namespace tlsp
