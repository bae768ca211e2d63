import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { root, scratchHome } from "./project.ts";

test("Neovim applies and undoes an action with the configuration of the docs", () => {
  const { home, workspace } = scratchHome();
  const manual = readFileSync(path.join(root, "docs/editors.md"), "utf8");
  const configuration = /```lua\n(.*?)```/s.exec(manual)?.[1];
  assert.ok(configuration);
  const init = path.join(home, "init.lua");
  writeFileSync(init, configuration);

  const script = path.join(import.meta.dirname, "neovim.lua");
  execFileSync("nvim", ["--headless", "-n", "-u", init, "-l", script], {
    cwd: workspace,
    env: { HOME: home, PATH: [path.join(root, "build"), process.env.PATH].join(":") },
    stdio: "pipe",
    timeout: 90_000,
  });

  const read = (name: string) => readFileSync(path.join(workspace, name), "utf8");
  assert.match(read("applied.mlir"), /%all = linalg.broadcast ins\(%bias .* dimensions = \[0, 1\]/);
  assert.doesNotMatch(read("applied.mlir"), /%rows/);
  assert.equal(read("undone.mlir"), read("bias.mlir"));
});
