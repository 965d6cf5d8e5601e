import type { TraceReport } from "./report.js";
import type { ReadOptions } from "./traces.js";

/** The flags of `trajc check` of the same names. */
export interface CheckOptions extends ReadOptions {
  /** The share of runs, from 0 to 1, that must pass a rule with no `in N% of runs`. */
  threshold?: number;
  /** Requires each threshold of every case, not only of all runs together. */
  eachCase?: boolean;
  /** Also gives the rates for each value of a fact, such as `meta.model`. */
  by?: string;
  /** Keeps arguments, results and messages out of every report. */
  redact?: boolean;
  /** Keeps the runs for `toHtml`. */
  detailed?: boolean;
}

export const CHECK_OPTIONS = ["threshold", "eachCase", "by", "redact", "detailed"];

interface Rates {
  readonly passed: number;
  readonly failed: number;
  readonly rate: number;
  readonly interval: readonly [number, number];
  readonly pass_k: readonly number[];
  readonly pass_at_k: readonly number[];
  readonly flaky_cases: readonly string[];
}

interface RuleRates extends Rates {
  readonly rule: string;
  /** Whether it met its threshold. */
  readonly ok: boolean;
  readonly untriggered: number;
}

/** One rule over all runs. */
export interface RuleSummary extends RuleRates {
  readonly text: string;
  readonly file: string;
  readonly line: number;
  readonly warn: boolean;
  readonly advice: string | null;
  readonly threshold: number;
  readonly of_triggered: boolean;
  readonly failed_but_graded_pass: number;
  readonly reasons: readonly { readonly reason: string; readonly runs: number }[];
  readonly cases_below_threshold?: readonly string[];
}

interface Counts {
  readonly passed: boolean;
  readonly runs: number;
  readonly cases: number;
  readonly crashed: number;
  readonly steps: Readonly<Record<"min" | "p50" | "p95" | "max", number>>;
  readonly grade?: Rates & { readonly passed_but_broke_a_rule: number };
}

/** The runs with one value of the fact `by`. */
export interface GroupSummary extends Counts {
  /** `null` for the runs that lack the fact. */
  readonly group: string | null;
  readonly rules: readonly RuleRates[];
}

/** A spec over many runs. It has the keys of `trajc check --format json`. */
export interface Summary extends Counts, TraceReport {
  readonly spec: string;
  readonly rules: readonly RuleSummary[];
  readonly skipped: number;
  readonly denied: number;
  readonly set_aside: number;
  readonly left_out: number;
  readonly filters?: readonly string[];
  readonly by?: string;
  readonly pools_models?: boolean;
  readonly groups?: readonly GroupSummary[];
  toJunit(): string;
  /** Annotations for GitHub Actions. */
  toGithub(): string;
}
