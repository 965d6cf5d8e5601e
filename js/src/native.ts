// The way into WebAssembly. Data crosses as JSON, and so does a failure, which is thrown as text.

import { load } from "#host";
import { type Diagnostic, inUtf16, type Texts } from "./diagnostics.js";
import { LoadError, SpecError, TraceError } from "./errors.js";
import { printOnce, type Warning, type WarningHandler } from "./warnings.js";

const FAILURE = "failure:";

type Failure =
  | { error: "spec"; message: string; diagnostics: Diagnostic[] }
  | { error: "trace"; message: string; file?: string; line?: number; warnings: Warning[] }
  | { error: "load"; message: string; kind: LoadError["kind"] };

/** What calls about one spec share: the texts that diagnostics point into, and who hears warnings. */
export class Context {
  readonly texts: Texts;
  readonly onWarning: WarningHandler;

  constructor(texts: Iterable<[string, string]> = [], onWarning: WarningHandler = printOnce) {
    this.texts = new Map(texts);
    this.onWarning = onWarning;
  }

  call<T>(work: () => T): T {
    load();
    try {
      return work();
    } catch (thrown) {
      const isFailure = typeof thrown === "string" && thrown.startsWith(FAILURE);
      throw isFailure ? this.#error(JSON.parse(thrown.slice(FAILURE.length))) : thrown;
    }
  }

  json<T>(work: () => string): T {
    return JSON.parse(this.call(work));
  }

  /** Passes on warnings from WebAssembly, and returns them for the result to keep. */
  warn(records: readonly Warning[]): Warning[] {
    const warnings = records.map((record) => this.#warning(record));
    // The spec's own were passed on when it was compiled.
    for (const warning of warnings) if (warning.kind !== "spec") this.onWarning(warning);
    return warnings;
  }

  /** Passes on the warnings of a spec or a filter that has just been compiled. */
  warnOfSpec(records: readonly Warning[]): Warning[] {
    const warnings = records.map((record) => this.#warning(record));
    for (const warning of warnings) this.onWarning(warning);
    return warnings;
  }

  #warning(record: Warning): Warning {
    return { ...record, diagnostic: record.diagnostic && inUtf16(record.diagnostic, this.texts) };
  }

  #error(failure: Failure): Error {
    switch (failure.error) {
      case "spec":
        return new SpecError(
          failure.message,
          failure.diagnostics.map((diagnostic) => inUtf16(diagnostic, this.texts)),
        );
      case "trace": {
        const lines = [failure.message, ...failure.warnings.map((warning) => warning.rendered)];
        return new TraceError(lines.join("\n"), failure);
      }
      case "load":
        return new LoadError(failure.message, failure.kind);
    }
  }
}

/** Adds methods that spreading, comparing and printing the data do not see. */
export function withMethods<Data extends object, Methods extends object>(
  data: Data,
  methods: Methods,
): Data & Methods {
  for (const [name, value] of Object.entries(methods)) Object.defineProperty(data, name, { value });
  return data as Data & Methods;
}

/** WebAssembly would misread anything else. */
export function requireText(value: unknown, what: string): asserts value is string {
  if (typeof value !== "string") throw new TypeError(`expected ${what} as a string`);
}

/** A misspelt option would otherwise loosen a check in silence. */
export function requireKnown(options: object, known: readonly string[]): void {
  const unknown = Object.keys(options).find((key) => !known.includes(key));
  if (unknown !== undefined) {
    throw new TypeError(`unknown option \`${unknown}\`; there are ${known.join(", ")}`);
  }
}
