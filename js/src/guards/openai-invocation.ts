// How a call of the OpenAI Agents SDK really ended. A tool's `errorFunction` turns an exception
// into text, which no hook can tell from a result. The SDK tells only the current span.

import {
  type FunctionTool,
  getCurrentSpan,
  getCurrentTrace,
  getGlobalTraceProvider,
  NoopTrace,
  type Span,
  type SpanData,
  ToolTimeoutError,
  withTraceContext,
} from "@openai/agents";
import type { Outcome } from "../guard.js";
import type { Call } from "./conversation.js";

/** @internal */
export interface Invocation {
  status: Outcome["status"];
}

/**
 * @internal For the hook `agent_tool_start`, which the invocation follows with no `await` between.
 *
 * `invoke` is replaced only for that moment. The SDK finds a tool's parser and its MCP server by
 * that function's identity, so a lasting wrapper would change the arguments of `needsApproval`.
 */
export function watchNextInvocation(tool: Pick<FunctionTool, "name" | "invoke">, call: Call) {
  const invocation: Invocation = { status: "unset" };
  const { invoke } = tool;
  const restore = () => {
    if (tool.invoke === watched) tool.invoke = invoke;
  };
  const watched: typeof invoke = async (context, input, details) => {
    restore();
    const fail = () => {
      invocation.status = "error";
    };
    const signal = details?.signal;
    const onAbort = () => signal?.reason instanceof ToolTimeoutError && fail();
    signal?.addEventListener("abort", onAbort);
    const traced = { trace: getCurrentTrace() ?? new NoopTrace(), span: spy(tool.name, fail) };
    try {
      const work = () => invoke.call(tool, context, input, details);
      const output = await withTraceContext(traced, () => call.run(work));
      if (invocation.status === "unset") invocation.status = "ok";
      return output;
    } catch (error) {
      // A cancelled call may have taken effect or not, so it has no status.
      if (!signal?.aborted) fail();
      throw error;
    } finally {
      signal?.removeEventListener("abort", onAbort);
    }
  };
  tool.invoke = watched;
  // In case the run is cancelled before the call.
  queueMicrotask(restore);
  return invocation;
}

/** The current span, or with tracing off one that records nothing. */
function spy(tool: string, onFailure: () => void): Span<SpanData> {
  const data = { type: "custom", name: "trajc", data: {} } as const;
  const span = getCurrentSpan() ?? getGlobalTraceProvider().createSpan({ data, disabled: true });
  const setError: typeof span.setError = (error) => {
    if (error.data?.tool_name === tool) onFailure();
    span.setError(error);
  };
  // A span has private fields, so its methods need the span itself.
  return new Proxy(span, {
    get(_span, key) {
      const value = key === "setError" ? setError : Reflect.get(span, key);
      return typeof value === "function" ? value.bind(span) : value;
    },
    set: (_span, key, value) => Reflect.set(span, key, value),
  });
}
