import { repeat } from "trajc/vitest";
import { expect, test } from "vitest";
import { run } from "./support.js";

test("a failure prints the report, with its witness", () => {
  expect(run("lookup", "refund")).toSatisfySpec("lookup < refund");
  expect(run("refund")).not.toSatisfySpec("lookup < refund");
  expect(() => expect(run("refund", "lookup")).toSatisfySpec("lookup < refund")).toThrow(
    /Step 1 \(refund\) has no earlier lookup.*too late/s,
  );
});

test("what cannot be checked fails under `not` too", () => {
  for (const bad of [undefined, [], "no trace", Promise.resolve(run("a"))]) {
    expect(() => expect(bad).toSatisfySpec("never a")).toThrow();
    expect(() => expect(bad).not.toSatisfySpec("never a")).toThrow();
  }
  expect(() => expect(run("a")).not.toSatisfySpec("nevr a")).toThrow(/does not compile/);
  expect(() => expect(run("refund")).toSatisfySpec("never refnud", { strict: true })).toThrow(
    /refund/,
  );
});

test("repeated runs need a share, and a crash counts against it", async () => {
  const runs = await repeat(
    async (trial) => {
      if (trial === 9) throw new Error("out of tokens");
      return trial === 0 ? run("refund") : run("lookup", "refund");
    },
    { runs: 10, concurrency: 3 },
  );
  expect(runs).toSatisfySpec("lookup < refund", { threshold: 0.8 });
  expect(() => expect(runs).toSatisfySpec("lookup < refund in 90% of runs")).toThrow(
    /8\/10.*out of tokens/s,
  );
  expect(runs.toJsonl().trim().split("\n")).toHaveLength(10);
  await expect(repeat(() => "no trace", { runs: 2 })).rejects.toThrow(/trial 0/);
});
