// The runs, each with its reasons, and the paging that they share with the grid.

/** Fewer if there are many rules, since the grid has a cell for each. */
const ROWS_IN_A_PAGE = report.rules.length > 50 ? 20 : 100;
const FAILURES_IN_A_ROW = 3;

/** @param {Run} run */
function gradeBadge(run) {
  if (run.crashed) return badge("bad", "crashed");
  return (
    run.grade !== undefined &&
    make(`span.grade.${run.grade ? "ok" : "bad"}`, {}, `graded ${run.grade ? "pass" : "fail"}`)
  );
}

/** @param {Failure} failure */
const knownBadge = (failure) => failure.known && [badge("plain", "known"), " "];

/** The event at which a rule failed, in one line. @param {?Brief} witness */
function witnessLine(witness) {
  return witness && make("div.brief", {}, make("b", {}, witness.name), " ", witness.detail);
}

/** @param {Run} run */
function runRow(run) {
  const chosen = failureOf(run, ruleNumber(address.rule));
  const listed = chosen ? [chosen] : run.failures.slice(0, FAILURES_IN_A_ROW);
  const others = run.failures.length - listed.length;
  const failure = (it) =>
    make(
      "div.reason",
      {},
      !chosen && [make(`code.${failureState(it)}`, {}, report.rules[it.rule].id), " "],
      knownBadge(it),
      it.reason,
      chosen && witnessLine(it.witness),
    );
  const counts = [others > 0 && `${plural(others, "more rule")}`, run.steps !== undefined && plural(run.steps, "step")];
  return make(
    "li",
    { item: run },
    link(
      "a.row-link",
      () => opening(run),
      {},
      stateIcon(runState(run)),
      make(
        "div",
        {},
        make(
          "div.title",
          {},
          make("strong", {}, run.case),
          " ",
          make("span.dim", {}, trialName(run)),
          " ",
          gradeBadge(run),
          " ",
          make("span.dim.counts", {}, counts.filter(Boolean).join(" · ")),
        ),
        run.task && !chosen && make("div.task", {}, run.task),
        listed.map(failure),
      ),
    ),
  );
}

/** The rule that the rows are filtered by. */
function ruleBanner() {
  const rule = report.rules[ruleNumber(address.rule)];
  return rule && make("div.banner", {}, make("code", {}, rule.text), rule.advice && make("div.dim", {}, rule.advice));
}

/** The rows of the present view. @param {Matches} matches @returns {Run[] | Case[]} */
function itemsOf(matches) {
  const matching = [...matches.runs];
  return address.view === "runs" ? matching : [...new Set(matching.map((run) => cases.get(run.case)))];
}

/** The row of the open run, or else of another trial of its case. @returns {Run | Case | undefined} */
function selectedItem() {
  const open = cases.get(address.case);
  return address.view === "runs"
    ? [addressedRun(), ...(open?.runs ?? [])].find((run) => shown.matches.runs.has(run))
    : open;
}

/** @param {Run[] | Case[]} items @returns {number} From 1. */
function pageNumber(items) {
  const wanted = Math.floor(Number(address.page)) || Math.floor(items.indexOf(selectedItem()) / ROWS_IN_A_PAGE) + 1;
  return Math.max(1, Math.min(wanted, Math.ceil(items.length / ROWS_IN_A_PAGE)));
}

/** @param {Run[] | Case[]} items @param {number} page @param {Matches} matches */
function drawRows(items, page, matches) {
  const [start, last] = [(page - 1) * ROWS_IN_A_PAGE, Math.ceil(items.length / ROWS_IN_A_PAGE)];
  const drawn = items.slice(start, start + ROWS_IN_A_PAGE);
  const rows =
    address.view === "runs"
      ? make("ol", { id: "runs", ariaLabel: "Runs" }, drawn.map(runRow))
      : drawGrid(drawn, matches);
  const pools =
    address.view === "cases" && report.groups?.names.length > 1 && !("group" in address) && runs.length > cases.size;
  fill(
    find("#rows"),
    ruleBanner(),
    report.partial && leftOutNotice(),
    pools && make("div.banner.dim", {}, `A cell counts the runs of every ${report.groups.by} together.`),
    drawn.length ? rows : make("p.empty", {}, "No run matches these filters."),
  );
  find("#rows").scrollTop = 0;

  const matchingCases = new Set([...matches.runs].map((run) => run.case)).size;
  const unsearched = address.whole && address.text ? runs.filter((run) => !run.whole).length : 0;
  fill(
    find("#count"),
    hasFilters() && `${digits(matches.runs.size)} of `,
    plural(runs.length, "run"),
    `, in ${plural(matchingCases, "case")}`,
    unsearched > 0 && `; ${digits(unsearched)} left out and not searched`,
  );
  const turn = (id, ariaLabel, sign, to) =>
    make(
      "button",
      {
        id,
        ariaLabel,
        title: ariaLabel,
        disabled: to === page || to < 1 || to > last,
        onclick: () => go({ ...address, page: `${to}` }),
      },
      sign,
    );
  fill(
    find("#pager"),
    last > 1 && [
      turn("first-page", "First page", "«", 1),
      turn("previous-page", "Previous page", "‹", page - 1),
      make("span", {}, `${digits(start + 1)}–${digits(start + drawn.length)}`),
      turn("next-page", "Next page", "›", page + 1),
      turn("last-page", "Last page", "»", last),
    ],
  );
}

/** Marks the open run's row, and keeps it in view. */
function markSelection() {
  const [item, open] = [selectedItem(), [addressedRun(), addressedRun("with.")]];
  for (const row of document.querySelectorAll("#runs li, #grid tbody tr")) {
    row.classList.toggle("selected", row.item === item);
    row.querySelector(".row-link").ariaCurrent = row.item === item ? "true" : null;
  }
  for (const chip of document.querySelectorAll("#grid .trial"))
    chip.ariaCurrent = open.includes(chip.run) ? "true" : null;
  find("#rows .selected .row-link")?.scrollIntoView({ block: "nearest", inline: "nearest" });
}
