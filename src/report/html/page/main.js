// Shows what the address says, and draws again only the parts that it changes.

/** What is on the screen, and the parts of the address that each piece was drawn for. */
const shown = {
  filters: null,
  search: null,
  matches: null,
  items: null,
  page: 1,
  rows: null,
  runs: null,
  place: null,
  hash: null,
};
/** Settles once the latest address has been shown. */
let showing = Promise.resolve();
let updateFilters = () => {};

function drawTop() {
  const tab = (view, text, count) => {
    const to = () => (view ? { ...address, ...partsOf(undefined, "with."), view, page: undefined } : {});
    return link("a", to, { view }, text, count !== undefined && make("span.count", {}, digits(count)));
  };
  fill(
    find("#top"),
    make(
      "div.identity",
      {},
      make("span.brand", {}, "trajc"),
      make("h1", { title: report.name }, report.name),
      make(`span.verdict.${report.state}`, { id: "verdict" }, report.verdict),
      make("span.dim.subtitle", {}, report.subtitle, data.redacted && ", redacted"),
    ),
    make(
      "nav",
      { ariaLabel: "Views" },
      tab(undefined, "Overview"),
      !report.partial && tab("cases", "Cases", cases.size),
      runs.length > 0 && tab("runs", "Runs", runs.length),
    ),
    keysHelp(),
  );
  if (report.warnings.length) find("#top nav a").append(badge("warn", plural(report.warnings.length, "warning")));
}

async function showRows() {
  updateFilters();
  const filters = filterKey();
  if (shown.filters !== filters) Object.assign(shown, { filters, search: findMatches() });
  const matches = await shown.search;
  if (!matches || filters !== filterKey()) return;
  shown.matches = matches;
  shown.items = itemsOf(shown.matches);
  shown.page = pageNumber(shown.items);
  const rows = JSON.stringify([filters, address.view, shown.page]);
  if (shown.rows !== rows || find("#rows").ariaBusy) drawRows(shown.items, shown.page, shown.matches);
  shown.rows = rows;
  find("#rows").ariaBusy = null;
  markSelection();
}

/** @returns {Promise<HTMLElement | undefined>} What the reader has moved to, if it has moved. */
async function showReader() {
  const asked = address;
  const prefixes = ["", "with."].filter((prefix) => "case" in asked && `${prefix}case` in asked);
  const open = prefixes.map(addressedRun);
  const key = JSON.stringify([open.map((run) => run && partsOf(run)), asked.whole && asked.text]);
  const place = JSON.stringify([key, asked.event, asked.witness]);
  if (shown.place === place) return undefined;
  if (shown.runs !== key && open.length) {
    const readings = open.every(Boolean) && (await Promise.all(open.map(readingOf)).catch((error) => error));
    if (asked !== address) return undefined;
    if (!readings) drawNoRun("This report has no such run.");
    else if (readings instanceof Error) drawNoRun(`The run could not be unpacked: ${readings.message}`);
    else drawReader(readings);
  }
  Object.assign(shown, { runs: key, place });
  if (open.length) return moveReader();
  reader = { readings: [], timeline: null };
  fill(find("#reader"));
  return undefined;
}

/**
 * Focus follows the reader, unless they are at a control that they may use again.
 * @param {HTMLElement} from
 * @param {HTMLElement | false | null} target
 */
function moveFocus(from, target) {
  const control = from.id && from.matches("button, input, select") && document.getElementById(from.id);
  const isUsable = (element) => element?.offsetParent && !element.disabled;
  if (isUsable(control)) return control.focus({ preventScroll: true });
  if (!target && isUsable(document.activeElement)) return undefined;
  const next = [target, find("#rows"), find("#overview"), find("#run-title")].find(isUsable);
  if (next?.tabIndex < 0) next.tabIndex = -1;
  return next?.focus({ preventScroll: true });
}

async function update() {
  const [from, wasAt] = [document.activeElement, find("#rows .selected .row-link")];
  const isOpen = "case" in address;
  let view = address.view || isOpen || hasFilters() ? "runs" : undefined;
  if (address.view === "cases" && !report.partial) view = "cases";
  address.view = view;
  find("#overview").hidden = Boolean(view);
  find("#browser").hidden = !view || (isOpen && "with.case" in address);
  find("#reader").hidden = !isOpen;
  document.body.dataset.view = view ?? "overview";
  for (const tab of document.querySelectorAll("#top nav a")) tab.ariaCurrent = tab.view === view ? "page" : null;
  const run = addressedRun();
  document.title = visible(`${run ? `${runName(run)} · ` : ""}${report.name}: ${report.verdict}`);

  const [asked, rows] = [address, view && showRows()];
  const target = await showReader();
  if (!target) await rows;
  if (asked !== address) return;
  const row = !isOpen && wasAt;
  if (row) row.scrollIntoView({ block: "nearest" });
  moveFocus(from, target ?? row);
  await rows;
}

/** Called for each change of the address. A link to where the reader already is brings that back into view. */
function show() {
  const next = readAddress();
  if (hashOf(next) === shown.hash) shown.place = null;
  [address, shown.hash] = [next, hashOf(next)];
  showing = update();
}

const started = loadRuns()
  .then(() => {
    drawTop();
    drawOverview();
    updateFilters = drawFilters();
    addEventListener("hashchange", () => hashOf(readAddress()) !== shown.hash && show());
    document.addEventListener("keydown", onKey);
    show();
  })
  .catch((error) => {
    fill(
      find("main"),
      make(
        "p.empty",
        { role: "alert" },
        `${document.title}. The rest of this report could not be shown: ${error.message}`,
      ),
    );
  });
