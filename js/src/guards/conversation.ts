// What the frameworks' guards share: a guard for each conversation, and the calls in flight.

import { AsyncLocalStorage } from "node:async_hooks";
import { type Decision, Guard, type Objection, type Outcome } from "../guard.js";
import { type Context, requireKnown } from "../native.js";
import type { RunEvent, Step } from "../run.js";
import { Spec } from "../spec.js";
import { readRun, type Trace } from "../traces.js";
import type { WarningHandler, WarningKind } from "../warnings.js";

/** The trace readers know a denied call by this line. */
const DENIAL = "trajc denied this call, so it did not run.";
const UNAPPROVED = "The call needs the user's approval, which it did not get.";

export interface FrameworkOptions {
  /** How many conversations stay in memory: those that were last at work. By default 10,000. */
  keep?: number;
  /** By default the spec's. It also hears of each rule that is broken with no call denied. */
  onWarning?: WarningHandler;
}

/** All but `key` count only for a conversation that is not kept. */
export interface ConversationOptions {
  /** With none, the conversation is a new one, and is not kept. */
  key?: string;
  /** Facts for the rules about `meta`. */
  meta?: Record<string, unknown>;
  /** What happened before. By default it is read from what the model is first given. */
  history?: Trace;
}

/** One conversation's guard, and what it has found. */
export class Conversation {
  readonly key: string | undefined;
  readonly guard: Guard;
  /** The rules that were broken with no call denied, such as `warn` rules and `no errors`. */
  readonly broken: Objection[] = [];
  /** @internal Its history has yet to be read from the model's input. */
  isBlank: boolean;
  readonly #context: Context;

  /** @internal */
  constructor(spec: Spec, context: Context, { key, meta, history }: ConversationOptions) {
    this.key = key;
    this.#context = context;
    this.guard = new Guard(spec, { meta, onWarning: context.onWarning });
    this.isBlank = history === undefined;
    if (history !== undefined) this.observe(this.eventsOf(history));
  }

  /** The rules that are not broken, but would fail if the conversation ended now. */
  owed(): Objection[] {
    return this.guard.owed();
  }

  /** @internal A call that has not ended is left out, since it may yet be asked about. */
  eventsOf(trace: Trace): RunEvent[] {
    if (Array.isArray(trace) && trace.length === 0) return [];
    const { trajectory } = readRun(trace, { onWarning: this.#context.onWarning });
    return trajectory.filter((event) => !("tool" in event && event.unfinished));
  }

  /** @internal */
  observe(events: RunEvent[]): void {
    for (const event of events) this.report(this.guard.observe(event));
  }

  /** @internal */
  ask(step: Step): Call {
    const decision = this.guard.ask({ ...step, depth: this.depth });
    if (decision.allowed) this.report(decision.warnings);
    return new Call(this, decision, this.depth);
  }

  /** @internal The call from inside which this code runs, as a sub-agent's does. */
  get caller(): Call | undefined {
    return running.getStore()?.findLast((call) => call.conversation === this);
  }

  /** @internal */
  get depth(): number {
    return (this.caller?.depth ?? -1) + 1;
  }

  /** @internal */
  report(objections: readonly Objection[]): void {
    for (const objection of objections) {
      if (!objection.unjudged) this.broken.push(objection);
      const which = this.key === undefined ? "a conversation" : `conversation ${quoted(this.key)}`;
      if (objection.unjudged) this.warn("unjudged", `${objection}`, objection.rule);
      else this.warn("broken", `${which} does not keep to a rule: ${objection}`, objection.rule);
    }
  }

  /** @internal For a tool whose calls the framework makes without asking. */
  warnOfUnseen(tool: string): void {
    const message = `the guard is not asked about ${quoted(tool)}, so it can deny none of its calls`;
    this.warn("unenforced", message);
  }

  /** @internal */
  warn(kind: WarningKind, message: string, rule: string | null = null): void {
    this.#context.warn([
      { kind, message, rule, diagnostic: null, rendered: `warning: ${message}` },
    ]);
  }
}

const running = new AsyncLocalStorage<Call[]>();

/** @internal A call that a guard was asked about. */
export class Call {
  constructor(
    readonly conversation: Conversation,
    readonly decision: Decision,
    readonly depth: number,
  ) {}

  /** What the model reads in place of the result, if the call may not run. */
  get denial(): string | undefined {
    if (this.decision.allowed) return undefined;
    const asks = this.decision.question;
    return [DENIAL, this.decision, ...(asks ? [UNAPPROVED] : [])].join("\n");
  }

  /** The calls that `work` makes are a sub-agent's. */
  run<T>(work: () => T): T {
    return running.run([...(running.getStore() ?? []), this], work);
  }

  end(status: Outcome["status"], result?: unknown): void {
    const message = status === "error" && typeof result === "string" ? result : undefined;
    const { conversation, decision } = this;
    conversation.report(conversation.guard.record(decision, { status, result, message }));
  }
}

/** @internal The conversations that were last at work. */
export class Conversations<C extends Conversation> {
  readonly kept = new Map<string, C>();
  readonly #keep: number;
  readonly #create: (options: ConversationOptions) => C;

  constructor(
    Kind: new (spec: Spec, context: Context, options: ConversationOptions) => C,
    rules: Spec | string,
    options: FrameworkOptions,
  ) {
    requireKnown(options, ["keep", "onWarning"]);
    const { keep = 10_000, onWarning } = options;
    if (!(keep >= 1)) throw new RangeError(`keep must be at least 1, not ${keep}`);
    const spec = typeof rules === "string" ? new Spec(rules, { onWarning }) : rules;
    const { context } = Spec.parts(spec, onWarning);
    this.#keep = keep;
    this.#create = (options) => new Kind(spec, context, options);
  }

  open(options: ConversationOptions): C {
    requireKnown(options, ["key", "meta", "history"]);
    const { key } = options;
    if (key === undefined) return this.#create(options);
    if (typeof key !== "string") throw new TypeError("a conversation's `key` is a string");
    const conversation = this.kept.get(key) ?? this.#create(options);
    this.kept.delete(key);
    this.kept.set(key, conversation);
    const [oldest = key] = this.kept.keys();
    if (this.kept.size > this.#keep) this.kept.delete(oldest);
    return conversation;
  }
}

/** @internal The messages at the end of a model's input that it has not answered. */
export function unanswered<M extends object>(messages: readonly M[]): M[] {
  const isPrompt = (it: M) => "role" in it && /^(user|system|developer)$/.test(`${it.role}`);
  return messages.slice(messages.findLastIndex((message) => !isPrompt(message)) + 1);
}

/** @internal A name may come from a user or a server, and goes to a terminal. */
export function quoted(name: string): string {
  return JSON.stringify(name).replace(/[\p{Cc}\p{Cf}]/gu, "\uFFFD");
}
