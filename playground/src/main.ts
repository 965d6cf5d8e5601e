// Joins the editor, the trace and the address to the results.

import { type Example, examples } from "build:assets";
import { fill, find, html, plural, prose, visible } from "./dom.ts";
import { createEditor, setText } from "./editor.ts";
import { Explanations } from "./explain.ts";
import { acceptDrops, openFiles } from "./files.ts";
import { Job } from "./jobs.ts";
import { fromFragment, toFragment } from "./link.ts";
import { showProblems } from "./problems.ts";
import { Report } from "./report.ts";
import { type Status, showStatus } from "./status.ts";
import type { Problem, Source } from "./worker/problems.ts";

/** The pause in typing after which the rules are read. */
const PAUSE_MS = 200;
const UNNAMED = "rules.traj";

const jobs = {
  compile: new Job("compile"),
  lint: new Job("lint"),
  explain: new Job("explain"),
  format: new Job("format"),
};
const report = new Report();
const explanations = new Explanations(find("explanations"));
const picker = find<HTMLSelectElement>("examples");
const chooser = find<HTMLInputElement>("files");
const editor = createEditor(find("editor"), {
  onEdit: refreshSoon,
  onMove: followCursor,
  onFormat: format,
});

let specName = UNNAMED;
let pause: ReturnType<typeof setTimeout> | undefined;
/** A damaged link stays in the address until the user has moved on, so that it can be mended. */
let keepsAddress = false;

const source = (): Source => ({ name: specName, text: editor.state.doc.toString() });

function notify(message: string): void {
  find("notice").hidden = !message;
  fill(find("notice-text"), ...prose(message));
}

/** A narrow page shows one pane. A wide one always has the rules, and one result beside them. */
function showPane(pane: string): void {
  const { dataset } = document.body;
  dataset.pane = pane;
  if (pane !== "rules") dataset.result = pane;
  const current = find("rules-tab").offsetParent ? pane : dataset.result;
  for (const tab of find("tabs").querySelectorAll("button"))
    tab.ariaCurrent = `${tab.dataset.pane === current}`;
}

function refreshSoon(): void {
  keepsAddress = false;
  jobs.compile.cancel();
  jobs.lint.cancel();
  jobs.explain.cancel();
  report.suspend();
  showStatus(find("explain-status"), { tone: "busy", message: "Reading the rules…" });
  clearTimeout(pause);
  pause = setTimeout(refresh, PAUSE_MS);
}

function suspend(status: Status): void {
  report.suspend(status);
  showStatus(find("explain-status"), status);
}

async function refresh(): Promise<void> {
  const spec = source();
  if (!keepsAddress) saveAddress();
  const compiled = await jobs.compile.run(spec);
  if ("error" in compiled) {
    showProblems(editor, [], "The rules could not be read");
    return suspend({ tone: "failed", message: compiled.error });
  }
  const { problems, rules } = compiled.value;
  showProblems(editor, problems, "Looking for contradictions…");
  if (rules === 0)
    return suspend({
      tone: "outdated",
      message: "The rules have an error, so this is not up to date.",
    });

  let found = problems;
  let allClear = "Looking for contradictions…";
  const add = (more: Problem[]): void => {
    found = [...found, ...more].sort((a, b) => a.from - b.from);
    showProblems(editor, found, allClear);
  };
  report.check(spec).then((more) => more.length > 0 && add(more));
  explain(spec);
  const linted = await jobs.lint.run(spec);
  if ("error" in linted) allClear = `Lint did not finish: ${linted.error}`;
  else {
    const { unsettled } = linted.value;
    allClear = `No problem found in ${plural(rules, "rule")}`;
    if (unsettled > 0) allClear += `; lint could not settle ${unsettled}`;
  }
  add("value" in linted ? linted.value.problems : []);
}

async function explain(spec: Source): Promise<void> {
  const outcome = await jobs.explain.run(spec);
  showStatus(
    find("explain-status"),
    "error" in outcome ? { tone: "failed", message: outcome.error } : undefined,
  );
  explanations.show("error" in outcome ? [] : outcome.value);
  followCursor();
}

function followCursor(): void {
  const { doc, selection } = editor.state;
  if (editor.hasFocus) explanations.follow(doc.lineAt(selection.main.head).number);
}

async function saveAddress(): Promise<void> {
  history.replaceState(
    null,
    "",
    await toFragment({ spec: source().text, example: picker.value || undefined }),
  );
}

function openSpec(name: string, text: string): void {
  specName = name;
  fill(find("spec-name"), visible(name));
  setText(editor, text);
  refreshSoon();
}

function openTraces(files: File[], example = ""): void {
  report.traces = files;
  picker.value = example;
  refreshSoon();
}

function openExample({ id, specName, spec, traceName, trace }: Example, text = spec): void {
  openTraces([new File([trace], traceName)], id);
  openSpec(specName, text);
  editor.dispatch({ selection: { anchor: 0 }, scrollIntoView: true });
}

async function openAddress(): Promise<void> {
  notify("");
  if (!location.hash) return openExample(examples[0]);
  try {
    const { spec, example } = await fromFragment(location.hash);
    const known = examples.find(({ id }) => id === example);
    if (known) return openExample(known, spec);
    if (picker.value || report.traces.length === 0) openTraces([]);
    openSpec(UNNAMED, spec);
  } catch (error) {
    notify((error as Error).message);
    if (editor.state.doc.length === 0) openExample(examples[0]);
    keepsAddress = true;
  }
}

async function open(files: File[]): Promise<void> {
  try {
    const { spec, traces } = await openFiles(files);
    notify("");
    if (spec) openSpec(spec.name, spec.text);
    if (traces.length > 0) openTraces(traces);
    showPane(traces.length > 0 ? "report" : "rules");
  } catch (error) {
    notify((error as Error).message);
  }
}

async function format(): Promise<void> {
  const spec = source();
  const outcome = await jobs.format.run(spec);
  if (spec.text !== source().text) return;
  if ("error" in outcome) return notify(`The rules were not formatted. ${outcome.error}`);
  if (outcome.value === null)
    return notify("The rules cannot be formatted until their syntax is right.");
  notify("");
  setText(editor, outcome.value);
}

async function share(): Promise<void> {
  await saveAddress();
  try {
    await navigator.clipboard.writeText(location.href);
    find("share").textContent = "Copied";
    setTimeout(() => fill(find("share"), "Copy link"), 1500);
  } catch {
    notify("This browser did not allow copying. The link is in its address bar.");
  }
}

picker.append(
  html("option", { value: "", hidden: "" }, "Pick an example…"),
  ...examples.map(({ id, title }) => html("option", { value: id }, `Example: ${title}`)),
);
picker.addEventListener("change", () => {
  notify("");
  openExample(examples.find(({ id }) => id === picker.value) ?? examples[0]);
});
chooser.addEventListener("change", () => {
  if (chooser.files?.length) open([...chooser.files]);
  // Otherwise choosing the same file again would be no change.
  chooser.value = "";
});
const choose = (): void => chooser.click();
for (const [id, action] of Object.entries({
  format,
  share,
  choose,
  "choose-first": choose,
  dismiss: () => notify(""),
})) {
  find(id).addEventListener("click", action);
}
for (const tab of find("tabs").querySelectorAll("button")) {
  tab.addEventListener("click", () => showPane(tab.dataset.pane ?? "rules"));
}
acceptDrops(find("cover"), open);
addEventListener("resize", () => showPane(document.body.dataset.pane ?? "rules"));
addEventListener("hashchange", openAddress);
showPane("rules");
openAddress();
