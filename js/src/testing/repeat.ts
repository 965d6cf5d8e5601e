import { TraceError } from "../errors.js";
import { tag } from "../json.js";
import { requireKnown } from "../native.js";
import type { Trajectory } from "../run.js";
import { readRun, type Trace } from "../traces.js";

export interface RepeatOptions {
  /** How many times to run the agent. */
  runs: number;
  /** How many runs are under way at once. By default 1. */
  concurrency?: number;
}

/** What `repeat` gives. A plain list would not do, since a list of messages is one run. */
export class Runs implements Iterable<Trajectory> {
  readonly [Symbol.toStringTag] = "TrajcRuns";

  constructor(
    /** In the order that they began. One whose agent threw is a crash, as `trajc run` saves it. */
    readonly trajectories: readonly Trajectory[],
    /** What the agent threw, in the same order. */
    readonly errors: readonly unknown[],
  ) {}

  [Symbol.iterator](): Iterator<Trajectory> {
    return this.trajectories.values();
  }

  /** A file's content for `trajc show`, `check` and `diff`. */
  toJsonl(): string {
    return this.trajectories.map((run) => `${JSON.stringify(run)}\n`).join("");
  }
}

/**
 * Runs an agent many times. It gets its trial's number, from 0, and returns anything that `check`
 * takes, or a stream. A run in which it throws fails every rule.
 */
export async function repeat(
  agent: (trial: number) => Trace | PromiseLike<Trace>,
  options: RepeatOptions,
): Promise<Runs> {
  if (typeof agent !== "function") throw new TypeError("expected a function that runs the agent");
  requireKnown(options, ["runs", "concurrency"]);
  const { runs, concurrency = 1 } = options;
  for (const [name, count] of Object.entries({ runs, concurrency })) {
    if (!Number.isInteger(count) || count < 1) {
      throw new RangeError(`${name} must be a whole number from 1 up, not ${count}`);
    }
  }

  const trajectories: Trajectory[] = [];
  const errors: unknown[] = [];
  let next = 0;
  async function work(): Promise<void> {
    while (next < runs) {
      const trial = next++;
      const run = await finished(() => agent(trial)).catch((error) => {
        errors[trial] = error;
        return crash(error);
      });
      trajectories[trial] = { case_id: "default", trial, ...read(run, trial) };
    }
  }
  try {
    await Promise.all(Array.from({ length: Math.min(runs, concurrency) }, work));
  } finally {
    // Runs cost money, so none starts after a fault in the test.
    next = runs;
  }
  return new Runs(trajectories, Object.values(errors));
}

interface Stream {
  /** Of the Vercel AI SDK, which reports a failure as a part and not by throwing. */
  fullStream?: AsyncIterable<{ type: string; error?: unknown }>;
  steps?: PromiseLike<Trace>;
  /** Of the OpenAI Agents SDK. */
  completed?: PromiseLike<void>;
}

async function finished(start: () => Trace | PromiseLike<Trace>): Promise<Trace> {
  const run = await start();
  const stream: Stream = Object(run);
  if ("fullStream" in stream) {
    for await (const part of stream.fullStream ?? []) if (part.type === "error") throw part.error;
    return (await stream.steps) ?? run;
  }
  if (tag(stream.completed) === "Promise") {
    await stream.completed;
  } else if (Symbol.asyncIterator in stream) {
    const messages = [];
    for await (const message of stream as AsyncIterable<unknown>) messages.push(message);
    return messages;
  }
  return run;
}

function crash(error: unknown): Trajectory {
  return { trajectory: [], grade: "fail", metadata: { trajc_crash: `the agent threw ${error}` } };
}

/** What cannot be read is a fault in the test, and no threshold should excuse it. */
function read(run: Trace, trial: number): Trajectory {
  try {
    if (Array.isArray(run) && run.length === 0) throw new TraceError("it is an empty list");
    // What was left unread stays in the run, and `check` warns of it.
    return readRun(run, { onWarning: () => {} });
  } catch (error) {
    if (!(error instanceof TraceError)) throw error;
    throw new TraceError(`the agent returned no usable run in trial ${trial}: ${error.message}`);
  }
}
