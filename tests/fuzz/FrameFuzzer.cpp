// Any bytes are framed, and what is JSON decodes as the library alone would decode it.

#include "server/wire/Frames.h"
#include "server/wire/Json.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  using namespace tlsp;
  StringRef bytes(reinterpret_cast<const char *>(data), size);
  FrameReader reader;
  reader.feed(bytes.take_front(size / 2));
  FrameReader().feed(reader.unfinished());
  reader.feed(bytes.drop_front(size / 2));
  while (std::optional<Frame> frame = reader.take())
    parseMessage(frame->body);

  Json ours = parseMessage(bytes), theirs = Json::parse(bytes, nullptr, /*allow_exceptions=*/false);
  bool mayBeTooDeep = bytes.count('[') + bytes.count('{') > 128;
  // The library takes a null byte for the end of its input.
  if (!theirs.is_discarded() && !mayBeTooDeep && !bytes.contains('\0') &&
      (ours.is_discarded() || ours != theirs))
    abort();
  return 0;
}
