// What differs in a browser: there are no files, and the WebAssembly has to be fetched first.

import type { Loader } from "../loader.js";
import instantiate from "../wasm/trajc.js";

/** The address of `trajc/trajc.wasm`, or its content. */
export type WasmSource = string | URL | Response | BufferSource | WebAssembly.Module;

let loading: Promise<unknown> | undefined;
let isLoaded = false;

/** Loads the WebAssembly, by default from beside this package's modules. */
export async function init(source?: WasmSource): Promise<void> {
  loading ??= instantiate({
    module_or_path: source ?? new URL("../../trajc.wasm", import.meta.url),
  });
  try {
    await loading;
    isLoaded = true;
  } finally {
    loading = undefined;
  }
}

export function load(): void {
  if (!isLoaded) throw new Error("outside Node, trajc needs `await init()` first");
}

export function printWarning(text: string): void {
  console.warn(`trajc: ${text}`);
}

export function files(_root: string): Required<Loader> {
  throw new Error("only Node has files; give the spec's text, and a `loader` for what it uses");
}

export function fileName(path: string | URL): string {
  return String(path);
}
