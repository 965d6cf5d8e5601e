// All of trajc runs in workers, one for each kind of job, so that none holds up typing or another job.

import { wasm, worker } from "build:assets";
import { fromBase64 } from "./link.ts";
import type { Jobs, Reply, Request } from "./worker/main.ts";

/** A new worker starts cold, so an outdated job may run this long before its worker is ended. */
const GRACE_MS = 300;
const LARGE_MS = 1000;

/** A page that is opened from disk can start a worker only from a blob. */
const script = URL.createObjectURL(new Blob([worker], { type: "text/javascript" }));

const compiled: Promise<WebAssembly.Module> = (async () => {
  const unpacked = fromBase64(wasm).stream().pipeThrough(new DecompressionStream("gzip"));
  return WebAssembly.compile(await new Response(unpacked).arrayBuffer());
})();

export type Outcome<K extends keyof Jobs> =
  { value: Awaited<ReturnType<Jobs[K]>> } | { error: string };

/** Runs one kind of job. Only the latest call counts: the promises of earlier ones never settle. */
export class Job<K extends keyof Jobs> {
  readonly #name: K;
  #worker: Worker | undefined;
  /** Settles when the worker is free. */
  #running: Promise<unknown> = Promise.resolve();
  #abort: (() => void) | undefined;
  #latest = 0;

  constructor(name: K) {
    this.#name = name;
  }

  run(...input: Parameters<Jobs[K]>): Promise<Outcome<K>> {
    this.cancel();
    const call = this.#latest;
    return new Promise((resolve) => {
      this.#running = this.#running
        .then(async () => {
          const module = await compiled;
          const reply =
            call === this.#latest && (await this.#send({ module, name: this.#name, input }));
          if (call === this.#latest) resolve(reply as Outcome<K>);
        })
        .catch((error) => resolve({ error: `trajc could not start in this browser: ${error}` }));
    });
  }

  cancel(): void {
    this.#latest++;
    if (this.#abort) setTimeout(this.#abort, GRACE_MS);
  }

  #send(request: Request): Promise<Reply> {
    this.#worker ??= new Worker(script, { name: this.#name });
    const [worker, started] = [this.#worker, performance.now()];
    return new Promise((resolve) => {
      const finish = (reply: Reply): void => {
        if (this.#abort !== abort) return;
        this.#abort = undefined;
        // After a trap its memory cannot be trusted, and after a large job it would never shrink.
        if ("error" in reply || performance.now() - started > LARGE_MS) {
          worker.terminate();
          this.#worker = undefined;
        }
        resolve(reply);
      };
      const abort = (): void => finish({ error: "cancelled" });
      this.#abort = abort;
      worker.onmessage = ({ data }: MessageEvent<Reply>) => finish(data);
      worker.onerror = ({ message }) =>
        finish({ error: message || "The browser stopped the job." });
      worker.postMessage(request);
    });
  }
}
