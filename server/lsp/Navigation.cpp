// Definitions, references and renaming. These need only the text, so they work in any dialect.

#include "analysis/syntax/Lexing.h"
#include "analysis/syntax/Scopes.h"
#include "server/lsp/Features.h"
#include "server/wire/Uri.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

namespace tlsp {
namespace {

enum HighlightKind { ReadAccess = 2, WriteAccess };

Mention definitionAtCursor(const Request &request) {
  Mention mention = request.tree().mentionAt(request.cursor());
  return mention ? definitionOf(request.tree(), mention) : mention;
}

/// Where the `"file":line:column` under the cursor points, if that file exists.
Json sourceLocation(const Request &request) {
  StringRef text = request.text();
  Offset cursor = request.cursor();
  Range line = request.document.text().line(request.document.text().lineOf(cursor));
  text = text.take_front(line.end);
  for (size_t quote = line.begin; (quote = text.find('"', quote)) != StringRef::npos;) {
    Offset begin = quote, end = stringEnd(text, quote);
    quote = end;
    StringRef rest = text.drop_front(end);
    unsigned row = 0, column = 1;
    if (!rest.consume_front(":") || rest.consumeInteger(10, row) ||
        (rest.consume_front(":") && rest.consumeInteger(10, column)))
      continue;
    if (text.take_front(begin).ends_with("loc("))
      begin -= 4;
    if (cursor < begin || cursor > text.size() - rest.size())
      continue;
    llvm::SmallString<256> path(text.slice(text.find('"', begin) + 1, end - 1));
    // A relative path is relative to wherever the compiler ran: most likely this folder or one
    // above.
    std::string own = pathOfUri(request.file.uri).value_or("");
    for (StringRef folder = own; llvm::sys::path::is_relative(path) &&
                                 !(folder = llvm::sys::path::parent_path(folder)).empty();)
      if (llvm::sys::fs::is_regular_file(folder + "/" + path))
        llvm::sys::path::make_absolute(folder, path);
    if (!llvm::sys::fs::is_regular_file(path) || llvm::sys::fs::make_absolute(path))
      break;
    llvm::sys::path::remove_dots(path, /*remove_dot_dot=*/true);
    Json position{{"line", std::max(row, 1u) - 1}, {"character", std::max(column, 1u) - 1}};
    return Json::array(
        {{{"uri", uriOfPath(path)}, {"range", {{"start", position}, {"end", position}}}}});
  }
  return Json::array();
}

/// Without its sigil and quotes.
Range bareName(StringRef text, Mention mention) {
  Range range = mention.range();
  range.begin += text[range.begin] != '"';
  return text[range.begin] == '"' ? Range{range.begin + 1, range.end - 1} : range;
}

/// A mention that would mean something else, or be an error, if `definition` took the name.
Mention findCollision(const Request &request, Mention definition, ArrayRef<Mention> uses,
                      NameId name) {
  Statement &home = *definition.statement;
  char sigil = definition.ref().sigil;
  Mention found;
  if (sigil == '^' || sigil == '@') {
    home.parent->forEachDefinition(name, [&](Mention other) { found = other; });
    for (Mention use : sigil == '@' ? uses : ArrayRef<Mention>())
      if (Mention other = definitionAround(*use.statement, name);
          other && home.parent->range().contains(other.range()))
        found = other;
    return found;
  }
  found = visibleDefinition(*home.parent, home.begin(), name);
  Range scope{std::min(home.begin(), uses.front().range().begin),
              definition.ref().role == Ref::Role::Header ? home.end() : home.parent->range().end};
  request.tree().forEachMention(name, scope, [&](Mention other) {
    // An op's results are not in scope in its own regions.
    bool inOwnRegion = definition.index < home.resultNames && other.statement != &home &&
                       home.range().contains(other.range());
    if (!inOwnRegion && !found)
      found = other;
  });
  return found;
}

} // namespace

Reply definition(const Request &request) {
  Mention found = definitionAtCursor(request);
  return found ? Json::array({request.location(found.range())}) : sourceLocation(request);
}

Reply references(const Request &request) {
  Mention found = definitionAtCursor(request);
  bool withDefinition = lookup(request.params, "/context/includeDeclaration") != false;
  std::string out = "[", opening = "{\"uri\":" + dump(request.file.uri) + ",\"range\":";
  for (Mention mention : found ? referencesTo(request.tree(), found) : std::vector<Mention>())
    if (withDefinition || mention != found) {
      request.positions.append((out += out.size() > 1 ? "," : "") += opening, mention.range());
      out += '}';
    }
  return Reply::raw(out + "]");
}

Reply highlights(const Request &request) {
  Mention found = definitionAtCursor(request);
  std::string out = "[";
  for (Mention mention : found ? referencesTo(request.tree(), found) : std::vector<Mention>()) {
    request.positions.append(out += out.size() > 1 ? ",{\"range\":" : "{\"range\":",
                             mention.range());
    out += ",\"kind\":" + std::to_string(mention == found ? WriteAccess : ReadAccess) + "}";
  }
  return Reply::raw(out + "]");
}

Reply prepareRename(const Request &request) {
  if (!definitionAtCursor(request))
    return Json();
  Range range = bareName(request.text(), request.tree().mentionAt(request.cursor()));
  return Json{{"range", request.positions.json(range)},
              {"placeholder", slice(request.text(), range)}};
}

Reply rename(const Request &request) {
  Mention found = definitionAtCursor(request);
  if (!found)
    throw RpcError{ErrorCode::RequestFailed,
                   "there is no value, block, symbol or alias here to rename"};
  StringRef text = request.text(), bare = stringOf(request.params.at("newName"));
  char sigil = found.ref().sigil;
  bare.consume_front(StringRef(&sigil, 1));
  std::string name = sigil + bare.str();
  bool isAlias = sigil == '#' || sigil == '!';
  if (bare.empty() || nameEnd(name, 0) != name.size() || bare.contains('"') ||
      (isAlias && bare.contains('.')) || ((isAlias || sigil == '@') && !isWordStart(bare[0])))
    throw RpcError{ErrorCode::RequestFailed, "`" + name + "` is not a valid name"};

  std::vector<Mention> uses = referencesTo(request.tree(), found);
  if (Mention other = nameId(name) == found.ref().name
                          ? Mention()
                          : findCollision(request, found, uses, nameId(name)))
    throw RpcError{ErrorCode::RequestFailed,
                   "`" + name + "` is already in use on line " +
                       std::to_string(request.positions.at(other.range().begin).line + 1)};
  std::vector<Edit> edits;
  for (Mention use : uses)
    edits.push_back({bareName(text, use), bare.str()});
  return request.workspaceEdit(edits);
}

} // namespace tlsp
