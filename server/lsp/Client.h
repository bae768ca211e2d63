// What the editor can do, as far as it changes our answers.
#pragma once

#include "server/wire/Positions.h"

namespace tlsp {

struct Client {
  Client() = default;
  /// From the parameters of `initialize`.
  explicit Client(const Json &params) : encoding(negotiateEncoding(params)) {
    const Json &document = lookup(params, "/capabilities/textDocument");
    auto lists = [&](StringRef path, const char *item) {
      const Json &list = lookup(document, path);
      return list.is_array() && llvm::is_contained(list, item);
    };
    resolvesEdits = lists("/codeAction/resolveSupport/properties", "edit");
    markdown = lists("/hover/contentFormat", "markdown");
    showsDisabled = lookup(document, "/codeAction/disabledSupport") == true;
    snippets = lookup(document, "/completion/completionItem/snippetSupport") == true;
    nestsSymbols = lookup(document, "/documentSymbol/hierarchicalDocumentSymbolSupport") == true;
    versionsEdits = lookup(params, "/capabilities/workspace/workspaceEdit/documentChanges") == true;
    commands = lookup(params, "/initializationOptions/clientCommands") == true;
  }

  Encoding encoding = Encoding::Utf16;
  bool resolvesEdits = false, markdown = false, showsDisabled = false, snippets = false;
  bool nestsSymbols = false, versionsEdits = false;
  /// It implements `tensorLsp.preview` and the other commands of our extension.
  bool commands = false;
};

} // namespace tlsp
