// Builds dist/: the extension as one file, and the grammar that all editors share.

const { copyFileSync } = require("node:fs");
const { buildSync } = require("esbuild");

process.chdir(__dirname);
buildSync({
  entryPoints: ["src/extension.ts"],
  outdir: "dist",
  bundle: true,
  minify: true,
  platform: "node",
  external: ["vscode"],
});
copyFileSync("../../grammar/traj.tmLanguage.json", "dist/traj.tmLanguage.json");
