// The status bar item: the server's state, or the current file's number of suggestions.
import * as vscode from "vscode";
import { State } from "vscode-languageclient/node";
import type { CurrentFile } from "./documents";
import type { Status } from "./protocol";
import type { Server } from "./server";
import { counted } from "./text.mts";

export function statusItem(server: Server, file: CurrentFile): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("status", vscode.StatusBarAlignment.Left);
  item.name = "tensor-lsp";
  const update = () => {
    if (!file.document) {
      item.hide();
      return;
    }
    Object.assign(
      item,
      { backgroundColor: undefined },
      look(server.state, server.statusOf(file.document)),
    );
    item.show();
  };
  update();
  return vscode.Disposable.from(item, server.onDidChange(update), file.onDidChange(update));
}

function look(state: State, status: Status | undefined): Partial<vscode.StatusBarItem> {
  if (state === State.Stopped || state === State.StartFailed) {
    return {
      text: "$(error) tensor-lsp stopped",
      tooltip: "The server is not running. Click to start it.",
      command: "tensorLsp.restart",
      backgroundColor: new vscode.ThemeColor("statusBarItem.errorBackground"),
    };
  }
  if (!status) {
    return {
      text: "$(loading~spin) tensor-lsp",
      tooltip: state === State.Starting ? "The server is starting." : "Looking for rewrites.",
      command: "tensorLsp.showLog",
    };
  }
  const { suggestions, limited } = status;
  return {
    text: `$(lightbulb) ${limited ? `${suggestions}+ rewrites` : counted(suggestions, "rewrite")}`,
    tooltip: limited
      ? "This file is large, so only some suggestions are underlined. Click to list all."
      : "Show the rewrites that tensor-lsp suggests.",
    command: "tensorLsp.showRewrites",
  };
}
