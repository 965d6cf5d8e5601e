// The notices that bundled code asks to have kept.

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

function noticeOf(folder: string): string {
  const { name, version } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const files = readdirSync(folder).filter((file) => /licen[cs]e|notice/i.test(file));
  if (files.length === 0) throw new Error(`${name} is bundled, and has no licence file`);
  const texts = files.map((file) => readFileSync(join(folder, file), "utf8").trim());
  return [`${name} ${version}`, ...texts].join("\n\n");
}

/** `inputs` are the paths of the files that went into the bundles. */
export function licences(inputs: string[]): string {
  const folders = inputs.flatMap(
    (path) => path.match(/^.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? [],
  );
  // Dagre comes with graphlib already inside it.
  const all = new Set(["../js", ...folders.sort(), "node_modules/@dagrejs/graphlib"]);
  return `${[...all].map(noticeOf).join(`\n\n${"-".repeat(80)}\n\n`)}\n`;
}
