import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";

/** The checkout, for its cases and examples. */
export const root = process.env.TRAJC_CHECKOUT as string;

export const read = (path: string) => readFileSync(join(root, path), "utf8");
export const lines = (text: string) => text.trim().split("\n");
export const run = (...tools: string[]) => ({ trajectory: tools.map((tool) => ({ tool })) });
export const quiet = { onWarning() {} };

/** The native command, as `npx trajc` starts it. */
export function command(args: string[], input = "") {
  const program = join(process.cwd(), "node_modules/.bin/trajc");
  return spawnSync(program, args, { cwd: root, input, encoding: "utf8", maxBuffer: 1 << 28 });
}
