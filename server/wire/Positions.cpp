#include "server/wire/Positions.h"

namespace tlsp {
namespace {

/// How many columns the character that starts with `byte` takes; 0 for its other bytes.
unsigned columnsOf(uint8_t byte, Encoding encoding) {
  return ((byte & 0xC0) != 0x80) + (byte >= 0xF0 && encoding == Encoding::Utf16);
}

size_t coordinate(const Json &position, const char *key) {
  const Json &value = position.at(key);
  if (!value.is_number_unsigned())
    throw RpcError{ErrorCode::InvalidParams,
                   std::string("`") + key + "` must be a whole number, 0 or more"};
  return value.get<size_t>();
}

} // namespace

Encoding negotiateEncoding(const Json &params) {
  const Json &offered = lookup(params, "/capabilities/general/positionEncodings");
  return holds(offered, "utf-8") ? Encoding::Utf8 : Encoding::Utf16;
}

Offset Positions::offset(const Json &position) const {
  size_t index = coordinate(position, "line"), columns = coordinate(position, "character");
  StringRef all = text.str();
  if (index >= text.lineCount())
    return all.size();
  Range line = text.line(index);
  if (encoding == Encoding::Utf8)
    return line.begin + std::min<size_t>(columns, line.size());
  Offset at = line.begin;
  for (; at < line.end && columnsOf(all[at], encoding) <= columns; ++at)
    columns -= columnsOf(all[at], encoding);
  return at;
}

Range Positions::range(const Json &range) const {
  Offset start = offset(range.at("start")), end = offset(range.at("end"));
  return {std::min(start, end), std::max(start, end)};
}

size_t Positions::width(Range range) const {
  if (encoding == Encoding::Utf8)
    return range.size();
  size_t columns = 0;
  for (char byte : slice(text.str(), range))
    columns += columnsOf(byte, encoding);
  return columns;
}

Positions::Position Positions::at(Offset offset) const {
  size_t line = text.lineOf(offset);
  return {line, width({text.line(line).begin, offset})};
}

Json Positions::json(Offset offset) const {
  auto [line, character] = at(offset);
  return {{"line", line}, {"character", character}};
}

Json Positions::json(Range range) const {
  return {{"start", json(range.begin)}, {"end", json(range.end)}};
}

Json Positions::json(ArrayRef<Edit> edits) const {
  Json list = Json::array();
  for (const Edit &edit : edits)
    list.push_back({{"range", json(edit.range)}, {"newText", edit.text}});
  return list;
}

void Positions::append(std::string &out, Range range) const {
  auto add = [&](const char *opening, Position position) {
    ((out += opening) += std::to_string(position.line)) += ",\"character\":";
    out += std::to_string(position.character);
  };
  Position start = at(range.begin);
  bool oneLine = range.end <= text.line(start.line).end;
  add("{\"start\":{\"line\":", start);
  add("},\"end\":{\"line\":",
      oneLine ? Position{start.line, start.character + width(range)} : at(range.end));
  out += "}}";
}

Edit Positions::edit(const Json &change) const {
  const std::string &replacement = stringOf(change.at("text"));
  const Json &given = lookup(change, "/range");
  Range old = given.is_null() ? Range{0, Offset(text.str().size())} : range(given);
  // Short edits stay as typed: where a line was inserted among equal ones is worth knowing.
  constexpr size_t kLongestTyped = 256;
  if (!given.is_null() && std::min<size_t>(old.size(), replacement.size()) < kLongestTyped)
    return {old, replacement};
  Edit edit = differenceOf(slice(text.str(), old), replacement);
  edit.range = {old.begin + edit.range.begin, old.begin + edit.range.end};
  return edit;
}

} // namespace tlsp
