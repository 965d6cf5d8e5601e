// Usage: node scripts/pack.js FOLDER [linux-x64=PATH]...
// Packs the built package into FOLDER, with one more for each platform's command.

import { execSync } from "node:child_process";
import {
  chmodSync,
  cpSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

const [folder = ".", ...commands] = process.argv.slice(2);
const own = (name) => fileURLToPath(new URL(`../${name}`, import.meta.url));
const {
  scripts: _scripts,
  devDependencies: _tools,
  ...main
} = JSON.parse(readFileSync(own("package.json"), "utf8"));

/** `files` has the source of each name in the package. */
function pack(manifest, files) {
  const stage = mkdtempSync(join(tmpdir(), "trajc-"));
  for (const [name, source] of Object.entries({ ...files, LICENSE: own("LICENSE") })) {
    cpSync(source, join(stage, name), { recursive: true });
    if (name.startsWith("trajc")) chmodSync(join(stage, name), 0o755);
  }
  writeFileSync(join(stage, "package.json"), `${JSON.stringify(manifest, null, 2)}\n`);
  const env = { ...process.env, npm_config_pack_destination: resolve(folder) };
  execSync("npm pack --silent", { cwd: stage, env, stdio: "inherit" });
  rmSync(stage, { recursive: true });
}

mkdirSync(folder, { recursive: true });
const optionalDependencies = {};
for (const command of commands) {
  const [, os, cpu, path] = command.match(/^(\w+)-(\w+)=(.+)$/s) ?? [];
  if (!path) throw new Error(`expected PLATFORM-ARCH=PATH, but found ${command}`);
  const { version, license } = main;
  const [name, description] = [`@trajc/cli-${os}-${cpu}`, `The trajc command for ${os} on ${cpu}`];
  const file = os === "win32" ? "trajc.exe" : "trajc";
  pack(
    {
      name,
      version,
      description,
      license,
      os: [os],
      cpu: [cpu],
      ...(os === "linux" && { libc: ["glibc"] }),
    },
    { [file]: path },
  );
  optionalDependencies[name] = version;
}
pack(
  { ...main, optionalDependencies },
  { bin: own("bin"), dist: own("dist"), "README.md": own("README.md") },
);
