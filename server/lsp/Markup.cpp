#include "server/lsp/Markup.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/Twine.h"

namespace tlsp {

void Markup::trusted(StringRef content) {
  if (content.empty())
    return;
  if (std::exchange(separate, false))
    value += "---\n\n";
  (value += content) += "\n\n";
}

void Markup::separator() { separate = !value.empty(); }

void Markup::text(const Twine &content, bool bold) {
  std::string plain = content.str(), escaped;
  if (!markdown || plain.empty())
    return trusted(plain);
  std::replace_if(plain.begin(), plain.end(), [](char c) { return c == '\n' || c == '\r'; }, ' ');
  for (StringRef rest = plain; !rest.empty();) {
    // Two spans with nothing between them would read as one with longer quotes.
    size_t close = rest[0] == '`' && !StringRef(escaped).ends_with("`") ? rest.find('`', 1) : 1;
    size_t length = close == StringRef::npos || close == 1 ? 1 : close + 1;
    if (length == 1 && StringRef("\\`*_[]<>&#|~$!").contains(rest[0]))
      escaped += '\\';
    escaped += rest.take_front(length);
    rest = rest.drop_front(length);
  }
  trusted(bold ? "**" + escaped + "**" : escaped);
}

void Markup::code(StringRef language, StringRef content) {
  if (!markdown)
    return trusted(content.rtrim());
  std::string fence = "```";
  while (content.contains(fence))
    fence += '`';
  trusted((fence + language + "\n" + content.rtrim("\r\n") + "\n" + fence).str());
}

} // namespace tlsp
