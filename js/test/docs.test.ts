import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { read, root } from "./support.js";

const pages = [read("docs/typescript.md"), readFileSync("node_modules/trajc/README.md", "utf8")];
const blocks = pages.flatMap((page) =>
  [...page.matchAll(/^```ts\n(.*?)^```/gms)].map(([, code = ""]) => code),
);
// The others need the reader's own agent or model, so only their types are checked.
const whole = blocks.filter((code) => code.includes("console.log"));

test.each(whole.map((code, index) => ({ code, index })))(
  "example $index prints its comments",
  ({ code, index }) => {
    const file = join(process.cwd(), `example-${index}.mjs`);
    writeFileSync(file, code);
    const shown = [...code.matchAll(/^\/\/ (.*)$/gm)].map(([, line]) => `${line}\n`).join("");
    expect(execFileSync(process.execPath, [file], { cwd: root, encoding: "utf8" })).toBe(shown);
  },
);

test("every example has the right types, as ESM and as CommonJS", () => {
  const yours = "declare const model: any, lookup: any, refund: any, agent: any;\n";
  const files = blocks.map((code, index) => [
    `typed-${index}.mts`,
    code.includes("const agent") ? yours.replace(", agent: any", "") + code : yours + code,
  ]);
  for (const [name = "", code = ""] of [...files, ["typed.cts", whole[0]]])
    writeFileSync(name, code);
  const flags = [
    "--noEmit",
    "--strict",
    "--skipLibCheck",
    "--module",
    "nodenext",
    "--types",
    "node",
  ];
  const names = [...files.map(([name = ""]) => name), "typed.cts"];
  expect(
    spawnSync("node_modules/.bin/tsc", [...flags, ...names], { encoding: "utf8" }),
  ).toMatchObject({ stdout: "", status: 0 });
  expect(whole.length).toBeGreaterThan(2);
});
