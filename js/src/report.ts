// What all results with a report share.

import { type Context, withMethods } from "./native.js";
import type { Warning } from "./warnings.js";
import type * as wasm from "./wasm/trajc.js";

/** A result with the keys of the command's JSON. */
export interface Report {
  readonly version: 1;
  /** The text that the command prints, with ANSI colours if `color` is set. */
  render(options?: { color?: boolean }): string;
  toString(): string;
  /** Just what the command prints with `--format json`, for `JSON.stringify`. */
  toJSON(): Record<string, unknown>;
}

/** A result of reading traces, which also has reports for pages. */
export interface TraceReport extends Report {
  /** All that the command would print on standard error. `render` leaves them out. */
  readonly warnings: readonly Warning[];
  /** The text of `render`, and then the warnings. */
  toString(): string;
  toMarkdown(): string;
  /** One page that needs no network. It has every run only with the option `detailed`. */
  toHtml(): string;
}

export function traceReport(native: wasm.Report, context: Context): TraceReport {
  const warnings = context.warn(JSON.parse(native.warnings()));
  const render = ({ color = false } = {}) => native.write(color ? "color" : "text");
  const toJSON = () => JSON.parse(native.write("json"));
  return withMethods(
    { ...toJSON(), warnings },
    {
      render,
      toJSON,
      toString: () => withWarnings(render(), warnings),
      toMarkdown: () => native.write("markdown"),
      toHtml: () => native.write("html"),
    },
  );
}

/** A small report, which comes whole. */
export interface ReportRecord {
  json: string;
  text: string;
  color: string;
}

/** `more` adds to the keys of the JSON, or replaces some. */
export function report<T extends Report>(record: ReportRecord, more: Partial<T> = {}): T {
  const toJSON = () => JSON.parse(record.json);
  const data = { ...toJSON(), ...more };
  return withMethods(data, {
    render: ({ color = false } = {}) => (color ? record.color : record.text),
    toJSON,
    toString: () => withWarnings(record.text, data.warnings ?? []),
  });
}

function withWarnings(text: string, warnings: readonly Warning[]): string {
  return [text.trimEnd(), ...warnings.map((warning) => warning.rendered)].join("\n\n");
}
