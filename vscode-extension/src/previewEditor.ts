// The diff editor that shows a preview, with its Apply button and verdict. One is open at a time.
import * as vscode from "vscode";
import { applyEdit, resolveEdit } from "./apply";
import { command, setContext } from "./commands";
import { previewScheme, unchangedDocument } from "./documents";
import { Preview } from "./preview";
import { evidenceRequest, previewRequest, type Evidence, type Target } from "./protocol";
import type { Server } from "./server";
import { messageOf } from "./text.mts";
import { stale, verdictOf, type Verdict } from "./verdict.mts";

export class PreviewEditor
  implements vscode.TextDocumentContentProvider, vscode.CodeLensProvider, vscode.Disposable
{
  private shown: Preview | undefined;
  private readonly lensesChanged = new vscode.EventEmitter<void>();
  readonly onDidChangeCodeLenses = this.lensesChanged.event;
  private readonly registrations = vscode.Disposable.from(
    vscode.workspace.registerTextDocumentContentProvider(previewScheme, this),
    vscode.languages.registerCodeLensProvider({ scheme: previewScheme }, this),
    vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
      if (contentChanges.length > 0) this.expire(document);
    }),
    // A file that is opened again starts from version 1, so its version would prove nothing.
    vscode.workspace.onDidCloseTextDocument((document) => this.expire(document)),
    vscode.window.tabGroups.onDidChangeTabs(({ closed }) => {
      if (closed.some((tab) => shows(tab, this.shown))) this.shown?.cancellation.cancel();
    }),
    command("preview", (target: Target) => this.open(target)),
    command("applyPreview", () => this.apply()),
    command("discardPreview", () => closePreviewTabs()),
    command("showVerdict", () => this.showVerdict()),
  );

  constructor(private readonly server: Server) {
    // VS Code restores the tab after a reload, but its preview is gone.
    void closePreviewTabs();
  }

  dispose(): void {
    this.registrations.dispose();
  }

  provideTextDocumentContent(uri: vscode.Uri): string {
    const sides = [this.shown?.before, this.shown?.after];
    return sides.find((side) => side?.uri.query === uri.query)?.text ?? "";
  }

  provideCodeLenses({ uri }: vscode.TextDocument): vscode.CodeLens[] {
    if (this.shown?.after.uri.query !== uri.query) return [];
    const { line, verdict } = this.shown;
    const lens = (title: string, name: string, tooltip?: string) =>
      new vscode.CodeLens(new vscode.Range(line, 0, line, 0), {
        title,
        command: `tensorLsp.${name}`,
        tooltip,
      });
    return [
      ...(verdict.applicable ? [lens("$(check)\u00a0Apply", "applyPreview")] : []),
      lens("Discard", "discardPreview"),
      lens(verdict.label, "showVerdict", verdict.detail),
    ];
  }

  private async open(target: Target): Promise<void> {
    const client = await this.server.connection();
    unchangedDocument(target);
    const { title, edits } = await client.sendRequest(previewRequest, target);
    if (edits.length === 0) throw new Error("These rules find nothing to rewrite.");
    await this.show(new Preview(title, target, unchangedDocument(target), edits));
  }

  private async show(preview: Preview): Promise<void> {
    this.shown?.cancellation.cancel();
    this.shown = preview;
    this.setVerdict(preview.verdict);
    await vscode.commands.executeCommand(
      "vscode.diff",
      preview.before.uri,
      preview.after.uri,
      `${preview.title} (${preview.fileName})`,
      // A transient tab would take the place of the file's own.
      { preview: false, selection: new vscode.Range(preview.line, 0, preview.line, 0) },
    );
    await closePreviewTabs(this.shown);
    void this.gatherEvidence(preview);
  }

  private async gatherEvidence(preview: Preview): Promise<void> {
    const { token } = preview.cancellation;
    const evidence = await this.server
      .connection()
      .then((client) => client.sendRequest(evidenceRequest, preview.target, token))
      .catch((error: unknown): Evidence => ({ outcome: "notRun", detail: messageOf(error) }));
    if (preview === this.shown && preview.verdict !== stale) this.setVerdict(verdictOf(evidence));
  }

  private async apply(): Promise<void> {
    const preview = this.shown;
    if (!preview) return;
    requireApplicable(preview);
    const { title, target, document } = preview;
    const edit = await resolveEdit(await this.server.connection(), target);
    // The verdict may have arrived meanwhile.
    requireApplicable(preview);
    const edits = edit.get(document.uri);
    if (preview.textAfter(edits) !== preview.after.text) {
      await this.show(new Preview(title, target, document, edits));
      throw new Error("The server's checks changed this rewrite. Review it again, then apply.");
    }
    await applyEdit(edit);
    // With the focus back in the file, Undo reverts the rewrite.
    await vscode.window.showTextDocument(document, {
      selection: new vscode.Range(preview.line, 0, preview.line, 0),
    });
    await closePreviewTabs();
  }

  private expire(document: vscode.TextDocument): void {
    if (this.shown?.document !== document) return;
    this.shown.cancellation.cancel();
    this.setVerdict(stale);
  }

  private setVerdict(verdict: Verdict): void {
    if (this.shown) this.shown.verdict = verdict;
    setContext("canApply", verdict.applicable);
    this.lensesChanged.fire();
  }

  private showVerdict(): void {
    if (!this.shown) return;
    const { title, verdict } = this.shown;
    // Unlike a notification, a dialog keeps the lines of a counterexample apart.
    void vscode.window.showInformationMessage(title, { modal: true, detail: verdict.detail });
  }
}

function requireApplicable({ verdict }: Preview): void {
  if (!verdict.applicable) throw new Error(`Not applied. ${verdict.detail}`);
}

function rightSide({ input }: vscode.Tab): vscode.Uri | undefined {
  return input instanceof vscode.TabInputTextDiff ? input.modified : undefined;
}

function shows(tab: vscode.Tab, preview: Preview | undefined): boolean {
  return preview !== undefined && rightSide(tab)?.query === preview.after.uri.query;
}

async function closePreviewTabs(except?: Preview): Promise<void> {
  const tabs = vscode.window.tabGroups.all
    .flatMap((group) => group.tabs)
    .filter((tab) => rightSide(tab)?.scheme === previewScheme && !shows(tab, except));
  await vscode.window.tabGroups.close(tabs);
}
