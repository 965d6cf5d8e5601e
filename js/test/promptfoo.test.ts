import { spawnSync } from "node:child_process";
import { cpSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { SpecError, TraceError } from "trajc";
import { getAssert } from "trajc/promptfoo";
import { expect, test } from "vitest";
import { root } from "./support.js";

const span = (
  name: string,
  parentSpanId: string,
  start: number,
  attributes: Record<string, string>,
) => ({
  name,
  spanId: name,
  parentSpanId,
  startTime: 1.8e12 + start,
  endTime: 1.8e12 + start + 0.5,
  statusCode: 1,
  attributes,
});
const call = (tool: string, start: number, parent = "provider") =>
  span(tool, parent, start, { "tool.name": tool });
const provider = span("provider", "test", 0, { "promptfoo.target.type": "provider" });
const grader = span("grader", "test", 5, { "promptfoo.span.role": "grader" });

const check = (
  config: Record<string, unknown>,
  spans = [provider, call("refund", 1), grader, call("judge", 6, "grader")],
) =>
  getAssert("Refunded.", {
    config,
    vars: { tier: "free" },
    providerResponse: { cost: 0.5 },
    trace: { spans },
  });

test("each rule is a component, with the test's facts and without the grader's calls", () => {
  const rules = [
    "never judge",
    'meta.tier == "free" and output contains "Ref"',
    "cost < 0.1",
    "warn called x",
  ];
  const result = check({ rules });
  expect(result).toMatchObject({ pass: false, score: 2 / 3 });
  expect(result.componentResults?.map(({ pass }) => pass)).toEqual([true, true, false, true]);
  expect(check({ rules: "never refnud" }).reason).toMatch(/warning: .*refnud/);
});

test("what cannot be checked throws", () => {
  expect(() => check({})).toThrow(SpecError);
  expect(() => check({ rules: [{ a: "never b" }] })).toThrow(/quote a rule/);
  expect(() => check({ rules: "never a" }, [])).toThrow(TraceError);
  expect(() => check({ rules: "never a" }, [provider])).toThrow(/no span from the agent/);
});

test("inside promptfoo, a span that succeeds passes and one that fails does not", () => {
  cpSync(join(root, "examples/promptfoo-js"), "evaluation", { recursive: true });
  const env = {
    PATH: process.env.PATH,
    NODE_OPTIONS: `--require ${JSON.stringify(resolve("loopback-only.cjs"))}`,
    PROMPTFOO_CONFIG_DIR: resolve("evaluation/state"),
    PROMPTFOO_DISABLE_TELEMETRY: "1",
    PROMPTFOO_DISABLE_UPDATE: "1",
  };
  const args = ["eval", "--no-cache", "--no-share", "--output", "results.json"];
  const done = spawnSync(resolve("node_modules/.bin/promptfoo"), args, {
    cwd: "evaluation",
    env,
    encoding: "utf8",
  });
  expect(done.status, done.stdout + done.stderr).toBe(100);
  const { results } = JSON.parse(readFileSync("evaluation/results.json", "utf8")).results;
  expect(results).toMatchObject([
    { vars: { order: "A-1" }, success: true },
    {
      vars: { order: "B-7" },
      success: false,
      gradingResult: { reason: expect.stringContaining("no earlier successful lookup") },
    },
  ]);
});
