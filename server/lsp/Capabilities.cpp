#include "server/lsp/Capabilities.h"

#include "server/Version.h"
#include "server/lsp/Features.h"

namespace tlsp {

Json describeServer(const Client &client) {
  constexpr int kIncrementalSync = 2;
  Json capabilities{
      {"positionEncoding", client.encoding == Encoding::Utf8 ? "utf-8" : "utf-16"},
      {"textDocumentSync", {{"openClose", true}, {"change", kIncrementalSync}, {"save", true}}},
      {"codeActionProvider",
       {{"resolveProvider", true},
        {"codeActionKinds", {"quickfix", "refactor.rewrite", "source.fixAll"}}}},
      {"completionProvider",
       {{"resolveProvider", true}, {"triggerCharacters", {".", "%", "^", "!", "#", "@", "<"}}}},
      {"renameProvider", {{"prepareProvider", true}}},
      {"semanticTokensProvider",
       {{"legend", semanticTokenLegend()}, {"full", true}, {"range", true}}},
      {"codeLensProvider", Json::object()},
  };
  for (const char *feature :
       {"hover", "definition", "references", "documentHighlight", "documentSymbol",
        "workspaceSymbol", "foldingRange", "selectionRange", "inlayHint"})
    capabilities[std::string(feature) + "Provider"] = true;
  return {{"capabilities", capabilities},
          {"serverInfo", {{"name", "tensor-lsp"}, {"version", kVersion}}}};
}

Json describeRules() {
  Json rules = Json::array();
  for (const Rule *rule : allRules()) {
    Json undoes = Json::array();
    for (const Rule *other : allRules())
      if (undoEachOther(*rule, *other))
        undoes.push_back(other->id);
    rules.push_back({{"id", rule->id},
                     {"summary", rule->summary},
                     {"byDefault", rule->byDefault},
                     {"undoes", undoes}});
  }
  return rules;
}

} // namespace tlsp
