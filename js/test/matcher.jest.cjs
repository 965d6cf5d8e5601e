const { repeat } = require("trajc/jest");

const run = (...tools) => ({ trajectory: tools.map((tool) => ({ tool })) });

test("the matcher works in Jest's own realm", async () => {
  expect(await repeat(() => run("lookup", "refund"), { runs: 3 })).toSatisfySpec("lookup < refund");
  expect(Buffer.from('["refund"]')).not.toSatisfySpec("lookup < refund");
  expect(() => expect(run("refund")).toSatisfySpec("lookup < refund")).toThrow(/no earlier lookup/);
});
