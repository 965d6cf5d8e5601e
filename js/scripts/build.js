// Builds dist/ from src/: once as ES modules and once as CommonJS, around one WebAssembly file.
// `scripts/wasm` must have filled src/wasm/.

import { execSync } from "node:child_process";
import { cpSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
rmSync("dist", { recursive: true, force: true });

execSync("npx tsc --noEmit false --declaration --emitDeclarationOnly --noCheck --outDir dist/esm", {
  stdio: "inherit",
});
cpSync("src/wasm/trajc.d.ts", "dist/esm/wasm/trajc.d.ts");
cpSync("dist/esm", "dist/cjs", { recursive: true });
cpSync("src/wasm/trajc_bg.wasm", "dist/trajc.wasm");

const entryPoints = readdirSync("src", { recursive: true })
  .filter((name) => /(?<!\.d)\.[jt]s$/.test(name))
  .map((name) => `src/${name}`);
const common = { entryPoints, outbase: "src", target: "es2022" };
await build({ ...common, format: "esm", outdir: "dist/esm" });
await build({
  ...common,
  format: "cjs",
  outdir: "dist/cjs",
  platform: "node",
  define: { "import.meta.url": "__url" },
  banner: { js: '"use strict";\nconst __url = require("node:url").pathToFileURL(__filename);' },
});
const scope = { type: "commonjs", imports: { "#host": "./host/node.js" } };
writeFileSync("dist/cjs/package.json", `${JSON.stringify(scope)}\n`);
