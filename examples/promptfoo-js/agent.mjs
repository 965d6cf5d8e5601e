// A scripted promptfoo provider. It posts its spans itself, as an OpenTelemetry exporter would.

import { randomBytes } from "node:crypto";

const [OK, ERROR] = [1, 2];

export default class Agent {
  id() {
    return "agent";
  }

  async callApi(_prompt, { vars, traceparent }) {
    const [, traceId, parentSpanId] = traceparent.split("-");
    const start = BigInt(Date.now()) * 1_000_000n;
    const call = (tool, at, status) => ({
      traceId,
      parentSpanId,
      spanId: randomBytes(8).toString("hex"),
      name: tool,
      startTimeUnixNano: `${start + at * 1_000_000n}`,
      endTimeUnixNano: `${start + (at + 1n) * 1_000_000n}`,
      attributes: [
        { key: "tool.name", value: { stringValue: tool } },
        { key: "tool.arguments", value: { stringValue: JSON.stringify({ id: vars.order }) } },
      ],
      status,
    });
    const found = vars.order === "B-7" ? { code: ERROR, message: "no such order" } : { code: OK };
    const spans = [call("lookup", 0n, found), call("refund", 2n, { code: OK })];
    await fetch("http://127.0.0.1:4318/v1/traces", {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify({ resourceSpans: [{ scopeSpans: [{ spans }] }] }),
    });
    return { output: "Refunded.", cost: 0.002 };
  }
}
