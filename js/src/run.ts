// A run in the native format, as plain data.

interface Placed {
  /** When it started, in ISO 8601. */
  time?: string;
  agent?: string;
  depth?: number;
}

interface Operation extends Placed {
  args?: unknown;
  result?: unknown;
  status?: "ok" | "error" | "unset";
  code?: number | string;
  message?: string;
  /** In seconds. */
  duration?: number;
  type?: string;
  /** The trace never shows its end. */
  unfinished?: boolean;
}

/** A tool call and its result. Neighbours with the same `batch` were issued together. */
export interface Step extends Operation {
  tool: string;
  cwd?: string;
  batch?: number;
}

/** A traced operation other than a tool call. */
export interface SpanEvent extends Operation {
  span: string;
}

export interface Message extends Placed {
  role: "user" | "assistant";
  text?: string;
}

export type RunEvent = Step | SpanEvent | Message;

/** One attempt by an agent. `metadata` is a rule's `meta`. */
export interface Trajectory {
  trajectory: RunEvent[];
  case_id?: string;
  trial?: number;
  input?: unknown;
  output?: unknown;
  grade?: "pass" | "fail";
  cost?: number;
  tokens?: number;
  /** In seconds. */
  duration?: number;
  metadata?: Record<string, unknown>;
  /** What was left unread, so that a later check warns of it too. */
  trajc_unread?: string[];
}
