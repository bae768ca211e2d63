#include "analysis/Text.h"

#include <cstring>

namespace tlsp {
namespace {

/// Appends the start of each line whose preceding break ends within `range`.
void findLineStarts(StringRef text, Range range, std::vector<Offset> &starts) {
  StringRef head = text.take_front(range.end);
  size_t feed = head.find('\n', range.begin), back = head.find('\r', range.begin);
  while (feed != back) {
    if (feed < back) {
      starts.push_back(feed + 1);
      feed = head.find('\n', feed + 1);
      continue;
    }
    if (!text.drop_front(back + 1).starts_with("\n"))
      starts.push_back(back + 1);
    back = head.find('\r', back + 1);
  }
}

bool splitsUnit(StringRef text, size_t at) {
  return at > 0 && at < text.size() &&
         ((text[at] & 0xC0) == 0x80 || (text[at] == '\n' && text[at - 1] == '\r'));
}

} // namespace

std::string applyEdits(StringRef text, ArrayRef<Edit> edits) {
  std::string result;
  result.reserve(text.size() + text.size() / 8);
  Offset done = 0;
  for (const Edit &edit : edits) {
    result += text.slice(done, edit.range.begin);
    result += edit.text;
    done = edit.range.end;
  }
  return result += text.drop_front(done);
}

Edit differenceOf(StringRef before, StringRef after) {
  constexpr size_t stride = 256;
  size_t most = std::min(before.size(), after.size()), front = 0, back = 0;
  while (front + stride <= most && before.substr(front, stride) == after.substr(front, stride))
    front += stride;
  while (front < most && before[front] == after[front])
    ++front;
  while (splitsUnit(before, front) || splitsUnit(after, front))
    --front;
  most -= front;
  while (back + stride <= most &&
         before.drop_back(back).take_back(stride) == after.drop_back(back).take_back(stride))
    back += stride;
  while (back < most && before[before.size() - 1 - back] == after[after.size() - 1 - back])
    ++back;
  while (back &&
         (splitsUnit(before, before.size() - back) || splitsUnit(after, after.size() - back)))
    --back;
  return {{Offset(front), Offset(before.size() - back)},
          after.slice(front, after.size() - back).str()};
}

void Text::store(ArrayRef<StringRef> parts) {
  size = 0;
  for (StringRef part : parts)
    size += part.size();
  head = 1024 + size / 16;
  capacity = size + 2 * head;
  auto fresh = std::make_unique_for_overwrite<char[]>(capacity);
  char *out = fresh.get() + head;
  for (StringRef part : parts)
    out = llvm::copy(part, out);
  buffer = std::move(fresh);
}

void Text::assign(StringRef text) {
  store(text);
  lineStarts.assign(1, 0);
  findLineStarts(str(), {0, Offset(size)}, lineStarts);
}

void Text::replace(Range range, StringRef with) {
  ptrdiff_t growth = ptrdiff_t(with.size()) - range.size();
  size_t after = size - range.end;
  bool moveFront = range.begin < after;
  if (growth > ptrdiff_t(moveFront ? head : capacity - head - size)) {
    store({str().take_front(range.begin), with, str().take_back(after)});
  } else {
    char *start = buffer.get() + head;
    if (growth && moveFront) {
      std::memmove(start - growth, start, range.begin);
      head -= growth;
    } else if (growth) {
      std::memmove(start + range.end + growth, start + range.end, after);
    }
    llvm::copy(with, buffer.get() + head + range.begin);
    size += growth;
  }

  // The byte before the edit is looked at again: it may be half of a CRLF.
  Offset from = range.begin - (range.begin > 0);
  auto first = llvm::upper_bound(lineStarts, from), last = llvm::upper_bound(lineStarts, range.end);
  if (growth)
    for (Offset &start : llvm::make_range(last, lineStarts.end()))
      start += growth;
  std::vector<Offset> found;
  findLineStarts(str(), {from, Offset(range.begin + with.size())}, found);
  lineStarts.insert(lineStarts.erase(first, last), found.begin(), found.end());
}

size_t Text::lineOf(Offset offset) const {
  return llvm::upper_bound(lineStarts, offset) - lineStarts.begin() - 1;
}

Range Text::line(size_t index) const {
  Offset begin = lineStarts[index];
  if (index + 1 == lineStarts.size())
    return {begin, Offset(size)};
  Offset next = lineStarts[index + 1];
  return {begin, next - (str().slice(begin, next).ends_with("\r\n") ? 2 : 1)};
}

StringRef Text::lineBreak() const {
  return lineCount() > 1 ? str().slice(line(0).end, lineStarts[1]) : "\n";
}

} // namespace tlsp
