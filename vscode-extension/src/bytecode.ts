// Opens `.mlirbc` files as text, and saves that text back as bytecode.
import path from "node:path";
import * as vscode from "vscode";
import { warn } from "./commands";
import { bytecodeScheme } from "./documents";
import { fromBytecodeRequest, toBytecodeRequest } from "./protocol";
import type { Server } from "./server";

// The suffix gives the text its language, and keeps it from being sent to the bytecode editor again.
const suffix = ".mlir";
const textOf = (file: vscode.Uri) =>
  file.with({ scheme: bytecodeScheme, path: file.path + suffix });
const fileOf = (text: vscode.Uri) =>
  text.with({ scheme: "file", path: text.path.replace(/(?<=\.mlirbc)\.mlir$/, "") });

export function bytecodeAsText(server: Server): vscode.Disposable {
  return vscode.Disposable.from(
    vscode.workspace.registerFileSystemProvider(bytecodeScheme, textFiles(server), {
      isCaseSensitive: true,
    }),
    // A custom editor is the only hook on opening a binary file. This one hands over at once.
    vscode.window.registerCustomEditorProvider("tensorLsp.bytecode", {
      openCustomDocument: (uri) => ({ uri, dispose: () => undefined }),
      resolveCustomEditor: ({ uri }: vscode.CustomDocument, panel: vscode.WebviewPanel) => {
        void showAsText(uri, panel);
      },
    }),
  );
}

async function showAsText(file: vscode.Uri, panel: vscode.WebviewPanel): Promise<void> {
  try {
    await vscode.window.showTextDocument(textOf(file), { preview: false });
  } catch (error) {
    warn(error);
  }
  panel.dispose();
}

function textFiles(server: Server): vscode.FileSystemProvider {
  const changed = new vscode.EventEmitter<vscode.FileChangeEvent[]>();
  const refuse = (uri: vscode.Uri) => {
    throw vscode.FileSystemError.NoPermissions(uri);
  };
  return {
    onDidChangeFile: changed.event,
    stat: (uri) => vscode.workspace.fs.stat(fileOf(uri)),
    async readFile(uri) {
      const client = await server.connection();
      const file = fileOf(uri).toString();
      return Buffer.from((await client.sendRequest(fromBytecodeRequest, { uri: file })).output);
    },
    async writeFile(uri) {
      const client = await server.connection();
      const { output } = await client.sendRequest(toBytecodeRequest, { uri: uri.toString() });
      await vscode.workspace.fs.writeFile(fileOf(uri), Buffer.from(output, "base64"));
    },
    watch(uri) {
      const { dir, base } = path.parse(fileOf(uri).fsPath);
      const watcher = vscode.workspace.createFileSystemWatcher(
        new vscode.RelativePattern(dir, base),
      );
      const reload = () => changed.fire([{ type: vscode.FileChangeType.Changed, uri }]);
      return vscode.Disposable.from(
        watcher,
        watcher.onDidChange(reload),
        watcher.onDidCreate(reload),
      );
    },
    readDirectory: refuse,
    createDirectory: refuse,
    delete: refuse,
    rename: refuse,
  };
}
