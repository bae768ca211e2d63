// The requests that concern one open document.
#pragma once

#include "server/lsp/Client.h"
#include "server/lsp/OpenFile.h"

namespace tlsp {

struct Request {
  const Json &params;
  OpenFile &file;
  Document &document;
  Positions positions;
  Engine &engine;
  const Client &client;

  StringRef text() const { return document.str(); }
  const Tree &tree() const { return document.tree(); }
  Offset cursor() const { return positions.offset(params.at("position")); }
  Json location(Range range) const { return {{"uri", file.uri}, {"range", positions.json(range)}}; }
  Json workspaceEdit(ArrayRef<Edit> edits) const {
    if (!client.versionsEdits)
      return {{"changes", {{file.uri, positions.json(edits)}}}};
    Json named{{"uri", file.uri}, {"version", file.version}};
    return {{"documentChanges",
             Json::array({{{"textDocument", named}, {"edits", positions.json(edits)}}})}};
  }
};

/// A result as JSON text. Long lists are written directly.
struct Reply {
  Reply(const Json &value) : json(dump(value)) {}
  static Reply raw(std::string json) {
    Reply reply{Json()};
    reply.json = std::move(json);
    return reply;
  }
  std::string json;
};

// Actions.cpp
Reply codeActions(const Request &request);
Reply resolveAction(const Request &request);
Reply preview(const Request &request);

// Hover.cpp
Reply hover(const Request &request);

// Navigation.cpp
Reply definition(const Request &request);
Reply references(const Request &request);
Reply highlights(const Request &request);
Reply prepareRename(const Request &request);
Reply rename(const Request &request);

// Completion.cpp
Reply completion(const Request &request);
Json resolveCompletion(Json item);

// Structure.cpp
Reply outline(const Request &request);
Reply foldingRanges(const Request &request);
Reply selectionRanges(const Request &request);
/// Appends the document's symbols whose names hold `query`.
void findSymbols(const Request &request, StringRef query, Json &found);

// Annotations.cpp
Reply semanticTokens(const Request &request);
Json semanticTokenLegend();
Reply inlayHints(const Request &request);
/// These two need `OpenFile::allSuggestions`.
Reply codeLenses(const Request &request);
Reply listSuggestions(const Request &request);

// Bytecode.cpp
Reply toBytecode(const Request &request);
Json fromBytecode(Reader &reader, StringRef uri);

} // namespace tlsp
