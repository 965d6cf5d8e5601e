import { Agent, run, setTracingDisabled, tool } from "@openai/agents";
import { assistantMessage, functionCall, ScriptedModel } from "@openai/agents/testing";
import { Spec } from "trajc";
import { AgentGuard } from "trajc/openai-agents";
import { beforeEach, expect, test } from "vitest";
import { z } from "zod";
import { quiet } from "./support.js";

setTracingDisabled(true);
const RULES = "ok lookup < refund per id";
let ran: string[] = [];
let ids = 0;
beforeEach(() => {
  ran = [];
});

const shopTool = (name: string, needsApproval = false) =>
  tool({
    name,
    description: name,
    parameters: z.object({ id: z.string() }),
    needsApproval,
    async execute({ id }) {
      ran.push(`${name} ${id}`);
      if (id === "lost") throw new Error("no such order");
      return id;
    },
  });
const tools = () => [shopTool("lookup"), shopTool("refund")];

/** Each turn is some calls, such as `lookup A`, or with none an answer. */
function scripted(...turns: string[][]) {
  const item = (call: string) => {
    const [name = "", id] = call.split(" ");
    return functionCall(name, name === "helper" ? { input: "Go." } : id ? { id } : {}, {
      callId: `c${ids++}`,
    });
  };
  return new ScriptedModel(
    [...turns, []].map((calls) =>
      calls.length > 0 ? calls.map(item) : [assistantMessage("Done.")],
    ),
  );
}

test.each([false, true])(
  "a denied call does not run, and a failed one is no success (stream: %s)",
  async (stream) => {
    const model = scripted(["refund A"], ["lookup A", "lookup lost"], ["refund A", "refund lost"]);
    const agent = new Agent({ name: "clerk", model, tools: tools() });
    const chat = new AgentGuard(`${RULES}; refund -> notify`, agent).conversation();
    const result = await chat.run(async () => {
      if (!stream) return run(agent, "Refund it.");
      const streamed = await run(agent, "Refund it.", { stream });
      for await (const _event of streamed);
      return streamed;
    });
    expect(ran).toEqual(["lookup A", "lookup lost", "refund A"]);
    expect(JSON.stringify(model.calls[1]?.request.input)).toMatch(
      /trajc denied.*call lookup with id/,
    );
    expect(chat.owed().map(({ remedy }) => remedy)).toEqual(["call notify"]);
    expect(new Spec("count(refund) == 1", quiet).checkAll([result])).toMatchObject({
      passed: true,
      denied: 2,
    });
  },
);

test("a guarded agent refuses to run outside a conversation", async () => {
  const agent = new Agent({ name: "clerk", model: scripted(["refund A"]), tools: tools() });
  new AgentGuard(RULES, agent);
  await expect(run(agent, "Refund it.")).rejects.toThrow(/is guarded/);
  expect(ran).toEqual([]);
});

test("hand-offs and sub-agents are guarded too", async () => {
  const helper = new Agent({
    name: "helper",
    model: scripted(["refund A"], ["lookup A"]),
    tools: tools(),
  });
  const payer = new Agent({
    name: "payer",
    model: scripted(["refund B"], ["refund A"]),
    tools: tools(),
  });
  const model = scripted(["helper"], ["transfer_to_payer"]);
  const agent = new Agent({ name: "desk", model, tools: [helper.asTool({})], handoffs: [payer] });
  const chat = new AgentGuard(RULES, [agent, helper]).conversation();
  await chat.run(() => run(agent, "Refund it."));
  expect(ran).toEqual(["lookup A", "refund A"]);
  const seen = 'called lookup(@depth == 1); called refund(@agent == "payer"); count(user) == 1';
  expect(new Spec(seen).check(chat.guard.trajectory).failures).toEqual([]);
});

test("a call that waits for a person counts once, and conversations are apart", async () => {
  const model = scripted(["refund A"], ["refund B"], [], ["refund C"]);
  const agent = new Agent({ name: "clerk", model, tools: [shopTool("refund", true)] });
  const guard = new AgentGuard("count(refund) <= 1", agent);
  for (const key of ["one", "two"]) {
    await guard.conversation({ key }).run(async () => {
      let result = await run(agent, "Refund it.");
      while (result.interruptions.length > 0) {
        for (const item of result.interruptions) result.state.approve(item);
        result = await run(agent, result.state);
      }
    });
  }
  expect(ran).toEqual(["refund A", "refund C"]);
});
