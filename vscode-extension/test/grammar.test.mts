// Runs the grammars through the tokenizer that VS Code uses.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import oniguruma from "vscode-oniguruma";
import textmate from "vscode-textmate";
import language from "../language-configuration.json" with { type: "json" };
import manifest from "../package.json" with { type: "json" };

const read = (path: string) => readFileSync(new URL(`../${path}`, import.meta.url));
await oniguruma.loadWASM(read("node_modules/vscode-oniguruma/release/onig.wasm"));
const registry = new textmate.Registry({
  onigLib: Promise.resolve(oniguruma),
  loadGrammar(scope) {
    const path = manifest.contributes.grammars.find(({ scopeName }) => scopeName === scope)?.path;
    return Promise.resolve(path ? textmate.parseRawGrammar(String(read(path)), path) : null);
  },
});

/** The pieces of `text` whose innermost scope starts with `scope`. */
async function pieces(text: string, scope: string, root = "source.mlir"): Promise<string[]> {
  const grammar = await registry.loadGrammar(root);
  assert.ok(grammar);
  let state = textmate.INITIAL;
  return text.split("\n").flatMap((line) => {
    const { tokens, ruleStack } = grammar.tokenizeLine(line, state);
    state = ruleStack;
    return tokens
      .filter(({ scopes }) => scopes.at(-1)?.startsWith(scope))
      .map(({ startIndex, endIndex }) => line.slice(startIndex, endIndex));
  });
}

const operation = "entity.name.function.operation";
const cases: [text: string, scope: string, expected: string[]][] = [
  ["%r:2 = a.b %c-1_i32, %12, %g#1", "variable.other.value", ["%r", "%c-1_i32", "%12", "%g#1"]],
  ['%0 = "my.op"(%a) {note = "a.b"}', operation, ['"my.op"']],
  ["torch.aten.add.Tensor %a {llvm.noalias = 1}", operation, ["torch.aten.add.Tensor"]],
  ["x.y {llvm.align = 4, kind = 2}", "entity.other.attribute-name", ["llvm.align", "kind"]],
  ['call @f(), @"a b"::@g', "entity.name.function.symbol", ["@f", '@"a b"', "@g"]],
  ["cf.br ^bb1(%a : i1)", "entity.name.tag", ["^bb1"]],
  ["#map = #gpu.thread<x>", "variable.other.constant", ["#map", "#gpu.thread"]],
  ["!row = !llvm.ptr", "entity.name.type", ["!row", "!llvm.ptr"]],
  ["tensor<0x4x?xf32>, vector<2x[4]xi8>", "constant.numeric", ["0", "4", "?", "2", "[4]"]],
  [
    "tensor<4xindex>, memref<*xbf16>, f8E4M3FN",
    "support.type.scalar",
    ["index", "bf16", "f8E4M3FN"],
  ],
  ["!my.tile<8x8xf16>", "support.type.scalar", ["f16"]],
  ["index.add %a, maxi32", "support.type", []],
  ["dense<[-1.5e-3, 0x7FC0, 7]> d0", "constant.numeric", ["-1.5e-3", "0x7FC0", "7"]],
  ["scf.for %i = %a to %b step %c", "keyword.control", ["to", "step"]],
  ['a.b "x // y" // CHECK-NEXT: %v', "keyword.other.directive", ["CHECK-NEXT:"]],
  ['"x \\" %y" // %z', "variable", []],
  ['a.b "half typed\ntensor<4x\nc.d', operation, ["a.b", "c.d"]],
];
for (const [text, scope, expected] of cases) {
  test(`${scope} in ${JSON.stringify(text)}`, async () => {
    assert.deepEqual(await pieces(text, scope), expected);
  });
}

test("a Markdown fence holds MLIR, and only up to its end", async () => {
  const page = '%a\n```mlir\n%b = x.y\n\n%c "open\n```\n%d\n```mlirx\n%e\n```';
  assert.deepEqual(await pieces(page, "variable", "markdown.tensor-lsp.fence"), ["%b", "%c"]);
});

test("a name is one word, for completion and for a double click", () => {
  const names = ["%c-1_i32", "@main", "#map", "!row", "^bb0", "linalg.generic"];
  const text = `${names.join(",")}(`;
  assert.deepEqual(text.match(new RegExp(language.wordPattern, "g")), names);
  const separators = manifest.contributes.configurationDefaults["[mlir]"]["editor.wordSeparators"];
  assert.deepEqual(new Set(text.split("").filter((c) => separators.includes(c))), new Set(",("));
});
