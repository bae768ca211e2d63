// Living beside LLVM's MLIR extension.
import * as vscode from "vscode";

/** Offers, once, to turn off the other extension's MLIR server, which doubles every error. */
export async function offerSingleServer(memory: vscode.Memento): Promise<void> {
  const offered = "offeredSingleServer";
  const theirs = vscode.workspace.getConfiguration("mlir");
  if (!vscode.extensions.getExtension("llvm-vs-code-extensions.vscode-mlir")) return;
  if (theirs.get("enable") !== true || memory.get(offered)) return;
  await memory.update(offered, true);
  const choice = await vscode.window.showInformationMessage(
    "LLVM's MLIR extension is installed too. If both run a server, each error shows twice. " +
      "Turn its MLIR server off? Its PDLL and TableGen servers stay on.",
    "Turn It Off",
    "Keep Both",
  );
  if (choice !== "Turn It Off") return;
  await theirs.update("enable", false, vscode.ConfigurationTarget.Global);
}
