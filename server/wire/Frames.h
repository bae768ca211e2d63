// The base protocol of LSP: headers, an empty line, and a body of `Content-Length` bytes.
#pragma once

#include "analysis/Llvm.h"

#include <deque>
#include <optional>
#include <string>

namespace tlsp {

struct Frame {
  std::string body;
  /// The value of the `Tag` header, by which a worker tells its supervisor what the body is about.
  std::string tag;
  /// Not empty if this was no valid frame.
  std::string error;
};

/// What goes before a body of `size` bytes.
std::string frameHeader(size_t size, StringRef tag = {});

/// Cuts a stream into frames. After garbage it picks up again at the next `Content-Length`.
class FrameReader {
public:
  /// Room for the largest document with every other character escaped.
  static constexpr size_t kLongestBody = size_t(1) << 30;

  void feed(StringRef bytes);
  std::optional<Frame> take();
  /// Bytes that would bring a new reader to this one's place in the frame that is still arriving.
  std::string unfinished() const;

private:
  void endLine();
  void finishBody();

  std::deque<Frame> ready;
  Frame current;
  std::string line;
  std::optional<size_t> length;
  /// How much of the body is still to come.
  size_t missing = 0;
  bool sawHeader = false, lost = false;
};

/// Blocks until all is written. False if the reader has gone.
bool writeAll(int descriptor, ArrayRef<StringRef> parts);

} // namespace tlsp
