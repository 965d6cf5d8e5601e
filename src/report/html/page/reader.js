// The open run, or two of them: a heading that stays, the failures, the facts and the events.

const TRIALS_IN_A_HEADING = 24;
const TRIALS_IN_A_MENU = 500;

/** What is open. @type {{readings: Reading[], timeline: ?Timeline}} */
let reader = { readings: [], timeline: null };

/** @param {Reading} reading @param {Failure} failure */
function failureView(reading, failure) {
  const rule = report.rules[failure.rule];
  const witness = reading.transcript?.witnesses.find((it) => it.rule === failure.rule);
  const index = witness?.event ?? reading.transcript?.events.length;
  return make(
    "li.failure",
    {},
    stateIcon(failureState(failure)),
    make(
      "div",
      {},
      make(
        "div.title",
        {},
        make("code.name", {}, rule.id),
        " ",
        knownBadge(failure),
        witness && eventLink(reading, index, `at ${eventName(reading, index)}`),
        " ",
        make("code.place", {}, failure.place),
      ),
      rule.text !== rule.name && make("code.rule-text", {}, rule.text),
      make("div", {}, failure.reason),
      witness ? relatedLinks(reading, failure) : witnessLine(failure.witness),
      rule.advice && make("div.dim", {}, rule.advice),
    ),
  );
}

/** @param {Reading} reading */
function factsView({ transcript }) {
  const facts = transcript?.facts ?? [];
  const part = ([name, text]) => make("div.part", {}, make("div.label", {}, name), valueView(text));
  // With no messages, the input and the output are all that there is of the conversation.
  const open = !transcript?.events.some((event) => event.kind === "user") && facts.some(([name]) => name === "input");
  return (
    facts.length > 0 &&
    make(
      "details.call.run-facts",
      { open },
      make(
        "summary",
        {},
        make(
          "span.head",
          {},
          make("b", {}, "Facts"),
          " ",
          make("span.preview.args", {}, facts.map(([name]) => name).join(", ")),
        ),
      ),
      make("div.body", {}, facts.map(part)),
    )
  );
}

/** All that comes before a run's events. @param {Reading} reading */
function runSummary(reading) {
  const { run, transcript } = reading;
  const held = report.rules.length - run.failures.length;
  const idle = run.untriggered.length > 0 && ` (${digits(run.untriggered.length)} not triggered)`;
  const idleNames = run.untriggered.map((rule) => report.rules[rule].id).join(", ");
  return make(
    "div.run-summary",
    {},
    make(
      "p.run-line",
      {},
      reader.readings.length > 1 && [make("strong.whose", {}, trialName(run)), gradeBadge(run)],
      run.steps !== undefined && make("span", {}, plural(run.steps, "step")),
      !report.partial &&
        held > 0 &&
        make(
          "span",
          { title: idleNames && `Not triggered: ${idleNames}` },
          `${plural(held, "rule")} ${held > 1 ? "hold" : "holds"}`,
          idle,
        ),
      make("code.place", {}, run.place),
    ),
    run.failures.length > 0 &&
      make(
        "ul.card.failures",
        { ariaLabel: "Failures" },
        run.failures.map((it) => failureView(reading, it)),
      ),
    factsView(reading),
    !transcript && leftOutRun(run),
  );
}

/**
 * Chooses among a case's runs.
 * @param {string} id
 * @param {string} label
 * @param {Run[]} all
 * @param {Run | undefined} chosen
 * @param {(run: Run) => Address} to
 */
function trialMenu(id, label, all, chosen, to) {
  const start = Math.max(0, all.indexOf(chosen) - TRIALS_IN_A_MENU / 2);
  const trials = all.slice(start, start + TRIALS_IN_A_MENU);
  const option = (run) => make("option", { selected: run === chosen }, `${trialName(run)}: ${verdictWords(run)}`);
  const onchange = ({ target }) => go(to(trials[target.selectedIndex - 1]));
  return make(
    "select",
    { id, ariaLabel: label, onchange },
    make("option", { disabled: true, selected: !chosen }, `${label}…`),
    trials.map(option),
  );
}

/** @param {Run} run @param {Run} [other] */
function readerHeading(run, other) {
  const { runs: trials, change } = cases.get(run.case);
  const button = (id, text, title, onclick) => make("button", { id, title, ariaLabel: title, onclick }, text);
  const current = (it) => ({ ariaCurrent: it === run ? "true" : null });
  const rest = trials.filter((it) => it !== run);
  const chooser =
    trials.length <= TRIALS_IN_A_HEADING
      ? make("nav.trials", { ariaLabel: "Trials" }, trialChips(trials, current))
      : trialMenu("trial", "Trial", trials, run, (it) => opening(it));
  const column = (it, menu) =>
    make(
      "div",
      {},
      stateIcon(runState(it)),
      menu,
      link("a", () => opening(it), {}, "Alone"),
    );
  return make(
    "header",
    {},
    make(
      "div.heading",
      {},
      make(
        "h2",
        { id: "run-title", tabIndex: -1 },
        !other && stateIcon(runState(run)),
        make("span.case-name", { title: run.case }, make("span.dim", {}, "Case "), run.case),
        " ",
        !other && make("span.dim.trial-name", {}, trialName(run)),
      ),
      !other && gradeBadge(run),
      change && badge(change.state, change.title),
      !other && rest.length > 0 && chooser,
      make(
        "div.tools",
        {},
        !other && rest.length > 0 && trialMenu("compare", "Compare", rest, undefined, (it) => opening(run, it)),
        reader.readings.some((it) => it.notes.size) &&
          button("next-witness", "Witness ›", "Next witness (n)", () => stepWitness(1)),
        reader.timeline && make("button", { id: "expand", title: "Expand all (e)", onclick: toggleAll }, "Expand all"),
        button("previous-run", "↑", "Previous row (k)", () => stepRow(-1)),
        button("next-run", "↓", "Next row (j)", () => stepRow(1)),
      ),
      button("close", "✕", "Close (Esc)", closeReader),
    ),
    other &&
      make(
        "div.row.sides",
        {},
        column(
          run,
          trialMenu("left", "Left run", trials, run, (it) => opening(it, other)),
        ),
        column(
          other,
          trialMenu("right", "Right run", cases.get(other.case).runs, other, (it) => opening(run, it)),
        ),
      ),
  );
}

/** @param {Reading[]} readings */
function drawReader(readings) {
  const whole = readings.filter((reading) => reading.transcript);
  reader = { readings, timeline: whole.length ? drawTimeline(whole) : null };
  find("#reader").classList.toggle("two", readings.length > 1);
  fill(
    find("#reader"),
    readerHeading(...readings.map((reading) => reading.run)),
    make(
      "div.scroll",
      {},
      make(
        "div.column",
        {},
        make("div.row.summaries", {}, readings.map(runSummary)),
        readings.length > 1 && whole.length === 1 && make("p.dim", {}, `The events of ${trialName(whole[0].run)}:`),
        reader.timeline?.element,
      ),
    ),
  );
  reader.timeline?.element.classList.toggle("paired", whole.length > 1);
}

/** @param {...Content} why */
function drawNoRun(...why) {
  reader = { readings: [], timeline: null };
  fill(
    find("#reader"),
    make(
      "div.empty",
      {},
      make("h2", { id: "run-title", tabIndex: -1 }, why),
      make("button", { onclick: closeReader }, "Close"),
    ),
  );
}

const closeReader = () => go({ ...opening(), page: shown.page > 1 ? `${shown.page}` : undefined });

/** Each witness of the open runs, in order. @returns {{reading: Reading, index: number, rule: number}[]} */
function witnesses() {
  const ofReading = (reading) =>
    (reading.transcript?.witnesses ?? [])
      .map(({ rule, event }) => ({ reading, rule, index: event ?? reading.transcript.events.length }))
      .sort((a, b) => a.index - b.index);
  return reader.readings.flatMap(ofReading);
}

/** The event that the address points at, or that its filters do. @returns {{reading: Reading, index: number} | undefined} */
function addressedEvent() {
  const [, beside, number] = /^(with\.)?(\d+)$/.exec(address.event ?? "") ?? [];
  if (number) return { reading: reader.readings[beside ? 1 : 0], index: number - 1 };
  const [reading] = reader.readings;
  const witness = witnesses().findLast((it) => it.rule === ruleNumber(address.witness ?? address.rule));
  const index =
    address.whole && address.text
      ? reading?.transcript?.events.findIndex((it) => eventMentions(it, address.text.toLowerCase()))
      : -1;
  return index >= 0 && !address.witness ? { reading, index } : witness;
}

/** Brings that event into view, or else the start of the run. @returns {HTMLElement} What the reader is now at. */
function moveReader() {
  const { reading, index } = addressedEvent() ?? {};
  const view = reader.timeline?.reveal(reader.readings.filter((it) => it.transcript).indexOf(reading), index);
  find("#reader .current")?.classList.remove("current");
  const scroll = find("#reader .scroll");
  if (view) {
    view.classList.add("current");
    view.querySelector("details")?.set(true);
    // What led up to an event matters more than what follows it.
    const above = scroll.clientHeight * 0.4;
    scroll.scrollTop += view.getBoundingClientRect().top - scroll.getBoundingClientRect().top - above;
  } else if (scroll) {
    scroll.scrollTop = 0;
  }
  return view ?? find("#reader .run-line") ?? find("#run-title");
}

/** @param {1 | -1} by */
function stepWitness(by) {
  const same = (a, b) => a.reading === b?.reading && a.index === b?.index;
  const all = witnesses().filter((it, at, list) => !same(it, list[at - 1]));
  const now = addressedEvent();
  const at = all.findIndex((it) => same(it, now));
  const next = all.at(at < 0 ? Math.min(by, 0) : (at + by) % all.length);
  if (next) eventLink(next.reading, next.index).click();
}

function toggleAll() {
  const button = find("#expand");
  if (!button) return;
  const open = button.textContent === "Expand all";
  // The first event in view stays where it is.
  const scroll = find("#reader .scroll");
  const top = (element) => element.getBoundingClientRect().top;
  const anchor = scroll.scrollTop > 0 && [...scroll.querySelectorAll(".event")].find((it) => top(it) >= top(scroll));
  const before = anchor && top(anchor);
  for (const selector of [".timeline details", ".fold"])
    for (const it of scroll.querySelectorAll(selector)) it.set(open);
  if (anchor) scroll.scrollTop += top(anchor) - before;
  button.textContent = open ? "Collapse all" : "Expand all";
}
