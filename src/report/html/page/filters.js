// The filters: their controls, and the runs that they leave.

const FILTERS = ["rule", "broken", "grade", "group", "change", "text", "whole"];
/** Runs that are unpacked at once in a search. */
const SEARCH_BATCH = 100;

/**
 * @typedef {object} Matches
 * @property {Set<Run>} counted The runs that pass every filter but that of rules. The grid's cells count these.
 * @property {Set<Run>} runs Those that pass that too.
 */

/** Equal for two addresses that have the same filters. */
const filterKey = () => JSON.stringify(FILTERS.map((name) => address[name]));

const hasFilters = () => FILTERS.some((name) => name in address);

/** @param {Run} run @param {string} text In lower case. */
function mentions(run, text) {
  const failures = run.failures.flatMap((it) => [report.rules[it.rule].name, it.reason, it.witness?.detail]);
  return [run.case, run.task, ...failures].some((part) => part?.toLowerCase().includes(text));
}

/** @param {Transcript} transcript @param {string} text In lower case. */
function transcriptMentions({ events, facts }, text) {
  return events.some((event) => eventMentions(event, text)) || facts.some(([, value]) => valueMentions(value, text));
}

/** @param {RunEvent} event @param {string} text In lower case. */
const eventMentions = (event, text) =>
  [event.name, event.args, event.text, event.message].some((it) => valueMentions(it, text));

/** A value may be JSON, in which the text would be escaped. @param {string | undefined} value @param {string} text */
function valueMentions(value, text) {
  const lower = value?.toLowerCase() ?? "";
  return lower.includes(text) || lower.includes(JSON.stringify(text).slice(1, -1));
}

/** @returns {Promise<?Matches>} Nothing, if the filters changed meanwhile. */
async function findMatches() {
  const { rule, broken, grade, group, change, whole } = address;
  const [key, text, number] = [filterKey(), address.text?.toLowerCase(), ruleNumber(rule)];
  let counted = runs.filter(
    (run) =>
      (grade === undefined || run.grade === { pass: true, fail: false }[grade]) &&
      (group === undefined || run.group === group) &&
      (change === undefined || cases.get(run.case).change?.id === change),
  );
  if (text) {
    const found = new Set(counted.filter((run) => mentions(run, text)));
    const unread = whole ? counted.filter((run) => run.whole && !found.has(run)) : [];
    // What a damaged file has lost is counted among the runs that could not be searched.
    const search = (run) =>
      transcriptOf(run).then(
        (it) => it && transcriptMentions(it, text) && found.add(run),
        () => delete run.whole,
      );
    for (let start = 0; start < unread.length; start += SEARCH_BATCH) {
      find("#rows").ariaBusy = "true";
      fill(find("#pager"), `Searching: ${digits(start)} of ${plural(unread.length, "run")}`);
      await Promise.all(unread.slice(start, start + SEARCH_BATCH).map(search));
      await new Promise((resolve) => setTimeout(resolve));
      if (key !== filterKey()) return null;
    }
    // A case's exact name comes before the names that only contain it.
    const isNamed = (run) => Number(run.case.toLowerCase() === text);
    counted = counted.filter((run) => found.has(run)).sort((a, b) => isNamed(b) - isNamed(a));
  }
  const kinds = {
    any: (run) => run.failures.length > 0,
    none: (run) => run.failures.length === 0,
    new: (run) => run.failures.some((failure) => !failure.known),
    known: (run) => run.failures.some((failure) => failure.known),
  };
  const breaks = (run) => (rule !== undefined ? failureOf(run, number) : !broken || kinds[broken]?.(run));
  return { counted: new Set(counted), runs: new Set(counted.filter(breaks)) };
}

/** @param {Address} changes */
const filtered = (changes) => ({ ...address, ...changes, page: undefined });

/**
 * @param {string} label
 * @param {string[]} names The filters that it sets.
 * @param {[string, Address][]} choices
 */
function menu(label, names, choices) {
  const cleared = Object.fromEntries(names.map((name) => [name, undefined]));
  const onchange = () => go(filtered({ ...cleared, ...choices[select.selectedIndex]?.[1] }));
  const select = make("select", { id: `filter-${names[0]}`, ariaLabel: label, onchange });
  const update = () => {
    const chosen = choices.findIndex(([, parts]) => names.every((name) => parts[name] === address[name]));
    // An address may name what this report does not have.
    const unknown =
      chosen < 0 &&
      make(
        "option",
        { disabled: true },
        names.map((name) => address[name]),
      );
    fill(
      select,
      choices.map(([text]) => make("option", {}, text)),
      unknown,
    );
    select.selectedIndex = chosen < 0 ? choices.length : chosen;
    select.classList.toggle("set", chosen !== 0);
    select.hidden = choices.length === 1 && chosen === 0;
  };
  return { element: select, update };
}

function menus() {
  const failed = report.rules.map(() => 0);
  for (const run of runs) for (const { rule } of run.failures) failed[rule] += 1;
  const ofRules = report.rules.map((rule, at) => [
    `Breaks ${rule.id} (${digits(rule.failed ?? failed[at])})`,
    { rule: rule.id },
  ]);
  const ofAnyRule = ofRules.length
    ? [
        ["Breaks any rule", { broken: "any" }],
        ["Breaks no rule", { broken: "none" }],
      ]
    : [];
  if (report.known)
    ofAnyRule.push(["Has a new failure", { broken: "new" }], ["Has a known failure", { broken: "known" }]);
  const grades = new Set(runs.map((run) => run.grade));
  const ofGrades =
    grades.has(true) || grades.has(false)
      ? [
          ["Graded pass", { grade: "pass" }],
          ["Graded fail", { grade: "fail" }],
        ]
      : [];
  if (ofGrades.length && grades.has(undefined)) ofGrades.push(["Not graded", { grade: "none" }]);
  const groups = report.partial ? [] : (report.groups?.names ?? []);
  const changes = (report.changes ?? []).filter((change) => change.cases.length);
  return [
    menu(
      "Change",
      ["change"],
      [["Any change", {}], ...changes.map((it) => [`${it.title} (${digits(it.cases.length)})`, { change: it.id }])],
    ),
    menu("Rule", ["rule", "broken"], [["All runs", {}], ...ofAnyRule, ...ofRules]),
    menu("Grade", ["grade"], [["Any grade", {}], ...ofGrades]),
    menu(
      "Group",
      ["group"],
      [[`Any ${report.groups?.by ?? "group"}`, {}], ...groups.map((group) => [group, { group }])],
    ),
  ];
}

/** Draws the controls once. @returns {() => void} Sets them to what the address says. */
function drawFilters() {
  // One search is one step of Back, however many letters it has.
  const oninput = () =>
    go(filtered({ text: search.value || undefined }), { replace: "text" in address && search.value !== "" });
  const search = make("input", { id: "search", type: "search", ariaLabel: "Search", autocomplete: "off", oninput });
  const onchange = () => go(filtered({ whole: whole.checked ? "1" : undefined }));
  const whole = make("input", { id: "search-whole", type: "checkbox", autocomplete: "off", onchange });
  const onclick = () => {
    go(filtered(Object.fromEntries(FILTERS.map((name) => [name, undefined]))));
    search.focus();
  };
  const [clear, all] = [make("button.quiet", { id: "clear", onclick }, "Clear"), menus()];
  const wholeLabel = make("label", { title: "Also search messages, arguments and results" }, whole, "whole runs");
  fill(
    find("#filters"),
    make("div.search", {}, search, wholeLabel),
    all.map((it) => it.element),
    clear,
  );
  return () => {
    if (search.value !== (address.text ?? "")) search.value = address.text ?? "";
    whole.checked = Boolean(address.whole);
    search.placeholder = whole.checked ? "Search messages and calls" : "Search cases and reasons";
    clear.hidden = !hasFilters();
    for (const it of all) it.update();
  };
}
