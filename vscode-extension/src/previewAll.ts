// "Preview All Rewrites in This File": a choice of rules, then one diff.
import * as vscode from "vscode";
import type { CurrentFile } from "./documents";
import { rulesRequest, suggestionsRequest, type Rule, type Target } from "./protocol";
import type { Server } from "./server";
import { counted } from "./text.mts";

type RuleItem = vscode.QuickPickItem & { rule: Rule };

export async function previewAll(server: Server, { document }: CurrentFile): Promise<void> {
  if (!document) throw new Error("Open an MLIR file first.");
  const uri = document.uri.toString();
  const client = await server.connection();
  const [rules, { suggestions }] = await Promise.all([
    client.sendRequest(rulesRequest),
    client.sendRequest(suggestionsRequest, { textDocument: { uri } }),
  ]);
  const chosen = await pickRules(
    rules.map((rule) => {
      const count = suggestions.filter((suggestion) => suggestion.rule === rule.id).length;
      return {
        rule,
        label: rule.id,
        description: count > 0 ? counted(count, "suggestion") : undefined,
        detail: rule.summary,
      };
    }),
  );
  if (chosen.length === 0) return;
  const target: Target = { uri, version: document.version, rules: chosen };
  await vscode.commands.executeCommand("tensorLsp.preview", target);
}

/** Lets the user tick rules. Ticking one unticks those that it would undo. */
function pickRules(items: RuleItem[]): Promise<string[]> {
  const picker = vscode.window.createQuickPick<RuleItem>();
  picker.title = "Preview All Rewrites in This File";
  picker.placeholder = "Choose the rules to apply";
  picker.canSelectMany = true;
  picker.items = items;
  let ticked = items.filter(({ rule }) => rule.byDefault);
  picker.selectedItems = ticked;
  picker.onDidChangeSelection((selection) => {
    const added = selection.find((item) => !ticked.includes(item));
    ticked = selection.filter((item) => !added || !conflict(added.rule, item.rule));
    if (ticked.length < selection.length) picker.selectedItems = ticked;
  });
  picker.show();
  return new Promise<string[]>((resolve) => {
    picker.onDidAccept(() => resolve(ticked.map(({ rule }) => rule.id)));
    picker.onDidHide(() => resolve([]));
  }).finally(() => picker.dispose());
}

function conflict(a: Rule, b: Rule): boolean {
  return a.undoes.includes(b.id) || b.undoes.includes(a.id);
}
