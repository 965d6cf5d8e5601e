import { Context, requireKnown } from "./native.js";
import { type TraceReport, traceReport } from "./report.js";
import { Spec } from "./spec.js";
import { READ_OPTIONS, type ReadOptions, type Traces, withTraces } from "./traces.js";
import type { WarningHandler } from "./warnings.js";
import * as wasm from "./wasm/trajc.js";

/** The flags of `trajc diff` of the same names. */
export interface DiffOptions extends ReadOptions {
  /** Rules to compare the sides by, beside their grades. */
  spec?: Spec | string;
  /** Whether runs with the same case and trial replace each other, or all count. */
  repeats?: "last" | "trials";
  /** Keeps arguments, results and messages out of every report. */
  redact?: boolean;
  /** Keeps the runs for `toHtml`. */
  detailed?: boolean;
  /** By default the spec's. */
  onWarning?: WarningHandler;
}

interface RuleChange {
  readonly rule: string;
  readonly step: number | null;
  readonly reason: string | null;
}

/** One case that both sides have. */
export interface CaseDiff {
  readonly case_id: string;
  readonly status:
    | "regression"
    | "improvement"
    | "grade_changed"
    | "path_changed_same_grade"
    | "unchanged";
  readonly grade_changed: boolean;
  readonly baseline_grade: "pass" | "fail" | null;
  readonly candidate_grade: "pass" | "fail" | null;
  readonly sequence_changed: boolean;
  readonly baseline_tool_sequence: readonly string[];
  readonly candidate_tool_sequence: readonly string[];
  readonly output_changed: boolean;
  readonly baseline_rate?: number | null;
  readonly candidate_rate?: number | null;
  readonly baseline_crashes?: number;
  readonly candidate_crashes?: number;
  readonly broken_rules?: readonly RuleChange[];
  readonly fixed_rules?: readonly RuleChange[];
}

type Side = "baseline" | "candidate";
type SideCounts = Record<`${"superseded" | "left_out" | "set_aside"}_in_${Side}`, number>;

/** Two sets of runs compared. It has the keys of `trajc diff --format json`. */
export interface Diff extends TraceReport, Readonly<SideCounts> {
  /** Whether nothing regressed. That includes the verdict `inconclusive`. */
  readonly passed: boolean;
  readonly verdict: "regression" | "no_regression" | "inconclusive";
  readonly judged_singly: number;
  readonly case_diffs: readonly CaseDiff[];
  readonly regressions: readonly CaseDiff[];
  readonly improvements: readonly CaseDiff[];
  readonly path_changed_same_grade: readonly CaseDiff[];
  readonly only_in_baseline: readonly string[];
  readonly only_in_candidate: readonly string[];
  readonly overall: readonly {
    readonly measure: "grade" | "finished" | "rule";
    readonly rule: string | null;
    readonly baseline_rate: number;
    readonly candidate_rate: number;
    readonly change: number;
    readonly interval: readonly [number, number];
    readonly p_value: number;
    readonly direction: "down" | "level" | "up";
    readonly too_few_runs: boolean;
  }[];
}

/** Compares two sets of runs, case by case. Throws `TraceError` if they have no case in common. */
export function diff(baseline: Traces, candidate: Traces, options: DiffOptions = {}): Diff {
  requireKnown(options, ["spec", "repeats", "redact", "detailed", "onWarning", ...READ_OPTIONS]);
  const { repeats = "last", redact = false, detailed = false, onWarning } = options;
  if (repeats !== "last" && repeats !== "trials") {
    throw new TypeError(`repeats is "last" or "trials", not ${repeats}`);
  }
  const { native: spec, context } =
    options.spec === undefined
      ? { native: undefined, context: new Context([], onWarning) }
      : Spec.parts(options.spec, onWarning);
  const native = withTraces({ traces: baseline, name: "baseline", options, spec }, context, (old) =>
    withTraces({ traces: candidate, name: "candidate", options, spec }, context, (next) =>
      wasm.diff(old, next, spec?.copy(), repeats === "trials", redact, detailed),
    ),
  );
  return traceReport(native, context) as Diff;
}
