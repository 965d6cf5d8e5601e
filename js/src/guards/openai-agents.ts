// A guard as tool guardrails and agent hooks of the OpenAI Agents SDK.

import { AsyncLocalStorage } from "node:async_hooks";
import {
  type Agent,
  type AgentInputItem,
  type FunctionTool,
  handoff,
  type ToolInputGuardrailDefinition,
  type ToolOutputGuardrailDefinition,
  ToolGuardrailFunctionOutputFactory as Verdicts,
} from "@openai/agents";
import { TrajcError } from "../errors.js";
import type { Spec } from "../spec.js";
import {
  type Call,
  Conversation,
  type ConversationOptions,
  Conversations,
  type FrameworkOptions,
  quoted,
  unanswered,
} from "./conversation.js";
import { type Invocation, watchNextInvocation } from "./openai-invocation.js";

export type { AgentConversation, ConversationOptions, FrameworkOptions };

// biome-ignore lint/suspicious/noExplicitAny: only `any` admits agents of every context and output
type AnyAgent = Agent<any, any>;

interface ToolCall {
  callId?: string;
  name?: string;
  arguments?: string;
}

/** A call that was allowed, and has not ended. */
interface OpenCall {
  call: Call;
  /** Its tool and arguments. */
  text: string;
  /** Absent while it waits to start, or for a person. */
  invocation?: Invocation;
  /** Whether it runs an agent, and whether that one is guarded. */
  subAgent?: "unguarded" | "guarded";
  isMcp?: boolean;
}

interface Scope {
  conversation: AgentConversation;
  /** The next agent is shown the user's message again. */
  isHandingOff: boolean;
}

const scopes = new AsyncLocalStorage<Scope>();
/** The guards that each agent may run under. */
const guardsOf = new WeakMap<AnyAgent, Set<AgentGuard>>();

/**
 * Denies the calls that break `spec`, for `agents` and each agent that they hand off to. List
 * those that are used as tools too. From now on they all run only inside a conversation.
 */
export class AgentGuard {
  readonly #conversations: Conversations<AgentConversation>;

  constructor(
    spec: Spec | string,
    agents: AnyAgent | readonly AnyAgent[],
    options: FrameworkOptions = {},
  ) {
    this.#conversations = new Conversations(AgentConversation, spec, options);
    for (const agent of [agents].flat()) protect(agent, this);
  }

  /** Those that are kept, by key. */
  get conversations(): ReadonlyMap<string, AgentConversation> {
    return this.#conversations.kept;
  }

  /** The conversation with this `key`, or else a new one. */
  conversation(options: ConversationOptions = {}): AgentConversation {
    const conversation = this.#conversations.open(options);
    conversation.owner = this;
    return conversation;
  }
}

class AgentConversation extends Conversation {
  /** @internal */
  owner!: AgentGuard;
  /** @internal By `idOf`. */
  readonly open = new Map<string, OpenCall>();
  /** @internal The tools that it has warned of. */
  readonly unseen = new Set<string>();

  /** The runs that start inside `work` belong to this conversation. */
  run<T>(work: () => T): T {
    return scopes.run({ conversation: this, isHandingOff: false }, work);
  }

  /** @internal Sub-agents that run side by side may give their calls the same id. */
  idOf({ callId }: ToolCall): string {
    return `${this.caller?.decision.call} ${callId}`;
  }
}

function scopeOf(agent: AnyAgent): Scope {
  const scope = scopes.getStore();
  if (scope && guardsOf.get(agent)?.has(scope.conversation.owner)) return scope;
  throw new TrajcError(
    `${quoted(agent.name)} is guarded: run it inside its guard's \`conversation().run(…)\``,
  );
}

function protect(agent: AnyAgent, guard: AgentGuard): void {
  const guards = guardsOf.get(agent) ?? new Set();
  if (guards.has(guard)) return;
  if (guards.size === 0) {
    guardsOf.set(agent, guards);
    addGuardrails(agent, guards);
    addHooks(agent);
  }
  guards.add(guard);
  for (const target of agent.handoffs) protect("agent" in target ? target.agent : target, guard);
}

/** The SDK lists an agent's tools on each turn, with those of MCP servers and those added since. */
function addGuardrails(agent: AnyAgent, guards: Set<AgentGuard>): void {
  const [getAllTools, clone] = [agent.getAllTools.bind(agent), agent.clone.bind(agent)];
  agent.getAllTools = async (...args) => {
    const tools = await getAllTools(...args);
    const conversation = scopes.getStore()?.conversation;
    for (const tool of tools) {
      if (tool.type === "function") {
        // The SDK knows a tool by its identity, so a copy will not do.
        if (isGuarded(tool)) continue;
        tool.inputGuardrails = [...(tool.inputGuardrails ?? []), ASK];
        tool.outputGuardrails = [END, ...(tool.outputGuardrails ?? [])];
      } else if (conversation && !conversation.unseen.has(tool.name)) {
        conversation.unseen.add(tool.name);
        conversation.warnOfUnseen(tool.name);
      }
    }
    return tools;
  };
  agent.clone = (config) => {
    const copy = clone(config);
    for (const guard of guards) protect(copy, guard);
    return copy;
  };
}

function isGuarded(tool: Pick<FunctionTool, "inputGuardrails">): boolean {
  return tool.inputGuardrails?.includes(ASK) ?? false;
}

const ASK: ToolInputGuardrailDefinition = {
  type: "tool_input",
  name: "trajc",
  async run({ agent, toolCall }) {
    // It only shares the tool with a guarded agent.
    if (!guardsOf.has(agent)) return Verdicts.allow();
    const { conversation } = scopeOf(agent);
    const [id, text] = [conversation.idOf(toolCall), `${toolCall.name} ${toolCall.arguments}`];
    // The SDK may ask once before a person's approval, and again after it.
    const paused = conversation.open.get(id);
    if (paused?.text === text && !paused.invocation) return Verdicts.allow();
    conversation.open.delete(id);
    const args = parsed(toolCall.arguments);
    const call = conversation.ask({ tool: toolCall.name, args, agent: agent.name });
    if (call.denial) return Verdicts.rejectContent(call.denial);
    conversation.open.set(id, { call, text });
    return Verdicts.allow();
  },
};

const END: ToolOutputGuardrailDefinition = {
  type: "tool_output",
  name: "trajc",
  async run({ agent, toolCall, output }) {
    const conversation = guardsOf.has(agent) ? scopeOf(agent).conversation : undefined;
    const open = conversation?.open.get(conversation.idOf(toolCall));
    if (!conversation || !open) return Verdicts.allow();
    if (open.subAgent === "unguarded") {
      const message = `the agent behind ${quoted(toolCall.name)} is not guarded`;
      conversation.warn("unenforced", `${message}; give it to AgentGuard too`);
    }
    // An agent answers with nothing while one of its calls waits for a person.
    if (open.subAgent && output === "") {
      open.invocation = undefined;
    } else {
      conversation.open.delete(conversation.idOf(toolCall));
      const status = open.invocation?.status ?? "unset";
      // The SDK drops an MCP result's `isError`.
      open.call.end(open.isMcp && status === "ok" ? "unset" : status, output);
    }
    return Verdicts.allow();
  },
};

function addHooks(agent: AnyAgent): void {
  agent.on("agent_start", (_context, _agent, input = []) => {
    const scope = scopeOf(agent);
    const { caller, open } = scope.conversation;
    // A sub-agent's prompt is not the user's words.
    if (!caller) hear(scope, input);
    for (const it of open.values()) if (it.call === caller && it.subAgent) it.subAgent = "guarded";
  });

  agent.on("agent_end", (_context, text) => {
    const { conversation } = scopeOf(agent);
    if (!conversation.caller && text) conversation.observe([{ role: "assistant", text }]);
  });

  agent.on("agent_handoff", (_context, next) => {
    const scope = scopeOf(agent);
    const { conversation } = scope;
    protect(next, conversation.owner);
    const own = agent.handoffs.find((it) => "agent" in it && it.agent === next);
    const tool = (own && "agent" in own ? own : handoff(next)).toolName;
    const { depth } = conversation;
    conversation.observe([{ tool, args: {}, status: "ok", agent: agent.name, depth }]);
    scope.isHandingOff = depth === 0;
  });

  agent.on("agent_tool_start", (_context, tool, { toolCall }) => {
    if (tool.type !== "function") return;
    if (!isGuarded(tool)) {
      throw new TrajcError(`${quoted(tool.name)} was loaded during the run, so it is not guarded`);
    }
    const { conversation } = scopeOf(agent);
    const open = conversation.open.get(conversation.idOf(toolCall as ToolCall));
    if (!open) return;
    open.invocation = watchNextInvocation(tool, open.call);
    open.isMcp = agent.mcpServers.length > 0 && !agent.tools.includes(tool);
    // Only an agent's tool has events.
    if ("on" in tool) open.subAgent ??= "unguarded";
  });

  // A call that gets here still open gave no output: it threw, or was cancelled.
  agent.on("agent_tool_end", (_context, _tool, text, { toolCall }) => {
    const { conversation } = scopeOf(agent);
    const id = conversation.idOf(toolCall as ToolCall);
    const open = conversation.open.get(id);
    if (!open?.invocation) return;
    conversation.open.delete(id);
    open.call.end(open.invocation.status, text);
  });
}

function hear(scope: Scope, input: AgentInputItem[]): void {
  const { conversation, isHandingOff } = scope;
  if (!isHandingOff) {
    conversation.observe(conversation.eventsOf(conversation.isBlank ? input : unanswered(input)));
  }
  scope.isHandingOff = conversation.isBlank = false;
}

function parsed(text: string): unknown {
  try {
    return JSON.parse(text || "{}");
  } catch {
    return text;
  }
}
