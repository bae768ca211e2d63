// Which documents the server reads, and which of them the user is working on.
import * as vscode from "vscode";
import type { Target } from "./protocol";

export const bytecodeScheme = "tensor-lsp-bytecode";
export const previewScheme = "tensor-lsp-preview";

export const served = ["file", "untitled", bytecodeScheme].map((scheme) => ({
  scheme,
  language: "mlir",
}));

export const staleMessage = "The file has changed since this rewrite was offered.";

/** The document of a target. Throws if it has changed, which VS Code itself would let pass. */
export function unchangedDocument(target: Target): vscode.TextDocument {
  const document = vscode.workspace.textDocuments.find(({ uri }) => uri.toString() === target.uri);
  if (document?.version !== target.version) throw new Error(staleMessage);
  return document;
}

/** The MLIR file in the active editor. It stays current while a preview or a panel has focus. */
export class CurrentFile implements vscode.Disposable {
  document: vscode.TextDocument | undefined;
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  private readonly listeners = vscode.Disposable.from(
    vscode.window.onDidChangeActiveTextEditor(() => this.update()),
    vscode.window.tabGroups.onDidChangeTabs(() => this.update()),
    // A change of language is reported as closing and opening.
    vscode.workspace.onDidOpenTextDocument(() => this.update()),
  );

  constructor() {
    this.update();
  }

  dispose(): void {
    this.listeners.dispose();
  }

  private update(): void {
    const active = vscode.window.activeTextEditor?.document;
    if (active && [previewScheme, "output"].includes(active.uri.scheme)) return;
    // Between two tabs there is briefly no editor.
    if (!active && vscode.window.tabGroups.activeTabGroup.activeTab) return;
    const document = active && vscode.languages.match(served, active) ? active : undefined;
    if (document === this.document) return;
    this.document = document;
    this.changed.fire();
  }
}
