// The entry point: puts the parts together.
import * as vscode from "vscode";
import { applyEdit, resolveEdit } from "./apply";
import { bytecodeAsText } from "./bytecode";
import { command, setContext, warn } from "./commands";
import { CurrentFile } from "./documents";
import { offerSingleServer } from "./llvmExtension";
import { previewAll } from "./previewAll";
import { PreviewEditor } from "./previewEditor";
import type { Target } from "./protocol";
import { rewritesView } from "./rewritesView";
import { Server } from "./server";
import { statusItem } from "./statusItem";

let running: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const server = new Server(context.asAbsolutePath("out/tensor-lsp"));
  const file = new CurrentFile();
  running = server;
  void server.restart();
  context.subscriptions.push(
    server,
    file,
    new PreviewEditor(server),
    rewritesView(server, file),
    statusItem(server, file),
    bytecodeAsText(server),
    command("apply", async (target: Target) =>
      applyEdit(await resolveEdit(await server.connection(), target)),
    ),
    command("previewAll", () => previewAll(server, file)),
    command("restart", () => server.restart()),
    command("showLog", () => server.log.show()),
  );
  setContext("active", true);
  offerSingleServer(context.globalState).catch(warn);
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}
