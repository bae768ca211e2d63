#include "server/wire/Json.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"

namespace tlsp {
namespace {

constexpr size_t kDeepestMessage = 128;

std::optional<unsigned> consumeCodeUnit(StringRef &text) {
  unsigned unit = 0;
  if (!text.starts_with("\\u") || text.size() < 6 || text.substr(2, 4).getAsInteger(16, unit))
    return std::nullopt;
  text = text.drop_front(6);
  return unit;
}

/// Decodes the string that `text` starts inside, and moves past its closing quote. Unlike the
/// library it takes half a surrogate pair, which an editor may hold and which is one character.
std::optional<std::string> consumeString(StringRef &text) {
  std::string decoded;
  decoded.reserve(text.size());
  for (size_t quote = text.find('"'); quote != StringRef::npos;) {
    const char *stop = text.data() + quote;
    size_t escape = text.take_front(quote).find('\\');
    decoded += text.take_front(std::min(escape, quote));
    if (escape == StringRef::npos) {
      text = text.drop_front(quote + 1);
      return decoded;
    }
    text = text.drop_front(escape);
    if (size_t simple = StringRef("n\"\\tr/bf").find(text[1]); simple != StringRef::npos) {
      decoded += "\n\"\\\t\r/\b\f"[simple];
      text = text.drop_front(2);
    } else if (std::optional<unsigned> unit = consumeCodeUnit(text)) {
      StringRef ahead = text;
      if (unsigned low = consumeCodeUnit(ahead).value_or(0);
          (*unit & 0xFC00) == 0xD800 && (low & 0xFC00) == 0xDC00) {
        unit = 0x10000 + ((*unit & 0x3FF) << 10) + (low & 0x3FF);
        text = ahead;
      }
      char bytes[UNI_MAX_UTF8_BYTES_PER_CODE_POINT], *end = bytes;
      llvm::ConvertCodePointToUTF8((*unit & ~0x7FFu) == 0xD800 ? 0xFFFD : *unit, end);
      decoded.append(bytes, end);
    } else {
      break;
    }
    quote = stop >= text.data() ? stop - text.data() : text.find('"');
  }
  return std::nullopt;
}

/// Where the value of the next member named `text` starts, past its opening quote.
size_t findTextValue(StringRef json) {
  for (size_t at = 0; (at = json.find("\"text\"", at)) != StringRef::npos; ++at) {
    StringRef rest = json.drop_front(at + 6).ltrim();
    if (at && json[at - 1] != '\\' && rest.consume_front(":") &&
        (rest = rest.ltrim()).consume_front("\""))
      return rest.data() - json.data();
  }
  return StringRef::npos;
}

} // namespace

Json parseMessage(StringRef text) {
  // Each `text` member is taken out and replaced by its number, and put back as it is parsed.
  std::vector<std::string> taken;
  std::string rest;
  for (size_t at; (at = findTextValue(text)) != StringRef::npos;) {
    rest += text.take_front(at);
    text = text.drop_front(at);
    std::optional<std::string> decoded = consumeString(text);
    if (!decoded)
      return Json::value_t::discarded;
    if (decoded->size() < decoded->capacity() / 2)
      decoded->shrink_to_fit();
    rest += std::to_string(taken.size()) + '"';
    taken.push_back(std::move(*decoded));
  }
  rest += text;

  bool isText = false, tooDeep = false;
  size_t next = 0;
  auto onEvent = [&](int depth, Json::parse_event_t event, Json &value) {
    if (event == Json::parse_event_t::value && isText && next < taken.size() &&
        value == std::to_string(next))
      value = std::move(taken[next++]);
    isText = event == Json::parse_event_t::key && value == "text";
    // Copying and printing a value recurse.
    tooDeep |= size_t(depth) > kDeepestMessage;
    return !tooDeep;
  };
  Json message = Json::parse(rest, onEvent, /*allow_exceptions=*/false);
  return tooDeep ? Json(Json::value_t::discarded) : std::move(message);
}

const Json &lookup(const Json &value, StringRef path) {
  static const Json null;
  const Json *current = &value;
  for (StringRef key : llvm::split(path.drop_front(), '/')) {
    auto found = current->find(std::string_view(key));
    if (found == current->end())
      return null;
    current = &*found;
  }
  return *current;
}

} // namespace tlsp
