#!/usr/bin/env node
// Runs the native command, which npm installs from the package for this platform.

import { spawn } from "node:child_process";
import { createRequire } from "node:module";
import { constants } from "node:os";

const { platform, arch } = process;
const name = `@trajc/cli-${platform}-${arch}`;

function unable(message) {
  console.error(`error: ${message}`);
  process.exit(3);
}

function locate() {
  try {
    return createRequire(import.meta.url).resolve(
      `${name}/trajc${platform === "win32" ? ".exe" : ""}`,
    );
  } catch {
    unable(
      `${name} is not installed; install trajc with its optional dependencies, or build it with Cargo`,
    );
  }
}

const child = spawn(locate(), process.argv.slice(2), { stdio: "inherit" });
child.on("error", (error) => unable(`cannot start the command in ${name}: ${error.message}`));
child.on("exit", (status, signal) => process.exit(status ?? 128 + constants.signals[signal]));
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => child.kill(signal));
