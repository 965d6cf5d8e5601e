// What can be said of a spec without any trace.

import type { Diagnostic } from "./diagnostics.js";
import type { Report } from "./report.js";
import type { RunEvent, Trajectory } from "./run.js";
import type { Warning } from "./warnings.js";

/** One fault in a spec. */
export interface Finding {
  readonly kind:
    | "contradiction"
    | "redundant"
    | "always_true"
    | "uncallable"
    | "unknown_tool"
    | "unknown_field";
  readonly rules: readonly string[];
  readonly message: string;
  readonly hint: string | null;
  readonly file: string;
  readonly line: number;
  readonly diagnostic: Diagnostic;
}

/** It has the keys of `trajc lint --format json`. */
export interface Lint extends Report {
  readonly findings: readonly Finding[];
  /** The rules about which some question had neither a proof nor an example. */
  readonly unknown: readonly string[];
}

/** What one rule means. It has the keys of a rule in `trajc explain --format json`. */
export interface Explanation {
  readonly rule: string;
  readonly english: string;
  /** The size of its automaton, if it is a finite one. */
  readonly states: number | null;
  /** A shortest run that passes, if one was found. */
  readonly passes: readonly RunEvent[] | null;
  /** A shortest run that fails, if one was found. */
  readonly fails: readonly RunEvent[] | null;
  readonly passes_with_facts?: Trajectory;
  readonly fails_with_facts?: Trajectory;
  /** The automaton for Graphviz, if it is small enough to draw. */
  readonly dot: string | null;
  /** The same as a Mermaid flowchart. */
  readonly mermaid: string | null;
  /** As `trajc explain` prints it. */
  toString(): string;
}

/** A new spec against an old. It has the keys of `trajc compare --format json`. */
export interface Comparison extends Report {
  readonly relation: "equivalent" | "stricter" | "looser" | "incomparable" | "unknown";
  /** A shortest run that only the old spec passes. */
  readonly only_old: readonly RunEvent[] | null;
  /** A shortest run that only the new spec passes. */
  readonly only_new: readonly RunEvent[] | null;
  readonly only_old_with_facts?: Trajectory;
  readonly only_new_with_facts?: Trajectory;
  readonly unknown: readonly string[];
  readonly thresholds_changed: readonly string[];
}

/** How one `test` statement came out. */
export interface TestResult {
  readonly rule: string;
  readonly text: string;
  readonly file: string;
  readonly line: number;
  readonly passed: boolean;
  readonly runs: number;
  readonly failed: number;
  readonly reason: string | null;
}

/** It has the keys of `trajc test --format json`. */
export interface TestReport extends Report {
  readonly spec: string;
  readonly passed: boolean;
  readonly tests: readonly TestResult[];
  /** The rules that no test expects to fail. */
  readonly untested: readonly string[];
  readonly warnings: readonly Warning[];
}
