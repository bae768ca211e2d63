// Places in the project, and scratch copies of the test workspace.
import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";

export const root = path.resolve(import.meta.dirname, "../..");
export const samples = path.join(import.meta.dirname, "workspace");

/** A home folder that holds a copy of the samples, and is removed when the tests end. */
export function scratchHome(): { home: string; workspace: string } {
  const home = mkdtempSync(path.join(tmpdir(), "tensor-lsp-"));
  const workspace = path.join(home, "model");
  cpSync(samples, workspace, { recursive: true });
  process.on("exit", () => rmSync(home, { recursive: true, force: true, maxRetries: 5 }));
  return { home, workspace };
}
