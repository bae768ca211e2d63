// The output channel.
import * as vscode from "vscode";

/**
 * A view of `log` for protocol traces. The language client traces only into a channel whose level
 * is Trace, which an extension cannot set; this one takes its level from `tensorLsp.trace.server`.
 */
export function traceChannel(log: vscode.LogOutputChannel): vscode.LogOutputChannel {
  const level = () =>
    vscode.workspace.getConfiguration("tensorLsp").get("trace.server") === "off"
      ? vscode.LogLevel.Off
      : vscode.LogLevel.Trace;
  return {
    ...log,
    get logLevel() {
      return level();
    },
    onDidChangeLogLevel: (listener) =>
      vscode.workspace.onDidChangeConfiguration(() => void listener(level())),
    trace: (message) => log.info(message),
  };
}
