// Importing this adds `toSatisfySpec` to Vitest's `expect`.

import { expect } from "vitest";
import { type SpecMatchers, toSatisfySpec } from "./matcher.js";

export * from "./index.js";

declare module "vitest" {
  // Its type parameters differ between Vitest's versions, and all have defaults.
  interface Matchers extends SpecMatchers {}
}

expect.extend({ toSatisfySpec });
