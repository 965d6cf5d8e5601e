// A guard around the tools of the Vercel AI SDK. It goes by their shape, and imports no version.

import { TrajcError } from "../errors.js";
import { messageOf } from "../loader.js";
import type { Spec } from "../spec.js";
import {
  type Call,
  Conversation,
  type ConversationOptions,
  Conversations,
  type FrameworkOptions,
  unanswered,
} from "./conversation.js";

export type { ConversationOptions, FrameworkOptions, ToolConversation };

interface Part {
  type: string;
  toolCallId?: string;
}

interface Message {
  role: string;
  content: string | Part[];
}

interface Execution {
  toolCallId: string;
  messages?: Message[];
  abortSignal?: AbortSignal;
}

interface Tool {
  execute?: (input: unknown, execution: Execution) => unknown;
}

/** What a denied call throws. The SDK gives its message to the model, and goes on. */
export class DeniedError extends TrajcError {
  override name = "DeniedError";

  /** A saved result would otherwise lose the words by which `check` knows a denied call. */
  toJSON(): { name: string; message: string } {
    return { name: this.name, message: this.message };
  }
}

/** Denies the calls that break `spec`. Make one for the whole service. */
export class ToolGuard {
  readonly #conversations: Conversations<ToolConversation>;

  constructor(spec: Spec | string, options: FrameworkOptions = {}) {
    this.#conversations = new Conversations(ToolConversation, spec, options);
  }

  /** Those that are kept, by key. */
  get conversations(): ReadonlyMap<string, ToolConversation> {
    return this.#conversations.kept;
  }

  /** The conversation with this `key`, or else a new one. */
  conversation(options: ConversationOptions = {}): ToolConversation {
    return this.#conversations.open(options);
  }
}

class ToolConversation extends Conversation {
  /** The ids of the calls that it was asked about or has seen the results of. */
  readonly #known = new Set<string | undefined>();
  /** The ids of the calls whose message's text it has heard. */
  readonly #announced = new Set<string | undefined>();
  /** Parallel calls are given the same list. */
  readonly #heard = new WeakSet<Message[]>();
  #hasHeard = false;

  /** Copies of the tools, whose calls belong to this conversation. `agent` is their `@agent`. */
  tools<Tools extends Record<string, object>>(tools: Tools, { agent }: { agent?: string } = {}) {
    const guarded = Object.entries<Tool>(tools).map(([name, tool]) => {
      if (tool.execute) return [name, this.#guarded(name, tool, agent)];
      this.warnOfUnseen(name);
      return [name, tool];
    });
    return Object.fromEntries(guarded) as Tools;
  }

  #guarded(name: string, tool: Tool, agent: string | undefined): Tool {
    // Not async, since the SDK tells a tool that streams by what this returns.
    const execute: Tool["execute"] = (args, execution) => {
      // A sub-agent's prompt is not the user's words.
      if (!this.caller) {
        this.#hear(execution.messages ?? []);
        this.#known.add(execution.toolCallId);
      }
      const call = this.ask({ tool: name, args, agent });
      if (call.denial) throw new DeniedError(call.denial);
      return recorded(call, () => tool.execute?.(args, execution), execution.abortSignal);
    };
    return Object.setPrototypeOf({ ...tool, execute }, Object.getPrototypeOf(tool));
  }

  #hear(messages: Message[]): void {
    if (this.#heard.has(messages)) return;
    const isCoveredByHistory = !this.#hasHeard && !this.isBlank;
    const events = this.eventsOf(isCoveredByHistory ? unanswered(messages) : this.#news(messages));
    // A call that failed unasked may have been refused before it ran.
    const happened = events.filter((it) => this.isBlank || !("tool" in it) || it.status === "ok");
    this.observe(happened);
    for (const { type, toolCallId } of messages.flatMap(partsOf)) {
      if (type === "tool-call") this.#announced.add(toolCallId);
      if (type === "tool-result") this.#known.add(toolCallId);
    }
    this.#heard.add(messages);
    this.#hasHeard = true;
    this.isBlank = false;
  }

  /** Messages have no ids, and may be trimmed or sent again. Calls show how far it has heard. */
  #news(messages: Message[]): Message[] {
    const calls = (message: Message) => partsOf(message).filter((it) => it.type === "tool-call");
    const last = messages.findLastIndex((message) =>
      calls(message).some((call) => this.#known.has(call.toolCallId)),
    );
    return messages.slice(Math.max(last, 0)).flatMap((message) => {
      if (typeof message.content === "string" || message.role === "user") return [message];
      const isHeard = calls(message).some((call) => this.#announced.has(call.toolCallId));
      const content = message.content.filter(({ type, toolCallId }) =>
        type === "text"
          ? !isHeard
          : /^tool-(call|result)$/.test(type) && !this.#known.has(toolCallId),
      );
      return content.length > 0 ? [{ ...message, content }] : [];
    });
  }
}

function partsOf({ content }: Message): Part[] {
  return typeof content === "string" ? [] : content;
}

function recorded(call: Call, execute: () => unknown, signal: AbortSignal | undefined): unknown {
  const succeed = (output: unknown) => {
    // An MCP tool returns its failure, and so does Mastra for arguments that do not fit.
    const { isError, error } = Object(output);
    call.end(isError === true || error === true ? "error" : "ok", output);
    return output;
  };
  const fail = (error: unknown): never => {
    // A cancelled call may have taken effect or not, so it has no status.
    if (signal?.aborted && signal.reason?.name !== "TimeoutError") call.end("unset");
    else call.end("error", messageOf(error));
    throw error;
  };
  async function* stream(outputs: AsyncIterable<unknown>) {
    const iterator = outputs[Symbol.asyncIterator]();
    const next = () => call.run(() => iterator.next());
    const inCall = {
      [Symbol.asyncIterator]: () => ({ next, return: iterator.return?.bind(iterator) }),
    };
    let last: unknown;
    try {
      for await (last of inCall) yield last;
    } catch (error) {
      fail(error);
    }
    succeed(last);
  }

  let result: unknown;
  try {
    result = call.run(execute);
  } catch (error) {
    fail(error);
  }
  if (Symbol.asyncIterator in Object(result)) return stream(result as AsyncIterable<unknown>);
  return Promise.resolve(result).then(succeed, fail);
}
