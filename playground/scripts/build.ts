// Builds dist/index.html, which has everything in it, and dist/licences.txt.

import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";
import { Spec } from "trajc";
import { licences } from "./licences.ts";

/** Folders of examples/, each with its runs in runs.jsonl. The first opens with the page. */
const EXAMPLES = [
  { id: "refund", title: "a refund agent", specName: "refund.traj" },
  { id: "support", title: "a shop's support agent", specName: "support.traj" },
  { id: "coding", title: "a coding agent", specName: "coding.traj" },
  { id: "confirm", title: "a yes before a change", specName: "first.traj" },
];

const read = (path: string): string => readFileSync(path, "utf8");
const inputs: string[] = [];

/** `assets` is what the code imports as `build:assets`. */
async function bundle(entry: string, assets: object = {}): Promise<string> {
  const { outputFiles, metafile } = await build({
    entryPoints: [entry],
    bundle: true,
    minify: true,
    format: "iife",
    // The report needs `light-dark()`, so no older browser could show it.
    target: ["chrome123", "firefox120", "safari17.5"],
    define: { "import.meta.url": '""' },
    // The `paths` in the package's own tsconfig.json are for Node.
    tsconfigRaw: {},
    metafile: true,
    write: false,
    plugins: [
      {
        name: "assets",
        setup({ onResolve, onLoad }) {
          onResolve({ filter: /^build:assets$/ }, ({ path }) => ({ path, namespace: "assets" }));
          onLoad({ filter: /^/, namespace: "assets" }, () => ({
            contents: JSON.stringify(assets),
            loader: "json",
          }));
        },
      },
    ],
  });
  inputs.push(...Object.keys(metafile.inputs));
  return outputFiles.map(({ text }) => text).join("");
}

/** A frame's `srcdoc` is under the page's policy, so that has to name the viewer's script too. */
function viewerScript(): string {
  const report = new Spec("called a").checkAll([{ trajectory: [{ tool: "a" }] }]).toHtml();
  const script = report.match(/<script id="viewer">(.*?)<\/script>/s)?.[1];
  if (!script) throw new Error("the HTML report has no script with the id `viewer`");
  return script;
}

function policy(scripts: string[]): string {
  const hashes = scripts.map(
    (it) => `'sha256-${createHash("sha256").update(it).digest("base64")}'`,
  );
  return [
    "default-src 'none'",
    "connect-src 'none'",
    `script-src 'wasm-unsafe-eval' ${hashes.join(" ")}`,
    "worker-src blob:",
    "style-src 'unsafe-inline'",
    "img-src data:",
    "base-uri 'none'",
    "form-action 'none'",
  ].join("; ");
}

const examples = EXAMPLES.map((example) => ({
  ...example,
  spec: read(`../examples/${example.id}/${example.specName}`),
  traceName: "runs.jsonl",
  trace: read(`../examples/${example.id}/runs.jsonl`),
}));
const module = readFileSync(fileURLToPath(import.meta.resolve("trajc/trajc.wasm")));
const wasm = gzipSync(module, { level: 9 }).toString("base64");
const bridge = await bundle("src/bridge.ts");
const worker = await bundle("src/worker/main.ts");
const script = await bundle("src/main.ts", { examples, wasm, bridge, worker });
// The HTML parser would read on past the script's end.
if (/<!--/.test(script) && /<script/i.test(script))
  throw new Error("the script cannot stand in a page");

const parts: Record<string, string> = {
  "{policy}": policy([script, bridge, viewerScript()]),
  "<!-- style -->": `<style>${await bundle("src/page.css")}</style>`,
  "<!-- script -->": `<script>${script}</script>`,
};
const page = read("src/index.html").replace(
  /\{policy\}|<!-- \w+ -->/g,
  (mark) => parts[mark] ?? mark,
);
mkdirSync("dist", { recursive: true });
writeFileSync("dist/index.html", page);
writeFileSync("dist/licences.txt", licences(inputs));
console.log(`playground/dist/index.html: ${(Buffer.byteLength(page) / 1e6).toFixed(1)} MB`);
