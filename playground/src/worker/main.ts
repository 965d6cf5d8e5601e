// The jobs that a worker does. No other code calls the package.

import {
  type Explanation,
  format,
  init,
  type Loader,
  named,
  Spec,
  SpecError,
  type Trajectory,
} from "trajc";
import { layOut } from "../layout.ts";
import { failedTest, type Problem, problemOf, problemsOf, type Source } from "./problems.ts";

export interface RuleNote extends Pick<Explanation, "rule" | "english" | "states" | "dot"> {
  /** Where it starts in the editor. A pack's rule has no such line. */
  line: number | undefined;
  passes: Trajectory | null;
  fails: Trajectory | null;
}

const loader: Loader = {
  read() {
    throw new Error("the playground holds one file, and the packs of `use std.NAME`");
  },
};

/** Each result carries its own warnings. */
const specOf = ({ name, text }: Source): Spec => new Spec(text, { name, loader, onWarning() {} });

function diagnosticsOf(error: unknown, source: Source): Problem[] {
  if (!(error instanceof SpecError) || error.diagnostics.length === 0) throw error;
  return error.diagnostics.map((diagnostic) => problemOf(diagnostic, source));
}

/** A test that cannot run is only a warning, since the rules are still checked. */
function testProblems(spec: Spec, source: Source): Problem[] {
  try {
    return spec
      .test()
      .tests.flatMap((test) =>
        test.passed || test.file !== source.name ? [] : failedTest(test, source),
      );
  } catch (error) {
    return diagnosticsOf(error, source)
      .filter(({ code, severity }) => code !== "no-test" && severity === "error")
      .map((problem) => ({
        ...problem,
        severity: "warning",
        message: `no test was run: ${problem.message}`,
      }));
  }
}

const jobs = {
  /** A spec that does not compile has no rules. */
  compile(source: Source): { rules: number; problems: Problem[] } {
    try {
      const spec = specOf(source);
      return { rules: spec.rules.length, problems: problemsOf(spec.warnings, source) };
    } catch (error) {
      return { rules: 0, problems: diagnosticsOf(error, source) };
    }
  },

  lint(source: Source): { unsettled: number; problems: Problem[] } {
    const spec = specOf(source);
    const { findings, unknown } = spec.lint();
    const problems = findings.map(({ diagnostic }) => problemOf(diagnostic, source));
    return { unsettled: unknown.length, problems: [...problems, ...testProblems(spec, source)] };
  },

  explain(source: Source): RuleNote[] {
    const spec = specOf(source);
    // Only a summary says where each rule is written.
    const places = spec.checkAll([{ trajectory: [] }]).rules;
    return spec.explain().map(({ rule, english, states, dot, passes, fails, ...more }, index) => ({
      rule,
      english,
      states,
      dot,
      line: places[index]?.file === source.name ? places[index].line : undefined,
      passes: more.passes_with_facts ?? (passes && { trajectory: [...passes] }),
      fails: more.fails_with_facts ?? (fails && { trajectory: [...fails] }),
    }));
  },

  /** `null` if the spec does not parse. */
  format({ name, text }: Source): string | null {
    try {
      return format(text, { name });
    } catch (error) {
      if (error instanceof SpecError && error.diagnostics[0]?.code !== "formatter-bug") return null;
      throw error;
    }
  },

  async check(source: Source, files: File[]): Promise<Checked> {
    const traces = await Promise.all(
      files.map(async (it) => named(it.name, await it.arrayBuffer())),
    );
    const summary = specOf(source).checkAll(traces, { detailed: true });
    const { passed, warnings } = summary;
    const ofRuns = warnings.filter(({ kind }) => kind !== "spec");
    return {
      html: summary.toHtml(),
      passed,
      warnings: warnings.length,
      problems: problemsOf(ofRuns, source),
    };
  },

  layOut,
};

export interface Checked {
  html: string;
  passed: boolean;
  warnings: number;
  problems: Problem[];
}

export type Jobs = typeof jobs;

export interface Request {
  module: WebAssembly.Module;
  name: keyof Jobs;
  input: unknown[];
}

export type Reply = { value: unknown } | { error: string };

function describe(error: unknown): string {
  if (error instanceof WebAssembly.RuntimeError || error instanceof RangeError) {
    return `trajc stopped (${error.message}). It may have run out of memory, of which the command has more.`;
  }
  return error instanceof Error ? error.message : `${error}`;
}

addEventListener("message", async ({ data: { module, name, input } }: MessageEvent<Request>) => {
  try {
    await init(module);
    postMessage({ value: await Reflect.apply(jobs[name], undefined, input) } satisfies Reply);
  } catch (error) {
    postMessage({ error: describe(error) } satisfies Reply);
  }
});
