// The cases, with a column for each rule.

const SIDES = isDiff ? ["baseline", "candidate"] : [undefined];
const TRIALS_IN_A_ROW = 12;

/** @typedef {{name: string, rule?: Rule, number?: number, passes: (run: Run) => boolean | undefined}} Column A run may have no say. */

/** @type {Column} */
const GRADE = { name: "grade", passes: (run) => run.grade };

/** @type {Column[] | undefined} */
let knownColumns;

/** @returns {Column[]} */
function gridColumns() {
  const ofRule = (rule, at) => ({
    name: rule.id,
    rule,
    number: at,
    passes: (run) => (rule.ofTriggered && run.untriggered.includes(at) ? undefined : !failureOf(run, at)),
  });
  knownColumns ??= [
    ...(runs.some((run) => run.grade !== undefined) ? [GRADE] : []),
    ...report.rules.map(ofRule),
  ];
  return knownColumns;
}

/** @param {Run[]} trials @param {Column} column */
function score(trials, column) {
  const results = trials.map(column.passes).filter((result) => result !== undefined);
  return { passes: results.filter(Boolean).length, runs: results.length };
}

/**
 * Opens the most telling of a case's runs. In a diff that is two: one of each side, which differ if any do.
 * @param {Run[]} trials
 * @param {Column} [column]
 * @returns {Address}
 */
function openingCase(trials, column) {
  const { broken = [], fixed = [] } = cases.get(trials[0].case);
  const [columns, sought] = [gridColumns(), address.rule ?? broken[0] ?? fixed[0]];
  column ??= columns.find((it) => it.rule && it.name === sought) ?? (isDiff ? GRADE : undefined);
  const passes = column?.passes ?? ((run) => !run.failures.length);
  const pick = (among, result) => among.find((run) => passes(run) === result) ?? among[0];
  const [before, after] = SIDES.map((side) => trials.filter((run) => run.side === side));
  const witness = column?.rule?.id;
  if (!before.length || !after?.length) return { ...opening(pick(trials, false)), witness };
  const rate = (side) => side.filter(passes).length / side.length;
  const isBetter = rate(after) > rate(before);
  return { ...opening(pick(before, !isBetter), pick(after, isBetter)), witness };
}

/** A diff needs the side that does not match too. @param {Case} it @param {Matches} matches */
const openingRow = (it, matches) => openingCase(it.runs.filter((run) => matches[isDiff ? "counted" : "runs"].has(run)));

/** @param {Run[]} trials @param {Column} column */
function gridCell(trials, column) {
  const scores = SIDES.map((side) =>
    score(
      trials.filter((run) => run.side === side),
      column,
    ),
  );
  if (!scores.some((it) => it.runs)) return make("td");
  const texts = scores.map(({ passes, runs }) => (runs > 1 ? `${passes}/${runs}` : !runs ? "–" : passes ? "✓" : "✕"));
  const [first, last] = [scores[0], scores.at(-1)].map((it) => it.passes / it.runs);
  // A rule that had nothing to check is not shown in green.
  const isIdle = column.rule && trials.every((run) => run.untriggered.includes(column.number));
  const level = isIdle ? "plain.faint" : last === 1 ? "ok.faint" : last > 0 ? "warn" : "bad";
  const state = !isDiff ? level : last < first ? "bad" : last > first ? "ok" : "plain.faint";
  const title = `${column.name}: ${scores.map((it) => `${it.passes}/${it.runs}`).join(", then ")} pass${isIdle ? ", not triggered" : ""}`;
  return make(
    "td",
    {},
    link(
      `a.cell.${state}`,
      () => openingCase(trials, column),
      { title, ariaLabel: title, tabIndex: -1 },
      [...new Set(texts)].join("→"),
    ),
  );
}

/** @param {Run} run @param {object} [properties] */
function trialChip(run, properties) {
  const name = `${trialName(run) || "its run"}: ${verdictWords(run)}`;
  const text =
    run.trial ??
    cases
      .get(run.case)
      .runs.filter((it) => it.side === run.side && it.group === run.group)
      .indexOf(run) + 1;
  return link(
    `a.trial.${runState(run)}`,
    () => opening(run),
    { title: name, ariaLabel: name, run, ...properties },
    text,
  );
}

/** With a sign between two sides or two groups. @param {Run[]} trials @param {(run: Run) => object} properties */
function trialChips(trials, properties) {
  const differs = (a, b) => a.side !== b.side || a.group !== b.group;
  return trials.map((run, at) => [
    at > 0 && differs(run, trials[at - 1]) && make("span.dim", { ariaHidden: "true" }, isDiff ? " → " : " | "),
    trialChip(run, properties(run)),
  ]);
}

/** @param {Run} run */
function verdictWords(run) {
  const rules =
    report.rules.length > 0 &&
    (run.failures.length ? `breaks ${plural(run.failures.length, "rule")}` : "breaks no rule");
  return (
    [rules, run.grade !== undefined && `graded ${run.grade ? "pass" : "fail"}`].filter(Boolean).join(", ") ||
    "not graded"
  );
}

/** @param {Case[]} page @param {Matches} matches */
function drawGrid(page, matches) {
  const columns = gridColumns();
  const hasTrials = runs.length > cases.size * SIDES.length;
  const heading = ({ name, rule }) => {
    const isChosen = rule && address.rule === name;
    const to = () => filtered({ rule: isChosen ? undefined : name, broken: undefined });
    return make(
      `th.measure.${isChosen ? "chosen" : ""}`,
      { scope: "col", title: rule?.text ?? name },
      rule ? link("a", to, {}, name) : make("span", {}, name),
    );
  };
  const chips = (trials) => [
    trialChips(trials.slice(0, TRIALS_IN_A_ROW), (run) => ({
      tabIndex: -1,
      className: matches.runs.has(run) ? "" : "unmatched",
    })),
    trials.length > TRIALS_IN_A_ROW && make("span.dim", {}, ` +${digits(trials.length - TRIALS_IN_A_ROW)}`),
  ];
  const row = (it) => {
    const trials = it.runs.filter((run) => matches.counted.has(run));
    return make(
      "tr",
      { item: it },
      make(
        "th",
        { scope: "row" },
        link(
          "a.row-link",
          () => openingRow(it, matches),
          { title: visible([it.name, trials[0].task].filter(Boolean).join("\n")) },
          it.name,
        ),
      ),
      isDiff && make("td.change", {}, badge(it.change.state, it.change.title)),
      columns.map((column) => gridCell(trials, column)),
      make(
        "td.trials",
        {},
        hasTrials &&
          SIDES.map((side, at) => [
            at > 0 && make("span.dim", {}, " → "),
            chips(trials.filter((run) => run.side === side)),
          ]),
      ),
    );
  };
  const plain = (text) => make("th", { scope: "col" }, text);
  return make(
    "table",
    { id: "grid", ariaLabel: "Cases by rules" },
    make(
      "thead",
      {},
      make(
        "tr",
        {},
        plain("Case"),
        isDiff && plain("Change"),
        columns.map(heading),
        plain(hasTrials && make("span", {}, "Trials")),
      ),
    ),
    make("tbody", {}, page.map(row)),
  );
}
