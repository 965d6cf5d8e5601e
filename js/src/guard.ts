import { stringify, tag } from "./json.js";
import { type Context, requireKnown, withMethods } from "./native.js";
import type { RunEvent, Step, Trajectory } from "./run.js";
import { Spec } from "./spec.js";
import { source, type Trace } from "./traces.js";
import type { Warning, WarningHandler } from "./warnings.js";
import * as wasm from "./wasm/trajc.js";

/** One rule's case against a call or a run. */
export interface Objection {
  readonly rule: string;
  readonly reason: string;
  /** The rule's `else` text. */
  readonly advice: string | null;
  /** What would make the call acceptable, or pay what is owed. */
  readonly remedy: string | null;
  /** Whether it only warns: it is unjudged, a `warn` rule, or one with a threshold under 100%. */
  readonly warn: boolean;
  /** Whether the rule could not judge the event, as opposed to being broken. */
  readonly unjudged: boolean;
  /** Whether the rule ends in `else ask`. Its `advice` is then the question. */
  readonly question: boolean;
  /** As text for an agent to read. */
  toString(): string;
}

export interface Decision {
  readonly allowed: boolean;
  /** If it is allowed, its number, which stays the same when the guard is saved and loaded. */
  readonly call: number | null;
  /** Whether only `else ask` rules forbid the call, so that a person may approve it. */
  readonly question: boolean;
  readonly denials: readonly Objection[];
  readonly warnings: readonly Objection[];
  /** Its objections, as text for an agent to read. */
  toString(): string;
}

/** How a call ended. A `status` of `unset` leaves it to the spec's `error when` and `unset is ok`. */
export interface Outcome extends Pick<Step, "result" | "code" | "message" | "duration"> {
  status: "ok" | "error" | "unset";
}

export interface GuardOptions {
  /** A run to go on from. The guard also knows its `meta`. */
  history?: Trace;
  /** Facts for the rules about `meta`. */
  meta?: Record<string, unknown>;
  /** Milliseconds since 1970, for events that have no `time`. By default `Date.now`. */
  clock?: () => number;
  /** By default the spec's. */
  onWarning?: WarningHandler;
}

type ObjectionRecord = Omit<Objection, "toString"> & { text: string };
type DecisionRecord = Pick<Decision, "call"> & Record<"denials" | "warnings", ObjectionRecord[]>;

/** An event's other keys are JSON already, since arguments may change while a person decides. */
type Encoded = { time: string | undefined; rest: string };

const SAVED = Symbol("saved");

/** Stops a bad call before it runs. One guard follows one run. */
export class Guard {
  /** The rules that it cannot enforce, such as one about `meta` that it lacks. */
  readonly unenforced: readonly Warning[];
  readonly #native: wasm.Guard;
  readonly #context: Context;
  readonly #clock: () => number;
  /** The decisions that it has made, with what `approve` needs to ask again. */
  readonly #asked = new WeakMap<Decision, { step?: Encoded; approved: string[] }>();

  constructor(spec: Spec | string, options: GuardOptions = {}) {
    requireKnown(options, ["history", "meta", "clock", "onWarning"]);
    const { history, meta = {}, clock = () => Date.now(), onWarning } = options;
    const saved = (options as { [SAVED]?: Uint8Array })[SAVED];
    const { native, context } = Spec.parts(spec, onWarning);
    this.#native = context.call(() => {
      if (saved) return wasm.Guard.load(native, saved);
      const past = history === undefined ? undefined : source(history, "history")[1];
      const facts = stringify({ trajectory: [], metadata: meta });
      return new wasm.Guard(native, past, facts, Object.keys(meta));
    });
    this.#context = context;
    this.#clock = clock;
    this.#warn();
    this.unenforced = context.warn(JSON.parse(this.#native.unenforced()));
  }

  /** The guard that was saved, or throws `LoadError`. Its open calls are `inFlight`. */
  static load(
    spec: Spec | string,
    saved: Uint8Array,
    options: Pick<GuardOptions, "clock" | "onWarning"> = {},
  ): Guard {
    requireKnown(options, ["clock", "onWarning"]);
    if (tag(saved) !== "Uint8Array") throw new TypeError("expected the bytes that `save` gave");
    return new Guard(spec, { ...options, [SAVED]: saved } as GuardOptions);
  }

  /** All that it needs to go on, calls in flight included. It has no copy of the spec. */
  save(): Uint8Array {
    return this.#native.save();
  }

  /** Denies a call that breaks a rule whatever its outcome. An allowed one joins the run. */
  ask(tool: string, args?: unknown): Decision;
  ask(step: Step): Decision;
  ask(tool: string | Step, args?: unknown): Decision {
    const step = typeof tool === "string" ? { tool, args } : tool;
    if (typeof step?.tool !== "string" || (step === tool && args !== undefined)) {
      throw new TypeError("ask takes a tool's name and its arguments, or a step alone");
    }
    return this.#decide(encode(step), []);
  }

  /**
   * Decides again on a question's call, now that a person has said yes. The rules go on asking
   * about later calls. Another rule may have come to object meanwhile.
   */
  approve(decision: Decision): Decision {
    const asked = this.#asked.get(decision);
    if (!decision.question || asked?.step === undefined) {
      throw new TypeError("that is no question of this guard's, so there is nothing to approve");
    }
    const rules = decision.denials.map((denial) => denial.rule);
    return this.#decide(asked.step, [...asked.approved, ...rules]);
  }

  /** Records how an allowed call ended, in any order. Returns the rules that are newly broken. */
  record(decision: Decision, outcome: Outcome): Objection[] {
    const { call } = decision;
    if (call === null || !this.#asked.has(decision)) {
      throw new TypeError("this guard did not allow that call, so it has no outcome to record");
    }
    if (!["ok", "error", "unset"].includes(outcome?.status)) {
      throw new TypeError('an outcome needs a `status` of "ok", "error" or "unset"');
    }
    requireKnown(outcome, ["status", "result", "code", "message", "duration"]);
    const run = stringify({ trajectory: [{ ...outcome, tool: "outcome" }] });
    return this.#objections(() => this.#native.record(call, run));
  }

  /** Adds what happened without being asked about, and returns the rules newly broken. */
  observe(event: RunEvent): Objection[] {
    return this.#objections(() => this.#native.observe(this.#timed(encode(event))));
  }

  /** The rules that are not broken, but would fail if the run ended now. */
  owed(): Objection[] {
    return this.#objections(() => this.#native.owed());
  }

  /** A decision to `record` for each allowed call that has not ended, oldest first. */
  get inFlight(): Decision[] {
    return Array.from(this.#native.in_flight(), (call) => {
      const open = decision({ call, denials: [], warnings: [] });
      this.#asked.set(open, { approved: [] });
      return open;
    });
  }

  /** A copy of the run so far. Of its long results, only the latest 4 MB are kept. */
  get trajectory(): Trajectory {
    return JSON.parse(this.#native.run());
  }

  #decide(step: Encoded, approved: string[]): Decision {
    const made = decision(this.#context.json(() => this.#native.ask(this.#timed(step), approved)));
    this.#asked.set(made, { step, approved });
    this.#warn();
    return made;
  }

  #objections(work: () => string): Objection[] {
    const objections = this.#context.json<ObjectionRecord[]>(work).map(objection);
    this.#warn();
    return objections;
  }

  /** A run of this one event. The library has no clock in WebAssembly. */
  #timed(event: Encoded): string {
    const time = JSON.stringify(event.time ?? new Date(this.#clock()));
    return `{"trajectory": [{"time": ${time}, ${event.rest.slice(1)}]}`;
  }

  #warn(): void {
    this.#context.warn(JSON.parse(this.#native.take_warnings()));
  }
}

function encode(event: RunEvent): Encoded {
  const { time, ...rest } = event;
  if (!["tool", "span", "role"].some((key) => typeof Reflect.get(rest, key) === "string")) {
    throw new TypeError("an event needs a `tool`, a `span` or a `role`");
  }
  return { time, rest: stringify(rest) };
}

function objection({ text, ...record }: ObjectionRecord): Objection {
  return withMethods(record, { toString: () => text });
}

function decision(record: DecisionRecord): Decision {
  const [denials, warnings] = [record.denials.map(objection), record.warnings.map(objection)];
  const allowed = record.call !== null;
  const question = !allowed && denials.every((denial) => denial.question);
  return withMethods(
    { allowed, call: record.call, question, denials, warnings },
    { toString: () => (allowed ? warnings : denials).join("\n") || "allowed" },
  );
}
