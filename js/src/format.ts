import { Context, requireText } from "./native.js";
import * as wasm from "./wasm/trajc.js";

/** Lays out a spec as `trajc fmt` does. Throws `SpecError` if it does not parse. */
export function format(text: string, { name = "<rules>" }: { name?: string } = {}): string {
  requireText(text, "rules");
  requireText(name, "a spec's name");
  return new Context([[name, text]]).call(() => wasm.format(name, text));
}
