import { type Context, withMethods } from "./native.js";
import type { Warning } from "./warnings.js";

/** One run against one rule. */
export interface RuleResult {
  /** Its label, or else its text. */
  readonly rule: string;
  readonly passed: boolean;
  /** Whether the rule had anything to check. `a < b` has not, in a run with no `b`. */
  readonly triggered: boolean;
  /** The number, from 1, of the step at which the rule failed. */
  readonly step: number | null;
  /** The earlier steps that explain the failure. */
  readonly related: readonly number[];
  /** Under `per`, the value of the group that failed. */
  readonly key: string | null;
  readonly reason: string | null;
  /** Whether it is a `warn` rule. */
  readonly warn: boolean;
  /** The rule's `else` text. */
  readonly advice: string | null;
}

/** One run against a spec. It has the keys of a line of `trajc check --format jsonl`. */
export interface Verdict {
  readonly version: 1;
  readonly file: string;
  readonly line: number | null;
  readonly case: string;
  readonly trial: number | null;
  /** Whether every rule held, `warn` rules aside. */
  readonly passed: boolean;
  readonly results: readonly RuleResult[];
  /** The rules that did not hold, `warn` rules included. */
  readonly failures: readonly RuleResult[];
  readonly warnings: readonly Warning[];
  /** A line for each failure. */
  toString(): string;
}

export type VerdictRecord = Omit<Verdict, "failures" | "toString"> & { text: string };

export function verdict({ text, ...record }: VerdictRecord, context: Context): Verdict {
  // The command's lines lack these two keys, so JSON does not see them.
  const results = record.results.map(({ warn, advice, ...rest }) =>
    withMethods(rest, { warn, advice }),
  );
  const failures = results.filter((result) => !result.passed);
  const warnings = context.warn(record.warnings);
  return withMethods({ ...record, results, warnings }, { failures, toString: () => text });
}
