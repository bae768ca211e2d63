// Between byte offsets and the lines and columns of LSP.
#pragma once

#include "analysis/Text.h"
#include "server/wire/Json.h"

namespace tlsp {

/// What a column counts.
enum class Encoding { Utf8, Utf16, CodePoints };

/// UTF-8 if the client offers it in these `initialize` parameters.
Encoding negotiateEncoding(const Json &params);

struct Positions {
  struct Position {
    size_t line, character;
  };

  /// Like LSP, takes a place past the end of a line or of the text for that end.
  Offset offset(const Json &position) const;
  Range range(const Json &range) const;

  Position at(Offset offset) const;
  /// How many columns `range` takes, which lies on one line.
  size_t width(Range range) const;
  Json json(Offset offset) const;
  Json json(Range range) const;
  Json json(ArrayRef<Edit> edits) const;
  /// The JSON of a range as text, for lists that are too long to build as values.
  void append(std::string &out, Range range) const;

  /// One of the `contentChanges` of `didChange`. A whole new text is cut down to what differs.
  Edit edit(const Json &change) const;

  const Text &text;
  Encoding encoding;
};

} // namespace tlsp
