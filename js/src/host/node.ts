// What differs in Node: there are files, and the WebAssembly loads by itself when first needed.

import { readFileSync, realpathSync, statSync } from "node:fs";
import { dirname, isAbsolute, relative, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import type { Loader } from "../loader.js";
import { initSync } from "../wasm/trajc.js";
import type { WasmSource } from "./web.js";

export type { WasmSource };

let isLoaded = false;

/** Loads the WebAssembly. Only a browser needs this: in Node it does nothing. */
export async function init(_source?: WasmSource): Promise<void> {}

export function load(): void {
  if (!isLoaded) initSync({ module: readFileSync(new URL("../../trajc.wasm", import.meta.url)) });
  isLoaded = true;
}

export function printWarning(text: string): void {
  process.emitWarning(text, "TrajcWarning");
}

/** The loader for one spec. A file counts once, by whatever path or link it is reached. */
export function files(root: string): Required<Loader> {
  const real = (name: string) =>
    statSync(name, { throwIfNoEntry: false })?.isFile() ? realpathSync(name) : undefined;
  const names = new Map([[real(root), root]]);
  return {
    locate(from, path) {
      const whole = resolve(dirname(real(from) ?? "."), path);
      const name = isAbsolute(from) || isAbsolute(path) ? whole : relative(".", whole);
      const file = real(whole);
      if (file === undefined) throw new Error(`there is no file ${name}`);
      if (!names.has(file)) names.set(file, name);
      return names.get(file) ?? name;
    },
    read: (name) => decode(readFileSync(name)),
  };
}

function decode(bytes: Buffer): string {
  const mark = bytes.toString("hex", 0, 2);
  const encoding = mark === "fffe" ? "utf-16le" : mark === "feff" ? "utf-16be" : "utf-8";
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch (cause) {
    throw new Error("it is not text; save the spec as UTF-8", { cause });
  }
}

export function fileName(path: string | URL): string {
  return typeof path === "string" ? path : fileURLToPath(path);
}
