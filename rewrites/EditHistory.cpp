#include "rewrites/EditHistory.h"

namespace tlsp {

void EditHistory::record(ArrayRef<Edit> edits) {
  std::vector<Span> merged;
  ArrayRef<Span> old(spans);
  // How far the text so far has moved from the first text, and how far it is about to.
  Offset moved = 0, moving = 0;
  while (!old.empty() || !edits.empty()) {
    Offset begin = std::min(old.empty() ? ~0u : old[0].current.begin,
                            edits.empty() ? ~0u : edits[0].range.begin);
    Offset end = begin;
    Span span{{begin - moved, 0}, {begin + moving, 0}};
    for (;;) {
      if (!old.empty() && old[0].current.begin <= end) {
        end = std::max(end, old[0].current.end);
        moved += old[0].current.size() - old[0].original.size();
        old.consume_front();
      } else if (!edits.empty() && edits[0].range.begin <= end) {
        end = std::max(end, edits[0].range.end);
        moving += edits[0].text.size() - edits[0].range.size();
        edits.consume_front();
      } else {
        break;
      }
    }
    span.original.end = end - moved;
    span.current.end = end + moving;
    merged.push_back(span);
  }
  spans = std::move(merged);
}

std::vector<Edit> EditHistory::edits(StringRef current) const {
  std::vector<Edit> all;
  for (const Span &span : spans)
    all.push_back({span.original, slice(current, span.current).str()});
  return all;
}

Offset EditHistory::originalOffset(Offset offset) const {
  auto after =
      llvm::partition_point(spans, [&](const Span &span) { return span.current.begin <= offset; });
  if (after == spans.begin())
    return offset;
  const Span &span = *std::prev(after);
  return offset < span.current.end ? span.original.begin
                                   : span.original.end + (offset - span.current.end);
}

} // namespace tlsp
