// An assertion for promptfoo, which names it as `package:trajc/promptfoo:getAssert`.

import { SpecError, TraceError } from "./errors.js";
import type { Trajectory } from "./run.js";
import { Spec } from "./spec.js";
import { readRun } from "./traces.js";
import type { RuleResult } from "./verdict.js";
import type { WarningHandler } from "./warnings.js";

interface TraceSpan {
  spanId?: string;
  parentSpanId?: string;
  attributes?: Record<string, unknown>;
}

/** What is read of the context that promptfoo gives an assertion. */
export interface AssertionContext {
  config?: Record<string, unknown>;
  prompt?: string;
  vars?: Record<string, unknown>;
  providerResponse?: { cost?: number; tokenUsage?: { total?: number } };
  trace?: { spans?: TraceSpan[] };
}

export interface GradingResult {
  pass: boolean;
  score: number;
  reason: string;
  componentResults?: GradingResult[];
  assertion?: { type: "javascript"; value: string };
}

const ROLE = "promptfoo.span.role";

/**
 * Checks the test's trace against the `rules` or the `spec` file in the assertion's `config`.
 * What cannot be checked throws: under `not-javascript`, a returned failure would become a pass.
 */
export function getAssert(output: unknown, context: AssertionContext): GradingResult {
  // promptfoo's report shows only the reason, and a rule that passes blind must not go unremarked.
  const remarks = new Set<string>();
  const spec = specOf(context.config ?? {}, ({ message }) => remarks.add(`warning: ${message}`));
  const spans = agentSpans(context.trace?.spans ?? []);
  const run = withFacts(readRun({ spans }, { onWarning: () => {} }), output, context);
  // Only a summary warns of a misspelt tool. It repeats all of a verdict's warnings.
  spec.checkAll([run]);
  const warnings = [...remarks];
  const verdict = spec.check(run);
  const gating = verdict.results.filter((result) => !result.warn);
  return {
    pass: verdict.passed,
    score: gating.length > 0 ? gating.filter((it) => it.passed).length / gating.length : 1,
    reason: [verdict, ...warnings].join("\n"),
    componentResults: verdict.results.map(component),
  };
}

function specOf({ rules, spec }: Record<string, unknown>, onWarning: WarningHandler): Spec {
  const lines = [rules].flat();
  if (spec == null && lines.every((line) => typeof line === "string")) {
    return new Spec(lines.join("\n"), { readFiles: true, onWarning });
  }
  if (rules == null && typeof spec === "string") return Spec.fromFile(spec, { onWarning });
  throw new SpecError(
    "the assertion's `config` needs either `rules` (text, or a list of texts) or `spec` " +
      "(a file); in a YAML list, quote a rule that has `: ` in it",
  );
}

function agentSpans(all: TraceSpan[]): TraceSpan[] {
  const spans = withoutGraders(all);
  if (spans.length === 0) {
    throw new TraceError(
      "promptfoo gave no trace, so there is nothing to check; set `tracing.enabled`, " +
        "and name the assertion as a `package:` or a `file://`",
    );
  }
  if (spans.every(isPromptfoosOwn)) {
    throw new TraceError(
      "the trace has no span from the agent, so there is nothing to check; " +
        "export its spans to promptfoo, under the `traceparent` that the provider is given",
    );
  }
  return spans;
}

/** The tools that another assertion's judge calls are in the same trace. */
function withoutGraders(spans: TraceSpan[]): TraceSpan[] {
  const dropped = new Set(spans.filter((span) => span.attributes?.[ROLE] === "grader"));
  // The loop also visits the spans that it adds.
  for (const { spanId } of dropped) {
    for (const span of spans) if (spanId && span.parentSpanId === spanId) dropped.add(span);
  }
  return spans.filter((span) => !dropped.has(span));
}

/** It wraps each test and each call of a provider, whether or not the agent is traced. */
function isPromptfoosOwn({ attributes }: TraceSpan): boolean {
  return attributes?.[ROLE] === "test_case" || Boolean(attributes?.["promptfoo.target.type"]);
}

function withFacts(run: Trajectory, output: unknown, context: AssertionContext): Trajectory {
  return {
    ...run,
    input: context.prompt ?? run.input,
    output,
    cost: context.providerResponse?.cost ?? run.cost,
    tokens: context.providerResponse?.tokenUsage?.total || run.tokens,
    metadata: { ...run.metadata, ...context.vars },
  };
}

function component({ rule, passed, warn, reason, advice }: RuleResult): GradingResult {
  const failure = `${warn ? "warning: " : ""}${rule}: ${reason}${advice ? `; ${advice}` : ""}`;
  return {
    pass: passed || warn,
    score: Number(passed),
    reason: passed ? `${rule}: holds` : failure,
    assertion: { type: "javascript", value: rule },
  };
}
