// Traces on their way into WebAssembly.

import { TraceError } from "./errors.js";
import { stringify, tag } from "./json.js";
import { Context, requireKnown, requireText } from "./native.js";
import type { Trajectory } from "./run.js";
import type { Warning, WarningHandler } from "./warnings.js";
import * as wasm from "./wasm/trajc.js";

/** In any format that trajc reads: a file's text or bytes, or what that would parse to. */
export type Trace = string | Uint8Array | ArrayBuffer | NamedTrace | object;

/** One file's content, or a list of traces. */
export type Traces = string | Uint8Array | ArrayBuffer | NamedTrace | Iterable<Trace>;

const CONTENT: unique symbol = Symbol.for("trajc.content");

export interface NamedTrace {
  readonly name: string;
  readonly [CONTENT]: Trace;
}

/** Gives a trace the name that errors and reports show, such as its file's. */
export function named(name: string, trace: Trace): NamedTrace {
  requireText(name, "a trace's name");
  return { name, [CONTENT]: trace };
}

/** The command's flags of the same names. */
export interface ReadOptions {
  /** Passes over runs that cannot be read, and counts them. */
  skipBad?: boolean;
  /** Makes the calls that a trajc guard denied failed steps. */
  attempts?: boolean;
  /** What one run of spans is. */
  runBy?: "trace" | "conversation";
  /** Records to join to the runs by case id: a file's content, a list, or an object by id. */
  cases?: Trace;
  /** A rule that a run has to pass in order to be read, or several. */
  where?: string | readonly string[];
}

export const READ_OPTIONS = ["skipBad", "attempts", "runBy", "cases", "where"];

/** The one run in `trace`, in the native format. A long number becomes the nearest `number`. */
export function readRun(trace: Trace, options: { onWarning?: WarningHandler } = {}): Trajectory {
  requireKnown(options, ["onWarning"]);
  const context = new Context([], options.onWarning);
  const read = context.json<{ run: string; warnings: Warning[] }>(() =>
    wasm.read_run(source(trace, "run")[1]),
  );
  context.warn(read.warnings);
  return JSON.parse(read.run);
}

/** A trace's name and bytes. */
export function source(trace: Trace, name: string): [string, Uint8Array] {
  if (isNamed(trace)) return source(trace[CONTENT], trace.name);
  if (typeof trace === "string") return [name, new TextEncoder().encode(trace)];
  if (ArrayBuffer.isView(trace)) {
    return [name, new Uint8Array(trace.buffer, trace.byteOffset, trace.byteLength)];
  }
  if (tag(trace) === "ArrayBuffer") return [name, new Uint8Array(trace as ArrayBuffer)];
  if (typeof trace !== "object" || trace === null) {
    throw new TraceError(`expected a run, but found ${trace === null ? null : typeof trace}`);
  }
  if (["Promise", "Blob", "File", "Response"].includes(tag(trace))) {
    throw new TraceError(`expected a run, but found a ${tag(trace)}; await its content first`);
  }
  return source(stringify(trace), name);
}

/** Lends `work` the traces. `name` is for those that have none. */
export function withTraces<T>(
  given: { traces: Traces; name: string; options: ReadOptions; spec: wasm.Spec | undefined },
  context: Context,
  work: (traces: wasm.Traces) => T,
): T {
  const { skipBad = false, attempts = false, runBy = "trace", cases, where = [] } = given.options;
  if (runBy !== "trace" && runBy !== "conversation") {
    throw new TypeError(`runBy is "trace" or "conversation", not ${runBy}`);
  }
  const traces = context.call(() => new wasm.Traces(skipBad, attempts, runBy === "conversation"));
  try {
    for (const filter of [where].flat()) {
      requireText(filter, "a filter");
      const own = new Context([...context.texts, ["<where>", filter]], context.onWarning);
      const add = () => given.spec?.add_filter(traces, filter) ?? traces.add_filter(filter);
      own.warnOfSpec(own.json(add));
    }
    return context.call(() => {
      if (cases !== undefined) traces.set_cases(...source(cases, "cases"));
      for (const [name, bytes] of sources(given.traces, given.name)) traces.add(name, bytes);
      return work(traces);
    });
  } finally {
    traces.free();
  }
}

function* sources(traces: Traces, name: string): Generator<[string, Uint8Array]> {
  const isBytes = ArrayBuffer.isView(traces) || tag(traces) === "ArrayBuffer";
  if (typeof traces === "string" || isBytes || isNamed(traces)) {
    yield source(traces, name);
  } else if (Symbol.iterator in Object(traces)) {
    let index = 0;
    for (const trace of traces as Iterable<Trace>) yield source(trace, `${name}[${index++}]`);
  } else {
    throw new TypeError(`expected text, bytes or a list of runs, but found ${tag(traces)}`);
  }
}

function isNamed(trace: unknown): trace is NamedTrace {
  return typeof trace === "object" && trace !== null && CONTENT in trace;
}
