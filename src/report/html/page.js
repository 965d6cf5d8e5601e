"use strict";
const data = JSON.parse(document.getElementById("data").textContent);
const CASES_IN_A_PAGE = 50;
const FAILURES_IN_A_PAGE = 10;
const find = (selector) => document.querySelector(selector);
const count = (number) => number.toLocaleString("en");

// Strings always become text nodes, so nothing from a trace is ever read as markup.
function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.flat().filter((child) => child !== null && child !== ""));
  return element;
}

// Shows one page of `items`, with buttons in `controls` to reach the others.
function paginate(items, size, controls, show, start = 0) {
  const end = Math.min(start + size, items.length);
  const go = (label, to) =>
    make("button", { disabled: to < 0 || to >= items.length, onclick: () => paginate(items, size, controls, show, to) }, label);
  const position = items.length ? `${count(start + 1)}–${count(end)} of ${count(items.length)}` : "None";
  const buttons = items.length > size ? [go("Previous", start - size), go("Next", end)] : [];
  controls.replaceChildren(...buttons, make("span", { className: "dim" }, position));
  show(items.slice(start, end));
}

function bar(rule) {
  const part = (className, from, to) => {
    const element = make("div", { className });
    element.style.left = `${from * 100}%`;
    if (to !== undefined) element.style.width = `${(to - from) * 100}%`;
    return element;
  };
  const parts = [part("rate", 0, rule.rate), part("interval", ...rule.interval), part("threshold", rule.threshold)];
  return make("div", { className: `bar ${rule.state}`, title: "The rate, its interval and the threshold" }, parts);
}

function ruleRow(rule) {
  const name = make("code", { title: rule.text }, rule.name);
  const open = () => {
    showFailures(rule);
    find("#detail h2").scrollIntoView({ block: "center" });
  };
  const title = rule.failed ? make("button", { className: "link", onclick: open }, name) : name;
  return make("tr", {},
    make("td", { className: rule.state }, { ok: "✓", warn: "!", bad: "✗" }[rule.state]),
    make("td", {}, title, rule.file && make("span", { className: "dim" }, ` ${rule.place}`),
      rule.remarks.map((remark) => make("div", { className: "remark" }, remark))),
    [bar(rule), `${count(rule.passed)}/${count(rule.passed + rule.failed)}`, rule.figures, rule.needs]
      .map((content) => make("td", {}, content)));
}

function timeline({ rows, atEnd }) {
  const line = (className, ...cells) => make("tr", { className }, cells.map((cell) => make("td", {}, cell)));
  const lines = rows.flatMap(([mark, skipped, step, name, detail, error, note]) => [
    skipped ? line("gap", "⋮", skipped === 1 ? "1 step" : `${count(skipped)} steps`, "") : null,
    line(mark, `${mark === "witness" ? "✗ " : ""}${step ?? ""}`, name, [
      detail,
      error === null ? null : make("div", { className: "bad" }, error ? `failed: ${error}` : "failed"),
      note && make("div", { className: "note" }, `← ${note}`),
    ]),
  ]);
  return make("table", { className: "timeline" }, lines, atEnd ? line("witness", "✗", "end of the run", "") : null);
}

function failureCard(failure) {
  const trial = failure.trial === null ? "" : `, trial ${failure.trial}`;
  return make("article", {},
    make("p", {}, make("strong", {}, failure.case + trial), " ", make("code", { className: "dim" }, failure.place)),
    make("p", {}, failure.reason),
    timeline(failure));
}

// A rule's failures, or only the `failed` that it has in one case.
function showFailures(rule, name, failed = rule.failed) {
  const failures = rule.failures.filter((failure) => name === undefined || failure.case === name);
  const [list, controls] = [make("div", {}), make("p", { className: "controls" })];
  const missing = `This page has timelines for the first ${count(rule.failures.length)} failures of this rule. ` +
    "For any other, use trajc show --case, or trajc check --format jsonl.";
  find("#grid [aria-pressed]")?.removeAttribute("aria-pressed");
  find("#detail").replaceChildren(make("div", {},
    make("h2", {}, "Failures of ", make("code", {}, rule.name), name === undefined ? "" : ` in ${name}`),
    make("p", {}, make("code", { className: "dim" }, `${rule.place}: ${rule.text}`)),
    rule.advice && make("p", { className: "warn" }, rule.advice),
    failures.length < failed ? make("p", { className: "warn" }, missing) : null,
    list, controls));
  paginate(failures, FAILURES_IN_A_PAGE, controls, (page) => list.replaceChildren(...page.map(failureCard)));
}

function cell(passed, runs, onclick) {
  const className = passed === runs ? "ok" : passed ? "warn" : "bad";
  const text = runs > 1 ? `${passed}/${runs}` : passed ? "✓" : "✗";
  return make("td", {}, runs ? make(passed < runs && onclick ? "button" : "span", { className, onclick }, text) : null);
}

const isGraded = data.cases.some(([, , graded]) => graded);

const caseNumbers = new Map(data.cases.map((row, number) => [row, number]));

function caseRow(row) {
  const [name, runs, graded, gradedPass, ...pairs] = row;
  const failures = new Map(pairs.flatMap((rule, at) => (at % 2 ? [] : [[rule, pairs[at + 1]]])));
  const ruleCell = (rule, index) => {
    const failed = failures.get(index) ?? 0;
    const open = ({ target }) => {
      showFailures(rule, name, failed);
      target.ariaPressed = "true";
      find("#detail h2").scrollIntoView({ block: "nearest" });
    };
    const counted = rule.triggered?.[caseNumbers.get(row)] ?? runs;
    return cell(counted - failed, counted, failed ? open : null);
  };
  return make("tr", {}, make("th", { scope: "row" }, name), isGraded ? cell(gradedPass, graded) : null, data.rules.map(ruleCell));
}

function showCases() {
  const [wanted, onlyFailing] = [find("#search").value.toLowerCase(), find("#failing").checked];
  const cases = data.cases.filter((row) => (row.length > 4 || !onlyFailing) && row[0].toLowerCase().includes(wanted));
  paginate(cases, CASES_IN_A_PAGE, find("#case-pages"), (page) => find("#grid tbody").replaceChildren(...page.map(caseRow)));
}

find("#spec").textContent = data.spec;
Object.assign(find("#verdict"), { textContent: data.verdict, className: data.state });
find("#runs").textContent = data.runs;
find("#rules tbody").append(...data.rules.map(ruleRow));
find("#overview").append(...data.overview.flatMap(([name, text]) => [make("dt", {}, name), make("dd", {}, text)]));
const columns = [...(isGraded ? ["grade"] : []), ...data.rules.map((rule) => rule.name)];
find("#grid thead").append(make("tr", {}, make("th", {}, "Case"),
  columns.map((name) => make("th", { scope: "col", title: name }, make("span", {}, name)))));
find("#search").oninput = find("#failing").onchange = showCases;
showCases();
const worst = data.rules.find((rule) => rule.state === "bad") ?? data.rules.find((rule) => rule.failed);
if (worst) showFailures(worst);
