import { TraceError, TrajcError } from "../errors.js";
import { tag } from "../json.js";
import { Spec } from "../spec.js";
import type { CheckOptions } from "../summary.js";
import { named, type Trace, type Traces } from "../traces.js";
import type { Runs } from "./repeat.js";

export interface MatcherOptions extends CheckOptions {
  /** Fails on any warning, also under `.not`. */
  strict?: boolean;
}

/** What the matcher adds to `expect(…)`. */
export interface SpecMatchers<R = void> {
  /** The run keeps to the spec, or the runs of `repeat` do in a `threshold` share of them. */
  toSatisfySpec(spec: Spec | string, options?: MatcherOptions): R;
}

/** For `expect.extend`. What cannot be checked throws, since `.not` would pass a failure. */
export function toSatisfySpec(
  this: { isNot?: boolean },
  received: unknown,
  rules: Spec | string,
  { strict = false, ...options }: MatcherOptions = {},
): { pass: boolean; message: () => string } {
  const spec = compiled(rules);
  const runs = tag(received) === "TrajcRuns" ? (received as Runs) : undefined;
  if (runs && options.attempts) {
    throw new TypeError("`repeat` keeps no denied calls, so `attempts` would change nothing");
  }
  const summary = spec.checkAll(runs ? trials(runs, this.isNot) : single(received), options);
  const warnings = [...spec.warnings, ...summary.warnings].filter((it) => it.kind !== "left_out");
  const crash = runs?.errors.slice(0, 1).map((error) => `first crash: ${stack(error)}`) ?? [];
  const remarks = [...warnings.map((warning) => warning.rendered), ...crash];
  const report = (headline: string) =>
    [headline, summary.render().trimEnd(), ...remarks].join("\n\n");

  if (strict && warnings.length > 0) throw new TrajcError(report("`strict` allows no warning"));
  // A failure shows them in its message, and a `Spec` has told its own handler.
  if (summary.passed !== Boolean(this.isNot) && spec !== rules) {
    for (const warning of warnings) console.warn(`trajc ${warning.rendered}`);
  }
  const subject = summary.runs === 1 ? "the run" : "the runs";
  return {
    pass: summary.passed,
    message: () => report(`expected ${subject} ${summary.passed ? "not " : ""}to satisfy the spec`),
  };
}

function compiled(rules: Spec | string): Spec {
  if (typeof rules === "string") return new Spec(rules, { onWarning: () => {} });
  if (typeof rules?.checkAll === "function") return rules;
  throw new TypeError("toSatisfySpec takes rules as a string or a Spec");
}

function single(run: unknown): Traces {
  // It would be read as a run with no steps, which most rules pass.
  if (Array.isArray(run) && run.length === 0) {
    throw new TraceError("an empty list has no run; one with no steps is `{ trajectory: [] }`");
  }
  return named("run", run as Trace);
}

/** A crash fails every rule, but does not show that the agent breaks one. */
function trials(runs: Runs, withoutCrashes = false): Traces {
  const finished = runs.trajectories.filter((run) => !run.metadata?.trajc_crash);
  if (finished.length === 0) {
    const causes = runs.errors.slice(0, 1).map((error) => `\n\nfirst crash: ${stack(error)}`);
    throw new TraceError(`no run finished, so there is nothing to check${causes}`);
  }
  return withoutCrashes ? finished : runs;
}

function stack(error: unknown): string {
  return (error as Error | undefined)?.stack ?? String(error);
}
