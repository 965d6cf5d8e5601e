// The built page in Chromium, opened from disk.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { after, afterEach, beforeEach, test } from "node:test";
import { gzipSync } from "node:zlib";
import { chromium, type Page } from "playwright-core";

const address = new URL("../dist/index.html", import.meta.url).href;
const executablePath = execFileSync("which", [process.env.CHROMIUM ?? "chromium"], {
  encoding: "utf8",
}).trim();
const browser = await chromium.launch({ executablePath });
let page: Page;
let problems: string[];

beforeEach(async () => {
  page = await browser.newPage({ viewport: { width: 1400, height: 900 } });
  problems = [];
  page.on("pageerror", (error) => problems.push(`${error}`));
  page.on("console", (message) => message.type() === "error" && problems.push(message.text()));
  page.on("request", (it) => /^(file|blob|data):/.test(it.url()) || problems.push(it.url()));
  await page.goto(address);
  await shows("#verdict", /FAIL/);
});
afterEach(async () => {
  await page.close();
  assert.deepEqual(problems, []);
});
after(() => browser.close());

const shows = (selector: string, hasText: RegExp) =>
  page.locator(selector).filter({ hasText }).first().waitFor();
const report = () => page.frameLocator("#viewer iframe:not(.loading)");
const rules = () => page.locator(".cm-content").innerText();
const open = (name: string, content: string | Buffer) =>
  page.setInputFiles("#files", { name, mimeType: "text/plain", buffer: Buffer.from(content) });

async function write(text: string): Promise<void> {
  await page.click(".cm-content");
  await page.keyboard.press("ControlOrMeta+a");
  await page.keyboard.insertText(text);
}

test("an example shows its rates, and a witness", async () => {
  await report().getByText("16/20").first().waitFor();
  await report().getByText("4 failing").click();
  await report().getByText("refund_07").first().click();
  await report().getByText("too late").first().waitFor();
});

test("every example is checked, and has no problem", async () => {
  for (const id of ["support", "coding", "confirm"]) {
    await page.selectOption("#examples", id);
    await shows("#verdict", /PASS|FAIL/);
    await shows("#problem-count", /No problem/);
  }
});

test("an error takes back the verdict, and its fix mends it", async () => {
  await write('never "🦀"; nevr delete_customer');
  await shows("#verdict", /—/);
  await page.click("#problems .fix");
  await shows("#verdict", /PASS/);
  assert.equal(await rules(), 'never "🦀"; never delete_customer');
});

test("findings, failing tests and blind rules are marked", async () => {
  await write("x: called refund\nnever refund\ntest x passes lookup");
  await shows("#problems", /contradiction.*does not hold/s);
  await write("never refnud");
  await shows("#verdict", /PASS, 1 warning/);
  await shows("#problems", /refnud/);
});

test("a dropped trace is checked, and its text stays text", async () => {
  await write("never drop");
  const trace = [
    ...gzipSync(
      JSON.stringify({ trajectory: [{ tool: "drop", args: "</script><img src=//a.invalid>" }] }),
    ),
  ];
  const dataTransfer = await page.evaluateHandle((bytes) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([new Uint8Array(bytes)], "<b>mine.json.gz"));
    return transfer;
  }, trace);
  await page.dispatchEvent("#editor", "drop", { dataTransfer });
  await shows("#trace-name", /<b>mine/);
  await report().getByText("0/1").first().waitFor();
  await open("notes.json", "{oops");
  await shows("#report-status .banner", /Nothing was checked.*notes\.json/s);
});

test("a rule's automaton is drawn", async () => {
  await write("lookup < refund");
  await page.click("#tabs [data-pane=explain]");
  await shows("#explanations", /Every refund has an earlier lookup/);
  await page.locator(".automaton .state").nth(2).waitFor();
  assert.match((await page.getAttribute(".automaton", "aria-label")) ?? "", /to failure on refund/);
});

test("a link carries the rules, and no trace of the user's", async () => {
  await open("secret.json", '["secret"]');
  await write('never "é🦀"');
  await shows("#verdict", /PASS/);
  const link = page.url();
  await page.goto("about:blank");
  await page.goto(link);
  await shows("#no-trace", /Drop a trace/);
  await shows(".cm-content", /^never "é🦀"$/);
  await page.goto(link.slice(0, -4));
  await shows("#notice", /damaged/);
});
