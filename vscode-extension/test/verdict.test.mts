import assert from "node:assert/strict";
import { test } from "node:test";
import { verdictOf } from "../src/verdict.mts";

test("a difference forbids Apply and keeps the whole counterexample", () => {
  const detail = "result 0 is 1, not 2\n%x = 3";
  assert.deepEqual(verdictOf({ outcome: "differs", detail }), {
    label: "$(error)\u00a0Results differ: result 0 is 1, not 2 …",
    detail,
    applicable: false,
  });
});

test("a name from the file becomes neither an icon nor a link", () => {
  const { label } = verdictOf({ outcome: "notRun", detail: 'calls @"$(pass) [a](command:b)"' });
  assert.equal(label, '$(question)\u00a0Not run: calls @"$\u200b(pass) [a]\u200b(command:b)"');
});
