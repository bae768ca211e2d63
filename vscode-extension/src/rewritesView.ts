// The Rewrites view: the current file's suggestions, by rule and function.
import * as vscode from "vscode";
import { command } from "./commands";
import type { CurrentFile } from "./documents";
import { suggestionsRequest, type Suggestion, type Target } from "./protocol";
import type { Server } from "./server";
import { messageOf } from "./text.mts";

class GroupRow extends vscode.TreeItem {
  constructor(
    label: string,
    icon: string,
    count: number,
    readonly children: Row[],
  ) {
    super(label, vscode.TreeItemCollapsibleState.Expanded);
    this.description = String(count);
    this.iconPath = new vscode.ThemeIcon(icon);
  }
}

class SuggestionRow extends vscode.TreeItem {
  readonly target: Target;

  constructor({ title, range: { start, end }, target }: Suggestion) {
    super(title);
    const selection = new vscode.Range(start.line, start.character, end.line, end.character);
    this.target = target;
    this.description = `line ${start.line + 1}`;
    this.contextValue = "rewrite";
    this.command = {
      title: "Go to",
      command: "vscode.open",
      arguments: [vscode.Uri.parse(target.uri), { selection }],
    };
  }
}

type Row = GroupRow | SuggestionRow;

export function rewritesView(server: Server, file: CurrentFile): vscode.Disposable {
  const changed = new vscode.EventEmitter<void>();
  // VS Code asks for rows only while the view is visible, so a hidden view costs the server nothing.
  const view = vscode.window.createTreeView<Row>("tensorLsp.rewrites", {
    showCollapseAll: true,
    treeDataProvider: {
      onDidChangeTreeData: changed.event,
      getTreeItem: (row) => row,
      getChildren: (row) => (row instanceof GroupRow ? row.children : topRows()),
    },
  });

  async function topRows(): Promise<Row[]> {
    try {
      const rows = ruleRows(await suggestionsFor(server, file.document));
      view.message = rows.length === 0 ? "No rewrites to suggest in this file." : undefined;
      return rows;
    } catch (error) {
      view.message = messageOf(error);
      return [];
    }
  }

  const forward = (name: string) =>
    command(`${name}Item`, ({ target }: SuggestionRow) =>
      vscode.commands.executeCommand(`tensorLsp.${name}`, target),
    );
  return vscode.Disposable.from(
    view,
    file.onDidChange(() => changed.fire()),
    server.onDidChange(() => changed.fire()),
    command("showRewrites", () => vscode.commands.executeCommand("tensorLsp.rewrites.focus")),
    forward("preview"),
    forward("apply"),
  );
}

async function suggestionsFor(
  server: Server,
  document: vscode.TextDocument | undefined,
): Promise<Suggestion[]> {
  if (!document) throw new Error("Open an MLIR file to see its rewrites.");
  const client = await server.connection();
  if (!server.statusOf(document)) throw new Error("Looking for rewrites…");
  const textDocument = { uri: document.uri.toString() };
  return (await client.sendRequest(suggestionsRequest, { textDocument })).suggestions;
}

function ruleRows(suggestions: Suggestion[]): Row[] {
  return groupBy(suggestions, "rule").map(
    ([rule, members]) => new GroupRow(rule, "lightbulb", members.length, functionRows(members)),
  );
}

function functionRows(suggestions: Suggestion[]): Row[] {
  return groupBy(suggestions, "function").map(([name, members]) => {
    const rows = members.map((suggestion) => new SuggestionRow(suggestion));
    return new GroupRow(name || "Outside functions", "symbol-function", rows.length, rows);
  });
}

function groupBy(suggestions: Suggestion[], key: "rule" | "function"): [string, Suggestion[]][] {
  const groups = new Map<string, Suggestion[]>();
  for (const suggestion of suggestions) {
    const group = groups.get(suggestion[key]) ?? [];
    group.push(suggestion);
    groups.set(suggestion[key], group);
  }
  return [...groups];
}
