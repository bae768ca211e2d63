// Commands, and how their failures reach the user.
import * as vscode from "vscode";
import { messageOf, plain } from "./text.mts";

export function warn(error: unknown): void {
  void vscode.window.showWarningMessage(plain(messageOf(error)));
}

/** Registers `tensorLsp.<name>`. What it throws is shown as a warning. */
export function command(name: string, run: (argument: never) => unknown): vscode.Disposable {
  return vscode.commands.registerCommand(`tensorLsp.${name}`, async (argument: never) => {
    try {
      await run(argument);
    } catch (error) {
      warn(error);
    }
  });
}

/** Sets `tensorLsp.<name>` for the `when` clauses of package.json. */
export function setContext(name: string, value: boolean): void {
  void vscode.commands.executeCommand("setContext", `tensorLsp.${name}`, value);
}
