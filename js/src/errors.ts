import type { Diagnostic } from "./diagnostics.js";
import type { Warning } from "./warnings.js";

/** The job could not be done. A rule that fails is a result, and throws nothing. */
export class TrajcError extends Error {
  override name = "TrajcError";
}

/** A spec, a filter or a tool list cannot be read, or does not compile. */
export class SpecError extends TrajcError {
  override name = "SpecError";
  /** The errors in the order of the spec, and then the warnings that were found as well. */
  declare readonly diagnostics: readonly Diagnostic[];

  constructor(message: string, diagnostics: readonly Diagnostic[] = [], options?: ErrorOptions) {
    super(message, options);
    // The message draws them already, so an uncaught error need not list them.
    Object.defineProperty(this, "diagnostics", { value: diagnostics });
  }
}

/** A run cannot be read, or there is none. */
export class TraceError extends TrajcError {
  override name = "TraceError";
  readonly file: string | null;
  readonly line: number | null;
  /** What reading had warned of, which may say why there is no run. */
  readonly warnings: readonly Warning[];

  constructor(
    message: string,
    details: Partial<Pick<TraceError, "file" | "line" | "warnings">> = {},
  ) {
    super(message);
    this.file = details.file ?? null;
    this.line = details.line ?? null;
    this.warnings = details.warnings ?? [];
  }
}

/** A saved guard cannot be loaded. */
export class LoadError extends TrajcError {
  override name = "LoadError";
  readonly kind: "other_spec" | "later_version" | "damaged";

  constructor(message: string, kind: LoadError["kind"]) {
    super(message);
    this.kind = kind;
  }
}
