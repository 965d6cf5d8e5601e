// The first view: the verdict's figures, its warnings, and a row for each rule.

/** @param {string} selector @param {number} from A share of the width. @param {number} [to] */
function barPart(selector, from, to) {
  const part = make(selector);
  part.style.left = `${from * 100}%`;
  if (to !== undefined) part.style.width = `${(to - from) * 100}%`;
  return part;
}

/** @param {{state: State, rate: number, interval: number[], threshold: number}} rates */
function rateBar({ state, rate, interval, threshold }) {
  return make(
    `div.bar.${state}`,
    { ariaHidden: "true", title: "The rate, its 95% interval, and the threshold" },
    barPart("i.rate", 0, rate),
    barPart("i.interval", ...interval),
    barPart("i.threshold", threshold),
  );
}

/** @param {string} label @param {number} count @param {State} state @param {Address} to @param {string} note */
function tile(label, count, state, to, note) {
  return link(
    "a.tile",
    () => to,
    {},
    make("span.label", {}, label),
    make(`strong.${count ? state : "plain"}`, {}, digits(count)),
    make("span.dim", {}, note),
  );
}

function checkTiles() {
  const count = (test) => runs.filter(test).length;
  const broken = count((run) => run.failures.length);
  const worst = runs.some((run) => runState(run) === "bad") ? "bad" : "warn";
  const graded = count((run) => run.grade !== undefined);
  return [
    tile("Runs", runs.length, "plain", { view: "cases" }, `of ${plural(cases.size, "case")}`),
    tile("Break a rule", broken, worst, { view: "runs", broken: "any" }, `of ${plural(runs.length, "run")}`),
    report.known &&
      tile(
        "Have a new failure",
        count((run) => run.failures.some((it) => !it.known)),
        worst,
        { view: "runs", broken: "new" },
        `of ${digits(broken)} that break a rule`,
      ),
    graded > 0 && [
      tile(
        "Graded fail",
        count((run) => run.grade === false),
        "bad",
        { view: "runs", grade: "fail" },
        `of ${digits(graded)} graded`,
      ),
      tile(
        "Graded pass, yet break a rule",
        count((run) => run.grade && run.failures.length),
        "warn",
        { view: "runs", grade: "pass", broken: "any" },
        `of ${digits(count((run) => run.grade))} graded pass`,
      ),
    ],
  ];
}

function diffTiles() {
  return report.changes
    .filter((it) => it.cases.length || it.id === "regression")
    .map((it) =>
      tile(it.title, it.cases.length, it.state, { view: "cases", change: it.id }, `of ${plural(cases.size, "case")}`),
    );
}

/** @param {string} id @param {string} title @param {Content[]} headings @param {HTMLElement[]} rows */
function overviewTable(id, title, headings, rows) {
  const head = make(
    "thead",
    {},
    make(
      "tr",
      {},
      headings.map((text) => make("th", { scope: "col" }, text)),
    ),
  );
  return (
    rows.length > 0 && [
      make("h2", {}, title),
      make(
        "div.card",
        {},
        make(`table.rates.${id === "groups" ? "wide" : "stacks"}`, { id }, head, make("tbody", {}, rows)),
      ),
    ]
  );
}

/** @param {Rule} rule */
function ruleRow(rule) {
  const failing = () => ({ view: "runs", rule: rule.id });
  const name = make("code", {}, rule.id);
  return make(
    "tr",
    {},
    make(
      "th",
      { scope: "row" },
      stateIcon(rule.state),
      make(
        "div",
        {},
        rule.failed ? link("a", failing, {}, name) : name,
        rule.warn && badge("plain", "warn"),
        rule.elsewhere && make("span.dim", {}, ` ${rule.place}`),
        rule.text !== rule.name && [" ", make("code.rule-text", {}, rule.text)],
        rule.remarks.map(([weight, text]) => make(`div.remark.${weight}`, {}, text)),
      ),
    ),
    make("td.chart", {}, rateBar(rule)),
    make("td.figure", {}, rule.figures),
    make("td", {}, make("span.narrow", {}, "needs "), rule.needs),
    make("td", {}, `${digits(rule.passed)}/${digits(rule.passed + rule.failed)}`),
    make("td", {}, rule.failed > 0 && link("a", failing, {}, `${digits(rule.failed)} failing`)),
  );
}

/** @param {Groups} groups */
function groupsTable({ by, shown, rows, others }) {
  const rules = rows.filter((row) => row.isRule);
  const opens = (to, text) => (report.partial ? text : link("a", () => to, {}, text));
  const row = (it) => {
    const number = rules.indexOf(it);
    const rule = report.rules[number];
    const failing = new Set(rule && runs.filter((run) => failureOf(run, number)).map((run) => run.group));
    const cell = ([state, text], at) =>
      make(
        "td.figure",
        {},
        rule && [stateIcon(state), " "],
        failing.has(shown[at]) ? opens({ view: "runs", rule: rule.id, group: shown[at] }, text) : text,
      );
    return make(
      "tr",
      {},
      make("th", { scope: "row" }, rule ? make("code", {}, rule.id) : it.label),
      it.cells.map(cell),
    );
  };
  const headings = shown.map((group) => opens({ view: "cases", group }, group));
  return [overviewTable("groups", `By ${by}`, ["", ...headings], rows.map(row)), others && make("p.dim", {}, others)];
}

/** How one rate of a diff moved. The bar's middle is no change, and all bars have one scale. */
function overallRow({ name, isRule, state, change, interval, rates, points, finding }) {
  const reach = Math.max(0.05, ...report.overall.flatMap((it) => [it.change, ...it.interval].map(Math.abs)));
  const at = (share) => (share / reach + 1) / 2;
  const to = () => ({ view: "cases", ...(isRule && { rule: name }) });
  return make(
    "tr",
    {},
    make("th", { scope: "row" }, stateIcon(state), link("a", to, {}, make("code", {}, name))),
    make("td.figure", {}, rates),
    make(
      "td.chart",
      {},
      make(
        `div.bar.${state}`,
        { ariaHidden: "true", title: "The change and its 95% interval" },
        barPart("i.rate", at(Math.min(0, change)), at(Math.max(0, change))),
        barPart("i.interval", ...interval.map(at)),
        barPart("i.threshold", at(0)),
      ),
    ),
    make("td.figure", {}, points),
    make(`td.${state}`, {}, finding),
  );
}

/** @param {Case} it */
function changedCaseRow(it) {
  const rules = (state, verb, names) => names.map((name) => badge(state, `${verb} ${name}`));
  const grades = SIDES.map((side) =>
    score(
      it.runs.filter((run) => run.side === side),
      GRADE,
    ),
  );
  return make(
    "tr",
    {},
    make(
      "th",
      { scope: "row" },
      stateIcon(it.change.state),
      it.runs.length ? link("a", () => ({ ...openingCase(it.runs), change: it.change.id }), {}, it.name) : it.name,
    ),
    make("td", {}, it.change.title),
    make(
      "td.figure",
      {},
      grades.some((grade) => grade.runs) && grades.map((grade) => `${grade.passes}/${grade.runs}`).join(" → "),
    ),
    make("td.wraps", {}, rules("bad", "now breaks", it.broken), rules("ok", "now keeps", it.fixed)),
  );
}

function diffTables() {
  const SHOWN = 20;
  const moved = [...cases.values()].filter((it) => ["regression", "improvement"].includes(it.change.id));
  const title =
    moved.length > SHOWN
      ? `The first ${SHOWN} of ${digits(moved.length)} cases that got worse or better`
      : "Cases that got worse or better";
  return [
    overviewTable(
      "moved",
      title,
      ["Case", "Change", "Graded pass", "Rules"],
      moved.slice(0, SHOWN).map(changedCaseRow),
    ),
    overviewTable(
      "overall",
      "All cases together",
      ["Measure", "Pass rate", "Change", "Points (95% interval)", "Finding"],
      report.overall.map(overallRow),
    ),
  ];
}

/** What the page does not have. */
function leftOutNotice() {
  if (report.partial) {
    return make(
      "p.notice",
      {},
      `This report has ${isDiff ? "no runs" : "only each rule's first failure"}. The option detailed keeps them all.`,
    );
  }
  const left = runs.filter((run) => !run.whole);
  const failing = left.filter((run) => run.failures.length).length;
  const size =
    data.size < 2 ** 20 ? `${digits(Math.round(data.size / 2 ** 10))} KB` : `${digits(data.size / 2 ** 20)} MB`;
  return (
    left.length > 0 &&
    make(
      "div.notice",
      { id: "left-out" },
      make(
        "p",
        {},
        make("strong", {}, `${digits(left.length)} of ${plural(runs.length, "run")} did not fit whole`),
        ` in ${size}, ${digits(failing)} of them with a failure. Each still has its verdicts, reasons and places, and a command that shows it. `,
        "To make more room, pass ",
        make("code", {}, "--html-size"),
        ".",
      ),
    )
  );
}

function drawOverview() {
  const lines = report.overview.flatMap(([name, text]) => [make("dt", {}, name), make("dd", {}, text)]);
  fill(
    find("#overview"),
    make(
      "div.column",
      {},
      report.warnings.map((warning) => make("p.notice.warn", {}, make("strong", {}, "Warning: "), warning)),
      !report.partial && make("div.tiles", {}, isDiff ? diffTiles() : checkTiles()),
      leftOutNotice(),
      report.groups && groupsTable(report.groups),
      isDiff
        ? diffTables()
        : overviewTable(
            "rules",
            "Rules",
            ["Rule", "Pass rate", "95% interval", "Needs", "Passed", "Runs"],
            report.rules.map(ruleRow),
          ),
      lines.length > 0 && [make("h2", {}, "About the runs"), make("dl.card.facts", {}, lines)],
    ),
  );
}
