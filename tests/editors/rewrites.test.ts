// The packaged extension in VS Code, with the server that it holds.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { launch, writeJson } from "./codeServer.ts";
import { scratchHome } from "./project.ts";
import { eventually, sample, Workbench } from "./workbench.ts";

const { home, workspace } = scratchHome();
const mlirOpt = (...args: string[]) =>
  execFileSync("mlir-opt-22", args, { cwd: workspace, encoding: "utf8" });
mlirOpt("bias.mlir", "--emit-bytecode", "-o", "packed.mlirbc");
writeFileSync(`${workspace}/both.mlir`, sample("bias.mlir") + sample("loops.mlir"));
writeJson(`${workspace}/strict/.tensor-lsp.json`, { rules: { canonicalize: "loud" } });
const settings = `${workspace}/.vscode/settings.json`;
writeJson(settings, {});
const code = new Workbench(await launch({ home, workspace, trusted: true }));
const { page } = code;

const folded = /%all = linalg\.broadcast ins\(%bias /;
const lifted = /%scores = linalg\.matmul/;
const coalesced = /affine\.delinearize_index/;

for (const [name, rewritten] of [
  ["bias.mlir", folded],
  ["attention.mlir", lifted],
  ["loops.mlir", coalesced],
] as const) {
  code.test(`${name}: preview from the lightbulb, apply and undo`, async () => {
    await code.openPreview(name);
    await code.shows(rewritten, code.diff);
    await code.lens("Same results").waitFor();
    await code.screenshot(`preview ${name}`);
    await code.applyButton.click();
    await code.diff.waitFor({ state: "detached" });
    await code.showsAndUndoes(rewritten, name);
  });
}

code.test("the preview says when the rewrite was not run, and can still apply it", async () => {
  await code.openPreview("foreign.mlir");
  await code.lens("Not run").waitFor();
  await code.screenshot("not run");
  await code.lens("Apply").click();
  await code.diff.waitFor({ state: "detached" });
  await code.showsAndUndoes(coalesced, "foreign.mlir");
});

code.test("a stale preview is refused", async () => {
  await code.openPreview("bias.mlir");
  await code.applyButton.waitFor();
  await code.open("bias.mlir");
  await page.keyboard.press("Control+Home");
  await page.keyboard.press("Enter");
  await page.getByRole("tab", { name: "(bias.mlir)" }).click();
  await code.lens("Out of date").waitFor();
  await code.applyButton.waitFor({ state: "detached" });
  await code.run("tensor-lsp: Apply Rewrite");
  await code.notification("Not applied. The file has changed").waitFor();
  await code.screenshot("stale");
  await code.lens("Discard").click();
  await code.shows(`\n${sample("bias.mlir")}`);
  await code.run("Notifications: Clear All Notifications");
});

code.test("the hover shows a diff, and its links preview and apply", async () => {
  const hover = page.locator(".monaco-hover:visible");
  await code.goToSuggestion("bias.mlir");
  await code.run("Show or Focus Hover");
  await hover.locator(".monaco-tokenized-source", { hasText: /\+\s+%all/ }).waitFor();
  await code.screenshot("hover");
  await hover.getByRole("link", { name: "Preview" }).first().click();
  await code.lens("Discard").click();
  await code.shows(sample("bias.mlir"));
  await code.run("Show or Focus Hover");
  await hover.getByRole("link", { name: "Apply" }).first().click();
  await code.showsAndUndoes(folded, "bias.mlir");
});

code.test("an action applies from the menu, and Ctrl+Enter previews it first", async () => {
  await code.goToSuggestion("attention.mlir");
  await code.pickAction(/^Lift/);
  await code.showsAndUndoes(lifted, "attention.mlir");

  await code.goToSuggestion("attention.mlir");
  await code.pickAction(/^Lift/, "Control+Enter");
  const panel = page.locator(".bulk-edit-panel");
  await panel.getByText("%scores").first().waitFor();
  await code.shows(/%scores = linalg\.generic/);
  await code.screenshot("refactor preview");
  await panel.getByRole("button", { name: "Apply" }).click();
  await panel.waitFor({ state: "hidden" });
  await code.open("attention.mlir");
  await code.showsAndUndoes(lifted, "attention.mlir");
});

code.test("the chosen rules of a file make one diff and one undo", async () => {
  await code.open("both.mlir");
  await code.run("tensor-lsp: Preview All Rewrites in This File");
  await code.choice("coalesce-loops").click();
  await code.screenshot("choice of rules");
  await page.locator(".quick-input-widget").getByRole("button", { name: "OK" }).click();
  await code.applyButton.click();
  await code.diff.waitFor({ state: "detached" });
  await code.shows(folded);
  await code.shows(coalesced);
  await page.keyboard.press("Control+z");
  await page.locator(".tab.dirty").waitFor({ state: "detached" });
  await code.shows(/%rows = [^]*scf\.for %col/);
});

code.test("a double click takes a whole name", async () => {
  await code.open("bias.mlir");
  await code.editor.getByText("%plane", { exact: true }).first().dblclick();
  await page.keyboard.insertText("name");
  await code.shows(/^ {2}name = tensor\.empty/m);
});

code.test("bytecode opens as text, takes a rewrite and is saved as bytecode", async () => {
  await code.goToSuggestion("packed.mlirbc");
  await code.screenshot("bytecode");
  await code.pickAction(/^Broadcast/);
  await code.shows(/dimensions = \[0, 1\]/);
  await page.keyboard.press("Control+s");
  await eventually(() => assert.match(mlirOpt("packed.mlirbc"), /dimensions = \[0, 1\]/));
  assert.equal(readFileSync(`${workspace}/packed.mlirbc`, "latin1").slice(0, 4), "ML\xefR");
});

code.test(".tensor-lsp.json is checked against its schema", async () => {
  await page.getByRole("treeitem", { name: "strict" }).click();
  await code.open(".tensor-lsp.json");
  await code.editor.locator(".squiggly-warning").waitFor();
  await page.keyboard.press("F8");
  await code.editor
    .getByText(/Valid values: "off", "action"/)
    .first()
    .waitFor();
});

code.test(
  "the status item leads to the Rewrites view, which goes to, previews and applies",
  async () => {
    await code.open("both.mlir");
    await code.status.getByText("2 rewrites").click();
    const rows = page.getByRole("tree", { name: "Rewrites" }).getByRole("treeitem");
    await eventually(async () =>
      assert.match((await rows.allInnerTexts()).join(" "), /fold-broadcasts.*add_bias.*line 6/s),
    );
    const fold = rows.filter({ hasText: "line 6" });
    await fold.click();
    await page.locator(".statusbar").getByText("Ln 6,").waitFor();
    await code.screenshot("rewrites view");
    await fold.getByRole("button", { name: "Preview" }).click();
    await code.shows(folded, code.diff);
    await code.lens("Discard").click();
    await fold.hover();
    await fold.getByRole("button", { name: "Apply" }).click();
    await code.shows(folded);
    await fold.waitFor({ state: "detached" });
  },
);

code.test("a rule's setting applies at once, and the trace goes to the log", async () => {
  await code.open("bias.mlir");
  await code.status.getByText("1 rewrite").waitFor();
  writeJson(settings, {
    "tensorLsp.rules": { "fold-broadcasts": "warning" },
    "tensorLsp.trace.server": "messages",
  });
  await code.editor.locator(".squiggly-warning").waitFor();
  await code.run("tensor-lsp: Restart Server");
  await code.run("tensor-lsp: Show Log");
  await code.shows(/Received notification/, page.locator(".output-view"));
  await code.status.getByText("1 rewrite").waitFor();
  await code.editor.locator(".squiggly-warning").waitFor();
});
