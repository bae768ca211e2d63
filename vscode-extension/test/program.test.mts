import assert from "node:assert/strict";
import { test } from "node:test";
import { chooseProgram } from "../src/program.mts";

const bundled = "/extension/tensor-lsp";
const cases: [configured: string, trusted: string, untrusted: string][] = [
  ["", bundled, bundled],
  ["/opt/tensor-lsp", "/opt/tensor-lsp", "/opt/tensor-lsp"],
  ["${workspaceFolder}/build/tensor-lsp", "/my $& work/build/tensor-lsp", bundled],
  ["/${workspaceFolder}/tensor-lsp", "/my $& work/tensor-lsp", bundled],
  ["build/tensor-lsp", "/my $& work/build/tensor-lsp", bundled],
  ["tensor-lsp", "tensor-lsp", bundled],
];
for (const [configured, ...expected] of cases) {
  test(`the path "${configured}", with and without trust`, () => {
    const choose = (trusted: boolean) =>
      chooseProgram({ configured, bundled, workspaceFolder: "/my $& work", trusted });
    assert.deepEqual([choose(true), choose(false)], expected);
  });
}

test("a path in the workspace is not used when no folder is open", () => {
  const configured = "${workspaceFolder}/tensor-lsp";
  const choice = { configured, bundled, workspaceFolder: undefined, trusted: true };
  assert.equal(chooseProgram(choice), bundled);
});
