export { init, type WasmSource } from "#host";
export type {
  Comparison,
  Explanation,
  Finding,
  Lint,
  TestReport,
  TestResult,
} from "./analysis.js";
export type { Diagnostic, Edit, Place, Span } from "./diagnostics.js";
export { type CaseDiff, type Diff, type DiffOptions, diff } from "./diff.js";
export { LoadError, SpecError, TraceError, TrajcError } from "./errors.js";
export { format } from "./format.js";
export {
  type Decision,
  Guard,
  type GuardOptions,
  type Objection,
  type Outcome,
} from "./guard.js";
export type { Loader } from "./loader.js";
export type { Message, RunEvent, SpanEvent, Step, Trajectory } from "./run.js";
export { Spec, type SpecOptions } from "./spec.js";
export type { CheckOptions, GroupSummary, RuleSummary, Summary } from "./summary.js";
export {
  type NamedTrace,
  named,
  type ReadOptions,
  readRun,
  type Trace,
  type Traces,
} from "./traces.js";
export type { RuleResult, Verdict } from "./verdict.js";
export type { Warning, WarningHandler, WarningKind } from "./warnings.js";
