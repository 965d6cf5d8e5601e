// The report's data, and its runs by case.

/**
 * @typedef {object} Report
 * @property {string} name
 * @property {string} verdict
 * @property {State} state
 * @property {string} subtitle
 * @property {string[]} warnings
 * @property {[string, string][]} overview
 * @property {Rule[]} rules
 * @property {(?string)[]} show For each side, the start of the command that shows its runs.
 * @property {boolean} partial Most runs are not listed.
 * @property {boolean} [known] The check had a list of known failures.
 * @property {?Groups} [groups]
 * @property {Change[]} [changes] Only a diff has these.
 * @property {object[]} [overall] How a diff's rates moved.
 *
 * @typedef {object} Groups
 * @property {string} by
 * @property {string[]} names
 * @property {number[]} members For each run as it is listed, its name's index.
 * @property {string[]} shown The names of the table's columns.
 * @property {{label: string, isRule: boolean, cells: [State, string][]}[]} rows
 * @property {?string} others What there is to say of the groups with no column.
 *
 * @typedef {object} Rule In a check it also has its rates.
 * @property {string} id Its name, with a number if an earlier rule has the same.
 * @property {string} name
 * @property {string} text
 * @property {boolean} warn
 * @property {boolean} ofTriggered
 * @property {?string} advice
 *
 * @typedef {{id: string, title: string, state: State, cases: [string, string[], string[]][]}} Change
 *
 * @typedef {object} Case
 * @property {string} name
 * @property {Run[]} runs
 * @property {Change} [change]
 * @property {string[]} [broken] The rules that a diff finds it worse at.
 * @property {string[]} [fixed]
 *
 * @typedef {object} Run
 * @property {string} case
 * @property {number} [trial]
 * @property {"baseline" | "candidate"} [side]
 * @property {string} [group]
 * @property {number} [repeat] From 2, if earlier runs have the same case, trial, side and group.
 * @property {string} place
 * @property {string} [task] The start of what the agent was asked.
 * @property {number} [steps]
 * @property {boolean} [grade]
 * @property {boolean} [crashed]
 * @property {number[]} untriggered
 * @property {Failure[]} failures
 * @property {[number, number]} [whole] The block and the line of its transcript.
 *
 * @typedef {{rule: number, reason: string, place: string, known?: true, witness: ?Brief}} Failure
 * @typedef {{step: ?number, name: string, detail: string}} Brief
 *
 * @typedef {object} Transcript
 * @property {[string, string][]} facts
 * @property {RunEvent[]} events
 * @property {{rule: number, event: ?number, related: [number, string][], excerpts: [number, string][]}[]} witnesses
 *
 * @typedef {object} RunEvent It may also have each of `DETAILS`, as text.
 * @property {"step" | "span" | "user" | "assistant"} kind
 * @property {number} [step]
 * @property {string} [name]
 * @property {"ok" | "error" | "unfinished"} [status]
 * @property {string} [args]
 * @property {string} [text] A message's text, or a result.
 * @property {string} [message]
 * @property {number} [depth]
 * @property {number} [batch]
 */

const data = JSON.parse(find("#data").textContent);
/** @type {Report} */
const report = data.report;
const isDiff = "changes" in report;
/** @type {Map<string, Case>} */
const cases = new Map();
/** Case by case. @type {Run[]} */
let runs = [];

const parsed = new Promise((resolve) => document.addEventListener("DOMContentLoaded", resolve));

/** @param {string} packed Raw deflate, in base64. @returns {Promise<string>} */
function unpack(packed) {
  const bytes = Uint8Array.fromBase64?.(packed) ?? Uint8Array.from(atob(packed), (unit) => unit.charCodeAt(0));
  return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("deflate-raw"))).text();
}

/** @returns {(key: string) => number} Counts how often it has been given each key. */
function counter() {
  const counts = new Map();
  return (key) => counts.set(key, (counts.get(key) ?? 0) + 1).get(key);
}

async function loadRuns() {
  const [rulesNamed, runsNamed] = [counter(), counter()];
  for (const rule of report.rules) {
    const nth = rulesNamed(rule.name);
    rule.id = nth > 1 ? `${rule.name} (${nth})` : rule.name;
  }
  const natural = new Intl.Collator("en", { numeric: true });
  for (const change of report.changes ?? []) {
    change.cases.sort(([a], [b]) => natural.compare(a, b));
    for (const [name, broken, fixed] of change.cases) cases.set(name, { name, runs: [], change, broken, fixed });
  }
  const blocks = [...(await Promise.all(data.listing.blocks.map(unpack))), data.listing.rest];
  const listed = blocks.flatMap((lines) => JSON.parse(`[${lines.trimEnd().replaceAll("\n", ",")}]`));
  for (const [block, numbers] of data.whole.entries()) {
    for (const [line, number] of numbers.entries()) listed[number].whole = [block, line];
  }
  for (const [number, group] of report.groups?.members.entries() ?? []) listed[number].group = report.groups.names[group];
  for (const run of listed) {
    run.failures ??= [];
    run.untriggered ??= [];
    if (!cases.has(run.case)) cases.set(run.case, { name: run.case, runs: [] });
    cases.get(run.case).runs.push(run);
    const nth = runsNamed(JSON.stringify([run.case, run.trial, run.side, run.group]));
    if (nth > 1) run.repeat = nth;
  }
  if (report.groups) {
    const order = new Map(report.groups.names.map((name, at) => [name, at]));
    for (const it of cases.values()) it.runs.sort((a, b) => order.get(a.group) - order.get(b.group));
  }
  runs = [...cases.values()].flatMap((it) => it.runs);
}

/** The blocks that have been split into lines. @type {string[][]} */
const splitBlocks = [];

/** @param {Run} run @returns {Promise<?Transcript>} */
async function transcriptOf(run) {
  if (!run.whole) return null;
  await parsed;
  const [block, line] = run.whole;
  splitBlocks[block] ??= document.getElementsByClassName("whole")[block]?.textContent.split("\n");
  if (!splitBlocks[block]?.[line]) throw new Error("the file is cut short");
  const transcript = JSON.parse(await unpack(splitBlocks[block][line]));
  for (const [index, step] of transcript.events.filter((event) => event.kind === "step").entries()) step.step = index + 1;
  return transcript;
}

/** @param {Run} run @param {number} rule */
const failureOf = (run, rule) => run.failures.find((failure) => failure.rule === rule);

/** @param {Failure} failure @returns {State} */
const failureState = (failure) => (failure.known || report.rules[failure.rule].warn ? "warn" : "bad");

/** By its rules. With no rules, by its grade. @param {Run} run @returns {State} */
function runState(run) {
  if (!report.rules.length) return run.grade === undefined ? "plain" : run.grade ? "ok" : "bad";
  return run.failures.some((failure) => failureState(failure) === "bad") ? "bad" : run.failures.length ? "warn" : "ok";
}

/** What tells a run from the others of its case. @param {Run} run */
function trialName(run) {
  const trial = run.trial === undefined ? null : `trial ${run.trial}`;
  const isNumbered = run.repeat || (!trial && !run.side && !run.group && cases.get(run.case).runs.length > 1);
  return [run.side, run.group, trial, isNumbered && `run ${run.repeat ?? 1}`].filter(Boolean).join(", ");
}

/** @param {Run} run */
const runName = (run) => [run.case, trialName(run)].filter(Boolean).join(", ");
