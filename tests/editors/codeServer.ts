// Starts VS Code, as code-server, with the packaged extension, and opens it in Chromium.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { Socket } from "node:net";
import path from "node:path";
import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import { after } from "node:test";
import { chromium, type Page } from "playwright-core";

const quietSettings = {
  "workbench.colorTheme": "Dark Modern",
  "telemetry.telemetryLevel": "off",
  "workbench.startupEditor": "none",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.reduceMotion": "on",
  "chat.disableAIFeatures": true,
  "editor.minimap.enabled": false,
  "extensions.autoCheckUpdates": false,
  "files.autoSave": "off",
  "git.enabled": false,
  "json.schemaDownload.enable": false,
  "security.workspace.trust.startupPrompt": "never",
};

export interface Launch {
  home: string;
  workspace: string;
  trusted: boolean;
}

export function writeJson(file: string, value: unknown): void {
  mkdirSync(path.dirname(file), { recursive: true });
  writeFileSync(file, JSON.stringify(value));
}

/** Both programs stop when the tests of the calling file end. */
export async function launch({ home, workspace, trusted }: Launch): Promise<Page> {
  const vsix = process.env.TENSOR_LSP_VSIX;
  assert.ok(vsix, "Set TENSOR_LSP_VSIX to the path that scripts/package-vsix prints.");
  const password = randomUUID();
  const env = { HOME: home, PATH: process.env.PATH, PASSWORD: password, EXTENSIONS_GALLERY: "{}" };
  const folders = ["--user-data-dir", `${home}/data`, "--extensions-dir", `${home}/extensions`];
  writeJson(`${home}/data/User/settings.json`, quietSettings);
  execFileSync("code-server", [...folders, "--install-extension", vsix], { env });

  const flags = ["--bind-addr=127.0.0.1:0", "--auth=password", "--disable-proxy"];
  flags.push("--disable-telemetry", "--disable-update-check");
  if (trusted) flags.push("--disable-workspace-trust");
  const server = spawn("code-server", [...folders, ...flags], {
    env,
    detached: true,
    stdio: ["ignore", "pipe", "ignore"],
  });
  const { pid, stdout } = server;
  assert.ok(pid && stdout instanceof Socket);
  // The whole group: the extension host and the language server are in it.
  process.prependListener("exit", () => process.kill(-pid, "SIGKILL"));
  const origin = await addressIn(stdout);
  server.unref();
  stdout.resume().unref();

  const browser = await chromium.launch({
    executablePath: execFileSync("which", ["chromium"], { encoding: "utf8" }).trim(),
    args: [
      "--disable-gpu",
      "--disable-quic",
      "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    ],
  });
  after(() => browser.close());
  const page = await browser.newPage({ viewport: { width: 1500, height: 640 } });
  await page.request.post(`${origin}/login`, { form: { password } });
  await page.goto(`${origin}/?folder=${workspace}`, { timeout: 120_000 });
  await page.getByRole("treeitem", { name: "bias.mlir" }).waitFor({ timeout: 120_000 });
  return page;
}

async function addressIn(log: Readable): Promise<string> {
  for await (const line of createInterface(log)) {
    const address = /listening on (http:\/\/[\d.:]+)/.exec(line)?.[1];
    if (address) return address;
  }
  throw new Error("code-server stopped before it listened.");
}
