#include "server/Diff.h"

#include "llvm/Support/FormatVariadic.h"

namespace tlsp {
namespace {

/// Beyond this many pairs of lines, a block is shown as wholly replaced.
constexpr size_t kMostComparisons = 1 << 20;

using Lines = std::vector<StringRef>;

struct Row {
  char sign;
  std::string line;
};

/// Each with its line break.
Lines splitLines(StringRef text) {
  Lines lines;
  for (; !text.empty(); text = text.drop_front(lines.back().size()))
    lines.push_back(text.take_front(std::min(text.find('\n'), text.size() - 1) + 1));
  return lines;
}

/// By the longest common subsequence.
void compare(const Lines &before, const Lines &after, std::vector<Row> &rows) {
  size_t width = after.size() + 1;
  bool small = before.size() * after.size() <= kMostComparisons;
  std::vector<uint32_t> common(small ? (before.size() + 1) * width : 0);
  for (size_t i = small ? before.size() : 0; i--;)
    for (size_t j = after.size(); j--;)
      common[i * width + j] =
          before[i] == after[j] ? common[(i + 1) * width + j + 1] + 1
                                : std::max(common[(i + 1) * width + j], common[i * width + j + 1]);
  for (size_t i = 0, j = 0; i < before.size() || j < after.size();) {
    bool both = i < before.size() && j < after.size();
    if (both && before[i] == after[j])
      rows.push_back({' ', before[i++].str()}), ++j;
    else if (both ? !small || common[(i + 1) * width + j] >= common[i * width + j + 1]
                  : i < before.size())
      rows.push_back({'-', before[i++].str()});
    else
      rows.push_back({'+', after[j++].str()});
  }
}

size_t startOfLine(StringRef text, size_t at) { return text.take_front(at).rfind('\n') + 1; }

size_t startOfNextLine(StringRef text, size_t at) {
  return std::min(text.find('\n', at), text.size() - 1) + 1;
}

/// Drops all but `context` unchanged rows from each end, and returns how many went from the front.
size_t trim(std::vector<Row> &rows, size_t context) {
  auto changed = [](const Row &row) { return row.sign != ' '; };
  size_t tail = std::find_if(rows.rbegin(), rows.rend(), changed) - rows.rbegin();
  rows.resize(tail == rows.size() ? 0 : rows.size() - (tail - std::min(tail, context)));
  size_t head = llvm::find_if(rows, changed) - rows.begin();
  head -= std::min(head, context);
  rows.erase(rows.begin(), rows.begin() + head);
  return head;
}

} // namespace

std::string unifiedHunks(StringRef text, ArrayRef<Edit> edits, size_t context) {
  auto linesLater = [&](size_t at, size_t count) {
    while (count-- && at < text.size())
      at = startOfNextLine(text, at);
    return at;
  };
  std::string diff;
  size_t counted = 0, line = 1;
  ptrdiff_t growth = 0;
  while (!edits.empty()) {
    size_t done = startOfLine(text, edits[0].range.begin);
    for (size_t count = context; count-- && done;)
      done = startOfLine(text, done - 1);
    line += text.slice(std::exchange(counted, done), done).count('\n');

    std::vector<Row> rows;
    auto keepUpTo = [&](size_t end) {
      for (StringRef same : splitLines(text.slice(std::exchange(done, end), end)))
        rows.push_back({' ', same.str()});
    };
    do {
      // A block: the edits that share lines or stand on neighbouring ones.
      keepUpTo(startOfLine(text, edits[0].range.begin));
      size_t end = done;
      std::vector<Edit> block;
      do {
        Edit edit = edits.consume_front();
        end = linesLater(edit.range.end, 1);
        edit.range = {Offset(edit.range.begin - done), Offset(edit.range.end - done)};
        block.push_back(std::move(edit));
      } while (!edits.empty() && startOfLine(text, edits[0].range.begin) <= end);
      StringRef before = text.slice(std::exchange(done, end), end);
      compare(splitLines(before), splitLines(applyEdits(before, block)), rows);
    } while (!edits.empty() && edits[0].range.begin <= linesLater(done, 2 * context + 1));
    keepUpTo(linesLater(done, context));

    size_t first = line + trim(rows, context);
    if (rows.empty())
      continue;
    ptrdiff_t removed = llvm::count_if(rows, [](const Row &row) { return row.sign != '+'; });
    ptrdiff_t added = llvm::count_if(rows, [](const Row &row) { return row.sign != '-'; });
    diff += llvm::formatv("@@ -{0},{1} +{2},{3} @@\n", first - !removed, removed,
                          first + growth - !added, added);
    growth += added - removed;
    for (const Row &row : rows)
      ((diff += row.sign) += row.line) +=
          StringRef(row.line).ends_with("\n") ? "" : "\n\\ No newline at end of file\n";
  }
  return diff;
}

} // namespace tlsp
