// Sums up rounds of edits as edits of the first text.
#pragma once

#include "analysis/Text.h"

namespace tlsp {

class EditHistory {
public:
  /// `edits` are sorted, and apply to the text as the earlier ones left it.
  void record(ArrayRef<Edit> edits);
  bool isEmpty() const { return spans.empty(); }
  /// What turns the first text into `current`.
  std::vector<Edit> edits(StringRef current) const;
  /// Where `offset` was at first; for new text, where the text that it replaced began.
  Offset originalOffset(Offset offset) const;

private:
  struct Span {
    Range original, current;
  };
  std::vector<Span> spans;
};

} // namespace tlsp
