// Chooses the server program.
import path from "node:path";

export interface Choice {
  /** The setting `tensorLsp.server.path`. */
  configured: string;
  bundled: string;
  workspaceFolder: string | undefined;
  trusted: boolean;
}

export function chooseProgram({ configured, bundled, workspaceFolder, trusted }: Choice): string {
  const variable = "${workspaceFolder}";
  if (configured === "") return bundled;
  if (path.isAbsolute(configured) && !configured.includes(variable)) return configured;
  // VS Code hides an untrusted workspace's own settings, but the user's may point into it.
  if (!trusted) return bundled;
  if (!configured.includes("/")) return configured;
  if (workspaceFolder === undefined) return bundled;
  return path.resolve(workspaceFolder, configured.split(variable).join(workspaceFolder));
}
