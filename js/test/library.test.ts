import { mkdtempSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { format, Guard, LoadError, named, Spec, SpecError, TraceError, type Warning } from "trajc";
import { describe, expect, test } from "vitest";
import { quiet, run } from "./support.js";

function thrown<E>(work: () => unknown, kind: new (...args: never[]) => E): E {
  try {
    work();
  } catch (error) {
    expect(error).toBeInstanceOf(kind);
    return error as E;
  }
  throw new Error("nothing was thrown");
}

test("an error's fix applies to the JavaScript string", () => {
  const text = 'never "🦀é"; nevr b';
  const [first] = thrown(() => new Spec(text), SpecError).diagnostics;
  const { span, replacement } = first?.fix ?? expect.unreachable();
  expect(text.slice(0, span.start) + replacement + text.slice(span.end)).toBe(
    'never "🦀é"; never b',
  );
});

test("what cannot be checked throws, and never passes", () => {
  const spec = new Spec("never a", quiet);
  for (const bad of [undefined, null, 7, "", "{", Promise.resolve(run("a")), '["a"]\n["b"]']) {
    expect(() => spec.check(bad as object), `${bad}`).toThrow(TraceError);
  }
  expect(() => spec.checkAll([])).toThrow(TraceError);
  expect(() => spec.checkAll([run("b")], { treshold: 0.5 } as object)).toThrow(/treshold/);
  expect(() => spec.checkAll([run("b")], { threshold: 90 })).toThrow(RangeError);
  const error = thrown(() => spec.checkAll(named("x.jsonl", '["b"]\n{oops}\n')), TraceError);
  expect([error.file, error.line]).toEqual(["x.jsonl", 2]);
  expect(spec.checkAll('["b"]\n{oops}\n', { skipBad: true }).skipped).toBe(1);
});

test("values that JSON would lose are still seen", () => {
  const args = { n: 2n ** 64n + 1n, tags: new Set(["x"]), map: new Map([["k", 1]]), self: {} };
  args.self = args;
  const spec = new Spec('called a(n == 18446744073709551617, tags contains "x", map.k == 1)');
  expect(spec.check({ trajectory: [{ tool: "a", args }] }).passed).toBe(true);
});

test("a blind rule draws a warning", () => {
  const heard: Warning[] = [];
  const spec = new Spec("never refnud", { onWarning: (it) => heard.push(it) });
  const summary = spec.checkAll([run("refund")]);
  expect(heard.map(({ kind }) => kind)).toEqual(["never_seen"]);
  expect(`${summary}`).toContain("refund");
});

test("a spec's file may be saved in any way, and may use others", () => {
  const folder = mkdtempSync(join(tmpdir(), "trajc-"));
  writeFileSync(join(folder, "a.traj"), '\ufeffuse "b.traj"\r\nuse std.loops\r\n', "utf16le");
  writeFileSync(join(folder, "b.traj"), "\ufeffkept: never drop");
  expect(Spec.fromFile(join(folder, "a.traj")).rules).toContain("kept");
  expect(() => Spec.fromFile(join(folder, "lost.traj"))).toThrow(/lost\.traj/);
  expect(new Spec('use "x"', { loader: { read: () => "never x" } }).rules).toEqual(["never x"]);
});

test("a spec can be explained, linted, tested, compared and formatted", () => {
  const spec = new Spec("x: a < b; test x fails a, b");
  expect(spec.explain()[0]).toMatchObject({ states: 3, fails: [{ tool: "b" }] });
  expect(spec.test().passed).toBe(false);
  expect(spec.compare("a < b; never c").relation).toBe("stricter");
  expect(new Spec("called a; never a").lint().findings[0]?.kind).toBe("contradiction");
  expect(format("a<b")).toBe("a < b\n");
});

test("input at the limits is refused or checked, and breaks nothing", () => {
  expect(() => new Spec(`${"(".repeat(5000)}never a`)).toThrow(SpecError);
  const spec = new Spec('never sh("rm")', quiet);
  expect(() => spec.check("[".repeat(100_000))).toThrow(TraceError);
  const command = `${"$(".repeat(5000)}rm x${")".repeat(5000)}`;
  const verdict = spec.check({ trajectory: [{ tool: "Bash", args: { command } }] });
  expect(verdict.passed).toBe(false);
  expect(spec.check(gzipSync('[{"tool": "Bash", "args": {"command": "rm x"}}]')).passed).toBe(
    false,
  );
});

describe("a guard", () => {
  const rules = "ok lookup < refund per id; refund -> notify";

  test("goes on from its saved form, with calls in flight", () => {
    const before = new Guard(rules);
    before.ask("lookup", { id: 1 });
    const guard = Guard.load(rules, before.save());
    expect(guard.ask("refund", { id: 1 }).allowed).toBe(false);
    guard.record(guard.inFlight[0] ?? expect.unreachable(), { status: "ok" });
    expect(guard.ask("refund", { id: 1 }).allowed).toBe(true);
    expect(guard.owed().map(({ remedy }) => remedy)).toEqual(["call notify"]);
    expect(thrown(() => Guard.load("never a", guard.save()), LoadError).kind).toBe("other_spec");
    expect(thrown(() => Guard.load(rules, new Uint8Array(3)), LoadError).kind).toBe("damaged");
  });

  test("takes a history and facts, and says what it lacks", () => {
    const history = { trajectory: [{ tool: "lookup", args: { id: 1 }, status: "ok" }] };
    expect(new Guard(rules, { history }).ask("refund", { id: 1 }).allowed).toBe(true);
    const free = 'if meta.tier == "free" then never refund';
    expect(new Guard(free, { meta: { tier: "free" } }).ask("refund").allowed).toBe(false);
    expect(new Guard(free, quiet).unenforced).toHaveLength(1);
  });

  test("keeps time, and asks a person", () => {
    let now = Date.UTC(2030, 0);
    const guard = new Guard("count(pay) <= 1 within 1m; never drop else ask", { clock: () => now });
    expect([guard.ask("pay").allowed, guard.ask("pay").allowed]).toEqual([true, false]);
    now += 61_000;
    expect(guard.ask("pay").allowed).toBe(true);
    const question = guard.ask("drop");
    expect([question.question, guard.approve(question).allowed]).toEqual([true, true]);
  });
});

test("CommonJS has the same names", async () => {
  const require = createRequire(import.meta.url);
  for (const name of ["", "/openai-agents", "/promptfoo", "/testing", "/vercel-ai"]) {
    const names = (module: object) => Object.keys(module).sort();
    expect(names(require(`trajc${name}`))).toEqual(names(await import(`trajc${name}`)));
  }
});
