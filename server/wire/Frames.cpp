#include "server/wire/Frames.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/Twine.h"
#include "llvm/Support/Errno.h"

#include <sys/uio.h>

namespace tlsp {
namespace {

constexpr llvm::StringLiteral kLength = "Content-Length:";
constexpr size_t kLongestLine = 4096;

} // namespace

std::string frameHeader(size_t size, StringRef tag) {
  return (kLength + " " + Twine(size) + (tag.empty() ? "" : "\r\nTag: ") + tag + "\r\n\r\n").str();
}

void FrameReader::feed(StringRef bytes) {
  while (!bytes.empty()) {
    if (missing) {
      StringRef part = bytes.take_front(missing);
      current.body += part;
      bytes = bytes.drop_front(part.size());
      if ((missing -= part.size()) == 0)
        finishBody();
      continue;
    }
    size_t end = bytes.find('\n');
    line += bytes.take_front(end);
    if (line.size() > kLongestLine)
      line.erase(0, line.size() - kLongestLine);
    if (end == StringRef::npos)
      return;
    bytes = bytes.drop_front(end + 1);
    endLine();
  }
}

void FrameReader::endLine() {
  std::string whole = std::exchange(line, {});
  StringRef header = StringRef(whole).trim();
  // Where a body was longer than announced, its tail stands before the next header.
  if (size_t at = header.rfind_insensitive(kLength); at != StringRef::npos) {
    size_t value = 0;
    length = header.drop_front(at + kLength.size()).trim().getAsInteger(10, value)
                 ? std::nullopt
                 : std::optional(value);
    lost = false;
  } else if (header.consume_front("Tag:")) {
    current.tag = header.trim();
  }
  if (!header.empty()) {
    sawHeader = true;
    return;
  }
  if (length) {
    missing = *length;
    if (missing > kLongestBody) {
      // The length is more likely wrong than true, so waiting for that much would hang.
      ready.push_back({{}, {}, "a message may be at most 1 GiB long"});
      missing = 0, length.reset(), lost = true;
    } else if (missing) {
      current.body.reserve(missing);
    } else {
      finishBody();
    }
  } else if (sawHeader && !std::exchange(lost, true)) {
    ready.push_back({{}, {}, "a message needs a valid Content-Length header"});
  }
  sawHeader = false;
}

void FrameReader::finishBody() {
  ready.push_back(std::exchange(current, {}));
  length.reset();
}

std::optional<Frame> FrameReader::take() {
  if (ready.empty())
    return std::nullopt;
  Frame frame = std::move(ready.front());
  ready.pop_front();
  return frame;
}

std::string FrameReader::unfinished() const {
  if (missing)
    return frameHeader(*length) + current.body;
  return (length ? (kLength + Twine(*length) + "\r\n").str() : "") + line;
}

bool writeAll(int descriptor, ArrayRef<StringRef> parts) {
  SmallVector<iovec, 4> pieces;
  for (StringRef part : parts)
    pieces.push_back({const_cast<char *>(part.data()), part.size()});
  for (MutableArrayRef<iovec> rest = pieces; !rest.empty();) {
    ssize_t written =
        llvm::sys::RetryAfterSignal(-1, ::writev, descriptor, rest.data(), int(rest.size()));
    if (written < 0)
      return false;
    while (!rest.empty() && size_t(written) >= rest[0].iov_len)
      written -= rest.consume_front().iov_len;
    if (!rest.empty())
      rest[0] = {static_cast<char *>(rest[0].iov_base) + written, rest[0].iov_len - written};
  }
  return true;
}

} // namespace tlsp
