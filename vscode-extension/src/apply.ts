// The only way from a target to an edit of the user's file.
import * as vscode from "vscode";
import { CodeActionResolveRequest, type LanguageClient } from "vscode-languageclient/node";
import { warn } from "./commands";
import { unchangedDocument } from "./documents";
import type { Target } from "./protocol";

/** Asks the server for the edit, which it checks first. Throws the reason if there is none. */
export async function resolveEdit(
  client: LanguageClient,
  target: Target,
): Promise<vscode.WorkspaceEdit> {
  unchangedDocument(target);
  const action = await client.sendRequest(CodeActionResolveRequest.type, {
    title: "Apply",
    data: target,
  });
  const edit = await client.protocol2CodeConverter.asWorkspaceEdit(action.edit);
  unchangedDocument(target);
  if (!edit) throw new Error("There is nothing to rewrite here.");
  return edit;
}

export async function applyEdit(edit: vscode.WorkspaceEdit): Promise<void> {
  if (!(await vscode.workspace.applyEdit(edit))) throw new Error("The file could not be edited.");
}

/** Fills in the edit of an action from the action menu, or tells the user why it has none. */
export async function resolveMenuAction(
  client: LanguageClient,
  action: vscode.CodeAction & { data?: Target },
): Promise<vscode.CodeAction> {
  // VS Code resolves a Preview action too, and would apply an edit before running its command.
  if (action.command || !action.data) return action;
  try {
    action.edit = await resolveEdit(client, action.data);
  } catch (error) {
    warn(error);
  }
  return action;
}
