// Importing this adds `toSatisfySpec` to Jest's `expect`.

import { expect } from "@jest/globals";
import { type SpecMatchers, toSatisfySpec } from "./matcher.js";

export * from "./index.js";

// For the types of `@jest/globals`.
declare module "expect" {
  interface Matchers<R> extends SpecMatchers<R> {}
}

// For those of `@types/jest`.
declare global {
  namespace jest {
    interface Matchers<R> extends SpecMatchers<R> {}
  }
}

expect.extend({ toSatisfySpec });
