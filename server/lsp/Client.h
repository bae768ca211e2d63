// What the editor can do, as far as it changes our answers.
#pragma once

#include "server/wire/Positions.h"

namespace tlsp {

struct Client {
  Client() = default;
  /// From the parameters of `initialize`.
  explicit Client(const Json &params) : encoding(negotiateEncoding(params)) {
    const Json &document = lookup(params, "/capabilities/textDocument");
    resolvesEdits = holds(lookup(document, "/codeAction/resolveSupport/properties"), "edit");
    markdown = holds(lookup(document, "/hover/contentFormat"), "markdown");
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
