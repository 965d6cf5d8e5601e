import { generateText, simulateReadableStream, stepCountIs, streamText, tool } from "ai";
import { MockLanguageModelV4 } from "ai/test";
import { Spec, type Warning } from "trajc";
import { ToolGuard } from "trajc/vercel-ai";
import "trajc/vitest";
import { beforeEach, expect, test } from "vitest";
import { z } from "zod";
import { quiet } from "./support.js";

const RULES = "ok lookup < refund per id";
let ran: string[] = [];
let ids = 0;
beforeEach(() => {
  ran = [];
});

const shopTool = (name: string) =>
  tool({
    inputSchema: z.object({ id: z.string() }),
    async execute({ id }) {
      ran.push(`${name} ${id}`);
      if (id === "lost") throw new Error("no such order");
      return { id };
    },
  });
const tools = { lookup: shopTool("lookup"), refund: shopTool("refund") };

/** Each turn is some calls, such as `lookup A`. After the last, it answers. */
function scripted(...turns: string[][]) {
  const usage = { inputTokens: { total: 1 }, outputTokens: { total: 1 } };
  const next = () => {
    const content = (turns.shift() ?? []).map((call) => {
      const [toolName, id] = call.split(" ");
      return {
        type: "tool-call",
        toolCallId: `c${ids++}`,
        toolName,
        input: JSON.stringify({ id }),
      };
    });
    return {
      content,
      usage,
      warnings: [],
      finishReason: { unified: content.length > 0 ? "tool-calls" : "stop" },
    };
  };
  const doStream = async () => {
    const { content, ...end } = next();
    return { stream: simulateReadableStream({ chunks: [...content, { type: "finish", ...end }] }) };
  };
  return new MockLanguageModelV4({ doGenerate: async () => next(), doStream } as never);
}
const common = { prompt: "Refund it.", stopWhen: stepCountIs(9) };

test("a denied call does not run, and the model reads why", async () => {
  const chat = new ToolGuard(`${RULES}; refund -> notify`).conversation();
  const model = scripted(["refund A"], ["lookup A", "lookup lost"], ["refund A", "refund lost"]);
  const result = await generateText({ ...common, model, tools: chat.tools(tools) });
  expect(ran).toEqual(["lookup A", "lookup lost", "refund A"]);
  expect(JSON.stringify(model.doGenerateCalls[1]?.prompt)).toMatch(
    /trajc denied.*call lookup with id/,
  );
  expect(chat.owed().map(({ remedy }) => remedy)).toEqual(["call notify"]);
  expect(result).toSatisfySpec(RULES);
  expect(new Spec(RULES, quiet).checkAll([result]).denied).toBe(2);
});

test("a call cannot rest on one that is made beside it, in a stream too", async () => {
  const model = scripted(["lookup A", "refund A"], ["refund A"]);
  await streamText({
    ...common,
    model,
    tools: new ToolGuard(RULES).conversation().tools(tools),
  }).consumeStream();
  expect(ran).toEqual(["lookup A", "refund A"]);
  expect(JSON.stringify(model.doStreamCalls[1]?.prompt)).toContain("trajc denied");
});

test("an unguarded result is checked as it is", async () => {
  const result = await generateText({
    ...common,
    model: scripted(["lookup lost"], ["refund lost"]),
    tools,
  });
  expect(new Spec(RULES).check(result).failures).toMatchObject([{ step: 2 }]);
});

test("each conversation has its own past, and a new process reads it from the messages", async () => {
  const rules = `${RULES}; user(@text ~ /yes/) < refund; count(lookup) <= 2`;
  const guard = new ToolGuard(rules);
  const turn = (from: ToolGuard, key: string, messages: never[], ...turns: string[][]) =>
    generateText({
      stopWhen: common.stopWhen,
      messages,
      model: scripted(...turns),
      tools: from.conversation({ key }).tools(tools),
    });
  const opening = [{ role: "user", content: "Refund A." }] as never[];
  const first = await turn(guard, "one", opening, ["lookup A"], ["refund A"]);
  const said = first.steps.flatMap((step) => step.response.messages);
  const later = [...opening, ...said, { role: "user", content: "yes" }] as never[];
  await turn(guard, "two", [{ role: "user", content: "yes" }] as never[], ["refund A"]);
  expect(ran).toEqual(["lookup A"]);
  for (const from of [guard, new ToolGuard(rules)]) {
    ran = [];
    await turn(from, "one", later, ["refund A"], ["lookup B"], ["lookup C"]);
    expect(ran).toEqual(["refund A", "lookup B"]);
  }
});

test("it says what it cannot enforce", () => {
  const heard: Warning[] = [];
  const guard = new ToolGuard('if meta.tier == "free" then never refund', {
    onWarning: (it) => heard.push(it),
  });
  guard
    .conversation()
    .tools({ confirm: tool({ inputSchema: z.object({}), outputSchema: z.string() }) });
  expect(heard.map(({ kind }) => kind)).toEqual(["unenforced", "unenforced"]);
  expect(guard.conversation({ meta: { tier: "free" } }).guard.ask("refund").allowed).toBe(false);
});
