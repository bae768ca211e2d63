// A document's bytes and where its lines start.
#pragma once

#include "analysis/Llvm.h"

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace tlsp {

using Offset = uint32_t;

inline constexpr size_t kMaxDocumentBytes = size_t(256) << 20;

/// The bytes from `begin` up to `end`.
struct Range {
  Offset begin = 0, end = 0;
  Offset size() const { return end - begin; }
  bool contains(Range other) const { return begin <= other.begin && other.end <= end; }
  /// Also true of ranges that only meet, as a cursor at the end of a word does.
  bool touches(Range other) const { return begin <= other.end && other.begin <= end; }
  auto operator<=>(const Range &) const = default;
};

struct Edit {
  Range range;
  std::string text;
  bool operator==(const Edit &) const = default;
};

/// Where positions end up when `range` is replaced by `length` bytes.
struct Shift {
  Range range;
  Offset length;

  Range inserted() const { return {range.begin, range.begin + length}; }
  bool damages(Range other) const { return other.begin < range.end && other.end > range.begin; }
  /// Text inserted at either end of `other` stays outside it.
  Range operator()(Range other) const {
    Offset delta = length - range.size();
    Offset begin =
        other.begin >= range.end ? other.begin + delta : std::min(other.begin, range.begin);
    if (other.end <= range.begin)
      return {begin, std::max(begin, other.end)};
    return {begin, std::max(begin, other.end >= range.end ? other.end + delta : range.begin)};
  }
};

inline StringRef slice(StringRef text, Range range) { return text.slice(range.begin, range.end); }

/// `edits` are sorted and do not overlap.
std::string applyEdits(StringRef text, ArrayRef<Edit> edits);

/// The one edit that turns `before` into `after` and leaves out their common ends. Whole UTF-8
/// sequences and CRLF pairs stay together.
Edit differenceOf(StringRef before, StringRef after);

/// Contiguous, with room at both ends, so that an edit moves only the shorter side: typing above
/// or below a model's weights does not move them.
class Text {
public:
  explicit Text(StringRef initial = {}) { assign(initial); }

  StringRef str() const { return {buffer.get() + head, size}; }
  void assign(StringRef text);
  void replace(Range range, StringRef with);

  size_t lineCount() const { return lineStarts.size(); }
  size_t lineOf(Offset offset) const;
  /// Without the line break.
  Range line(size_t index) const;
  /// The line break that the text uses first.
  StringRef lineBreak() const;

private:
  void store(ArrayRef<StringRef> parts);

  std::unique_ptr<char[]> buffer;
  size_t capacity = 0, head = 0, size = 0;
  std::vector<Offset> lineStarts;
};

} // namespace tlsp
