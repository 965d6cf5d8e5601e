export { type MatcherOptions, type SpecMatchers, toSatisfySpec } from "./matcher.js";
export { type RepeatOptions, type Runs, repeat } from "./repeat.js";
