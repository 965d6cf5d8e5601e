import type { Texts } from "./diagnostics.js";

/** Supplies the files of `use "FILE"`. What it throws is reported at the `use`. */
export interface Loader {
  /** The text of the file with this name, or `undefined` if there is none. */
  read(name: string): string | undefined;
  /** The name that `path` means in the file `from`. By default names are paths, joined by `/`. */
  locate?(from: string, path: string): string;
}

/** The loader as WebAssembly calls it. It keeps what it reads in `texts`, and throws only text. */
export function recording(loader: Loader, texts: Texts): object {
  return {
    locate: (from: string, path: string) => answer(() => loader.locate?.(from, path)),
    read(name: string) {
      const text = answer(() => loader.read(name));
      if (text !== undefined) texts.set(name, text);
      return text;
    },
  };
}

function answer(ask: () => unknown): string | undefined {
  let text: unknown;
  try {
    text = ask() ?? undefined;
  } catch (error) {
    throw messageOf(error);
  }
  if (text === undefined || typeof text === "string") return text;
  throw "a loader must return a string, and cannot be async";
}

export function messageOf(error: unknown): string {
  return String((error as Error | undefined)?.message ?? error);
}
