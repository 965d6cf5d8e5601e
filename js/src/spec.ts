import { fileName, files } from "#host";
import type { Comparison, Explanation, Finding, Lint, TestReport } from "./analysis.js";
import { type Diagnostic, inUtf16 } from "./diagnostics.js";
import { SpecError } from "./errors.js";
import { stringify } from "./json.js";
import { type Loader, messageOf, recording } from "./loader.js";
import { Context, requireKnown, requireText, withMethods } from "./native.js";
import { type ReportRecord, report, traceReport } from "./report.js";
import { CHECK_OPTIONS, type CheckOptions, type Summary } from "./summary.js";
import {
  READ_OPTIONS,
  type ReadOptions,
  source,
  type Trace,
  type Traces,
  withTraces,
} from "./traces.js";
import { type Verdict, type VerdictRecord, verdict } from "./verdict.js";
import type { Warning, WarningHandler } from "./warnings.js";
import * as wasm from "./wasm/trajc.js";

export interface SpecOptions {
  /** Stands for a file's name in diagnostics and reports. */
  name?: string;
  /** Supplies the files that the text uses. Packs need none. */
  loader?: Loader;
  /** In Node, reads the files that the text uses from disk, starting at the current folder. */
  readFiles?: boolean;
  /** Hears every warning of this spec, its results and its guards. By default they are printed. */
  onWarning?: WarningHandler;
}

/** Compiled rules. */
export class Spec {
  readonly name: string;
  /** Without the files that it uses. */
  readonly text: string;
  /** Each rule's label, or else its text. */
  readonly rules: readonly string[];
  /** What compiles, but is probably not meant. */
  readonly warnings: readonly Warning[];
  readonly #native: wasm.Spec;
  readonly #context: Context;

  /** Throws `SpecError` if the text does not compile. */
  constructor(text: string, options: SpecOptions = {}) {
    requireKnown(options, ["name", "loader", "readFiles", "onWarning"]);
    const { name = "<rules>", readFiles, onWarning } = options;
    requireText(text, "rules");
    requireText(name, "a spec's name");
    const loader = options.loader ?? (readFiles ? files(name) : undefined);
    const context = new Context([[name, text]], onWarning);
    this.#native = context.call(
      () => new wasm.Spec(name, text, loader && recording(loader, context.texts)),
    );
    this.#context = context;
    this.name = name;
    this.text = text;
    this.rules = this.#native.rules();
    this.warnings = context.warnOfSpec(JSON.parse(this.#native.warnings()));
  }

  /** In Node, compiles a `.traj` file and the files that it uses. */
  static fromFile(path: string | URL, options: Pick<SpecOptions, "onWarning"> = {}): Spec {
    const name = fileName(path);
    const loader = files(name);
    let text: string | undefined;
    try {
      text = loader.read(name);
    } catch (cause) {
      throw new SpecError(`cannot read the spec ${name}: ${messageOf(cause)}`, [], { cause });
    }
    return new Spec(text ?? "", { ...options, name, loader });
  }

  /** Checks one run. Throws `TraceError` if it cannot be read, or is not exactly one run. */
  check(run: Trace): Verdict {
    const record = this.#context.json<VerdictRecord>(() =>
      this.#native.check(...source(run, "run")),
    );
    return verdict(record, this.#context);
  }

  /** A verdict for each run. Throws `TraceError` if one cannot be read, or there is none. */
  checkEach(runs: Traces, options: ReadOptions = {}): Verdict[] {
    requireKnown(options, READ_OPTIONS);
    const { verdicts, warnings }: { verdicts: VerdictRecord[]; warnings: Warning[] } = JSON.parse(
      this.#read(runs, options, (traces) => this.#native.check_each(traces)),
    );
    this.#context.warn(warnings);
    return verdicts.map((record) => verdict(record, this.#context));
  }

  /** Rates over many runs. Throws `TraceError` if one cannot be read, or there is none. */
  checkAll(runs: Traces, options: CheckOptions = {}): Summary {
    requireKnown(options, [...CHECK_OPTIONS, ...READ_OPTIONS]);
    const { threshold = 1, eachCase = false, by, redact = false, detailed = false } = options;
    if (typeof threshold !== "number" || !(threshold >= 0 && threshold <= 1)) {
      throw new RangeError(`threshold must be a share from 0 to 1, such as 0.9, not ${threshold}`);
    }
    if (by !== undefined) requireText(by, "the fact to group by");
    const native = this.#read(runs, options, (traces) =>
      this.#native.summarize(traces, threshold, eachCase, by, redact, detailed),
    );
    return withMethods(traceReport(native, this.#context), {
      toJunit: () => native.write("junit"),
      toGithub: () => native.write("github"),
    }) as Summary;
  }

  /**
   * Finds rules that contradict each other, add nothing or check nothing. With `tools`, an MCP,
   * OpenAI or Anthropic list of tools or its JSON, misspelt names and arguments are found too.
   */
  lint(options: { tools?: string | object } = {}): Lint {
    requireKnown(options, ["tools"]);
    const { tools } = options;
    const list = tools === undefined || typeof tools === "string" ? tools : stringify(tools);
    const record = this.#context.json<ReportRecord & { diagnostics: Diagnostic[] }>(() =>
      this.#native.lint(list),
    );
    const plain: Finding[] = JSON.parse(record.json).findings;
    const findings = record.diagnostics.map((diagnostic, index) => ({
      ...(plain[index] as Finding),
      diagnostic: inUtf16(diagnostic, this.#context.texts),
    }));
    return report<Lint>(record, { findings });
  }

  /** Says what each rule means, with a run that passes, one that fails, and its automaton. */
  explain(): Explanation[] {
    type Record = Pick<Explanation, "dot" | "mermaid"> & { json: string; text: string };
    return this.#context
      .json<Record[]>(() => this.#native.explain())
      .map(({ json, text, ...diagrams }) =>
        withMethods({ ...JSON.parse(json).rules[0], ...diagrams }, { toString: () => text }),
      );
  }

  /** Runs its `test` lines. Throws `SpecError` if there are none, or one cannot be run. */
  test(): TestReport {
    const record = this.#context.json<ReportRecord & { warnings: Warning[] }>(() =>
      this.#native.test(),
    );
    return report<TestReport>(record, { warnings: this.#context.warn(record.warnings) });
  }

  /** Says whether `next` allows other runs than this spec does. */
  compare(next: Spec | string): Comparison {
    const { native } = Spec.parts(next, this.#context.onWarning);
    return report(this.#context.json(() => this.#native.compare(native)));
  }

  /** @internal */
  static parts(
    spec: Spec | string,
    onWarning?: WarningHandler,
  ): { native: wasm.Spec; context: Context } {
    const compiled = typeof spec === "string" ? new Spec(spec, { onWarning }) : spec;
    if (!(#native in Object(compiled))) {
      throw new TypeError(
        "expected rules as a string or a Spec; one from `require` does not suit `import`",
      );
    }
    const { texts, onWarning: own } = compiled.#context;
    return { native: compiled.#native, context: new Context(texts, onWarning ?? own) };
  }

  #read<T>(traces: Traces, options: ReadOptions, work: (traces: wasm.Traces) => T): T {
    return withTraces({ traces, name: "runs", options, spec: this.#native }, this.#context, work);
  }
}
