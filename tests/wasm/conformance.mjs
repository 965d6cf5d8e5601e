// Runs the conformance cases in WebAssembly. The argument is the Cargo target folder in which
// `.ci/wasm` has built the library.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

const TARGET = "wasm32-unknown-unknown";
const folder = process.argv[2];
const built = `${folder}/${TARGET}/debug`;
const beside = (path) => fileURLToPath(new URL(path, import.meta.url));
const lines = (name) =>
  readFileSync(beside(`../conformance/${name}.jsonl`), "utf8").trim().split("\n");

const randomRuns = lines("random-runs");
const cases = [
  ...["cases", "shell", "values"].flatMap(lines).map((line) => {
    const { spec, answer } = JSON.parse(line);
    // The run is taken as written, since JavaScript would round its long numbers.
    const [, run] = line.match(/"run": ?(.*), ?"answer":/);
    return { spec, runs: [run], answers: [answer] };
  }),
  ...lines("random-rules").map((line) => ({ ...JSON.parse(line), runs: randomRuns })),
];

const CASES = `${built}/cases.txt`;
writeFileSync(CASES, cases.map(({ spec, runs }) => `${spec}\x1f${runs.join("\n")}`).join("\0"));
execFileSync(
  "rustc",
  [
    beside("answers.rs"),
    ...["--edition", "2024", "--target", TARGET, "--out-dir", built],
    ...["--extern", `trajc=${built}/libtrajc.rlib`],
    ...["-L", `dependency=${built}/deps`, "-L", `dependency=${folder}/debug/deps`],
  ],
  { env: { ...process.env, CASES }, stdio: "inherit" },
);

// With no imports on offer, a dependency that wants a clock, files or JavaScript fails here.
const { instance } = await WebAssembly.instantiate(readFileSync(`${built}/answers.wasm`), {});
const output = () => {
  const memory = Buffer.from(instance.exports.memory.buffer);
  const mark = "\x02output\x02";
  const start = memory.indexOf(mark, instance.exports.__heap_base.value);
  return start < 0 ? "" : memory.toString("utf8", start + mark.length, memory.indexOf(0, start));
};
try {
  instance.exports.main(0, 0);
} catch (cause) {
  throw new Error(output(), { cause });
}

const ours = output().split(" ");
const right = cases.flatMap(({ spec, runs, answers }) =>
  answers.map((answer, index) => ({ spec, run: runs[index], answer: String(answer) })),
);
assert.equal(ours.length, right.length);
right.forEach(({ spec, run, answer }, index) =>
  assert.equal(ours[index], answer, `${spec}\non ${run}\ngives ${ours[index]}, not ${answer}`),
);
console.log(`${right.length} answers for ${cases.length} specs are right in WebAssembly.`);
