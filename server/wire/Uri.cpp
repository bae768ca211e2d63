#include "server/wire/Uri.h"

#include "llvm/ADT/StringExtras.h"

namespace tlsp {

std::optional<std::string> pathOfUri(StringRef uri) {
  if (!uri.consume_front("file:"))
    return std::nullopt;
  if (uri.consume_front("//"))
    uri = uri.substr(uri.find('/'));
  std::string path;
  for (uint8_t byte; !uri.empty();) {
    bool escaped =
        uri.size() >= 3 && uri[0] == '%' && llvm::tryGetHexFromNibbles(uri[1], uri[2], byte);
    path += escaped ? char(byte) : uri[0];
    uri = uri.drop_front(escaped ? 3 : 1);
  }
  return path;
}

std::string percentEncode(StringRef text) {
  std::string encoded;
  for (char c : text)
    encoded += llvm::isAlnum(c) || StringRef("-._~/").contains(c)
                   ? std::string(1, c)
                   : "%" + llvm::toHex(StringRef(&c, 1));
  return encoded;
}

std::string uriOfPath(StringRef absolutePath) { return "file://" + percentEncode(absolutePath); }

} // namespace tlsp
