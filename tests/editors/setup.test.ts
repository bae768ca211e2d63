// Which server runs: in an untrusted workspace, from a setting, and beside LLVM's extension.
// The tests share one window and build on each other.
import assert from "node:assert/strict";
import { readFileSync, symlinkSync } from "node:fs";
import { launch, writeJson } from "./codeServer.ts";
import { scratchHome } from "./project.ts";
import { eventually, sample, Workbench } from "./workbench.ts";

const { home, workspace } = scratchHome();
const chooseServer = (name: string) =>
  writeJson(`${workspace}/.vscode/settings.json`, {
    "tensorLsp.server.path": `\${workspaceFolder}/${name}`,
    "tensorLsp.server.arguments": [`${import.meta.dirname}/doubtingServer.ts`],
  });
symlinkSync(process.execPath, `${workspace}/node`);
chooseServer("node");

// Stands in for LLVM's extension: its name, its language and its switch.
writeJson(`${home}/extensions/llvm/package.json`, {
  publisher: "llvm-vs-code-extensions",
  name: "vscode-mlir",
  version: "0.0.1",
  engines: { vscode: "^1.67.0" },
  contributes: {
    languages: [{ id: "mlir", extensions: [".mlir"] }],
    configuration: { properties: { "mlir.enable": { type: "boolean", default: true } } },
  },
});
const code = new Workbench(await launch({ home, workspace, trusted: false }));
const { page } = code;

code.test("beside LLVM's extension, it offers to turn the second server off", async () => {
  await code.open("bias.mlir");
  await code.notification("LLVM's MLIR").getByRole("button", { name: "Turn It Off" }).click();
  await eventually(() =>
    assert.match(readFileSync(`${home}/data/User/settings.json`, "utf8"), /"mlir.enable": false/),
  );
});

code.test("an untrusted workspace cannot choose the server", async () => {
  await code.openPreview("bias.mlir");
  await code.lens("Same results").waitFor();
});

code.test("a trusted one can, and a difference takes Apply away", async () => {
  await code.run("Workspaces: Manage Workspace Trust");
  await page
    .locator(".workspace-trust-editor")
    .getByRole("button", { name: /^Trust\b/ })
    .first()
    .click();
  await page.locator(".statusbar").getByText("Restricted Mode").waitFor({ state: "detached" });
  await page
    .locator(".monaco-modal-editor-block")
    .getByRole("button", { name: /^Close/ })
    .click();
  await code.openPreview("bias.mlir");
  await code.lens("Results differ").waitFor();
  await code.applyButton.waitFor({ state: "detached" });
  assert.equal(await code.lens("Apply").count(), 0);
  await code.run("tensor-lsp: Apply Rewrite");
  await code.notification("Not applied. element [0, 0]").waitFor();
  await code.screenshot("difference");
  await code.lens("Discard").click();
  await code.shows(sample("bias.mlir"));
});

code.test("a missing server gets a message that says what to do", async () => {
  await code.open("bias.mlir");
  chooseServer("missing");
  await code.notification(/Could not start .*missing\. Set tensorLsp\.server\.path/).waitFor();
  await code.status.getByText("tensor-lsp stopped").waitFor();
  await code.screenshot("missing server");
  writeJson(`${workspace}/.vscode/settings.json`, {});
  await code.status.getByText("1 rewrite").waitFor();
});
