import { spawnSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { diff, named, Spec, type Verdict } from "trajc";
import { expect, test } from "vitest";
import { command, lines, quiet, read, root } from "./support.js";

const casesIn = (name: string) => lines(read(`tests/conformance/${name}.jsonl`));
const randomRuns = casesIn("random-runs").join("\n");
const cases = [
  ...["cases", "shell", "values"].flatMap(casesIn).map((line) => {
    const { spec, answer } = JSON.parse(line);
    // The run is taken as written, since JavaScript would round its long numbers.
    return { spec, runs: line.match(/"run": ?(.*), ?"answer":/)?.[1] ?? "", answers: [answer] };
  }),
  ...casesIn("random-rules").map((line) => ({ ...JSON.parse(line), runs: randomRuns })),
];

const answerOf = ({ results: [last] }: Verdict) => (last?.passed ? "pass" : (last?.step ?? "end"));
const asLine = ({ warnings: _warnings, ...line }: Verdict) => line;

test("every case has its answer, and the command's JSON", () => {
  // It is started hundreds of times, so with no Node in between.
  const native = `node_modules/@trajc/cli-${process.platform}-${process.arch}/trajc`;
  const file = join(mkdtempSync(join(tmpdir(), "trajc-")), "runs.jsonl");
  expect(cases.length).toBeGreaterThan(500);
  for (const { spec, runs, answers } of cases) {
    writeFileSync(file, runs);
    const verdicts = new Spec(spec, quiet).checkEach(named(file, runs));
    expect(verdicts.map(answerOf), spec).toEqual(answers);
    const { stdout } = spawnSync(native, ["check", "--format=jsonl", `--rules=${spec}`, file], {
      encoding: "utf8",
    });
    expect(verdicts.map(asLine), spec).toEqual(lines(stdout).map((line) => JSON.parse(line)));
  }
});

const samples = ["tests/fixtures", "tests/protobuf", "tests/archives"].flatMap((folder) =>
  readdirSync(join(root, folder))
    .filter((name) => !/\.(py|md)$/.test(name))
    .map((name) => `${folder}/${name}`),
);

test.each([...samples, "js/test/two-runs.jsonl.zst"])("%s has the command's summary", (path) => {
  const rules = "no errors; steps <= 2; user < any; never any(len(@result) > 20)";
  const summary = new Spec(rules, quiet).checkAll(named(path, readFileSync(join(root, path))));
  const theirs = JSON.parse(command(["check", "--format=json", "-e", rules, path]).stdout);
  expect(summary.toJSON()).toEqual(theirs);
});

test("a diff is the command's", () => {
  const [old, next] = ["examples/refund/runs.jsonl", "examples/refund/candidate.jsonl"] as const;
  const spec = "ok lookup < refund";
  const ours = diff(named(old, read(old)), named(next, read(next)), { spec, ...quiet });
  const theirs = command(["diff", old, next, "-e", spec, "--format=json"]);
  expect(ours.toJSON()).toEqual(JSON.parse(theirs.stdout));
  expect(ours.passed).toBe(theirs.status === 0);
});

test("the command's input and exit status pass through", () => {
  const statuses = ["never b", "never a", "nevr"].map(
    (it) => command(["check", "-e", it, "-"], '["a"]').status,
  );
  expect(statuses).toEqual([0, 1, 3]);
});
