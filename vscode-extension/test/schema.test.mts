import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { Ajv } from "ajv";
import manifest from "../package.json" with { type: "json" };
import schema from "../schemas/tensor-lsp.schema.json" with { type: "json" };

const isValid = new Ajv({ keywords: ["enumDescriptions"] }).compile(schema);

test("the schema accepts a configuration", () => {
  assert.ok(isValid({ $schema: "x", rules: { canonicalize: "off", "lift-to-named": "warning" } }));
});

for (const mistake of [
  { rule: {} },
  { rules: { lift: "off" } },
  { rules: { canonicalize: "on" } },
]) {
  test(`the schema rejects ${JSON.stringify(mistake)}`, () => {
    assert.equal(isValid(mistake), false);
  });
}

test("the schema and the settings list the server's rules, with the same levels", () => {
  const listing = execFileSync(`${import.meta.dirname}/../../build/tensor-lsp`, ["rules"]);
  const ids = new Set(String(listing).match(/^[a-z][a-z-]+(?=\s)/gm));
  const settings = manifest.contributes.configuration.properties["tensorLsp.rules"].properties;
  assert.deepEqual(new Set(Object.keys(schema.properties.rules.properties)), ids);
  assert.deepEqual(new Set(Object.keys(settings)), ids);
  for (const setting of Object.values(settings))
    assert.deepEqual(setting.enum, schema.definitions.level.enum);
});
