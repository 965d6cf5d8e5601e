// One event of a run, with what the failures say of it.

/** What a step may have beside its arguments and its result. */
const DETAILS = ["status", "code", "duration", "time", "type", "cwd", "agent"];

/**
 * @typedef {object} Reading A run that is open.
 * @property {Run} run
 * @property {?Transcript} transcript
 * @property {Map<number, Note[]>} notes By event. The end of the run is one past the last.
 *
 * @typedef {{failure: Failure, related?: string, excerpt?: string}} Note Without `related`, the event is the witness.
 */

/** @param {Run} run @returns {Promise<Reading>} */
async function readingOf(run) {
  const [transcript, notes] = [await transcriptOf(run), new Map()];
  for (const { rule, event, related, excerpts } of transcript?.witnesses ?? []) {
    const add = (index, related) => {
      const note = { failure: failureOf(run, rule), related, excerpt: excerpts.find(([at]) => at === index)?.[1] };
      notes.set(index, [...(notes.get(index) ?? []), note]);
    };
    add(event ?? transcript.events.length);
    for (const [index, note] of related) if (index !== event) add(index, note);
  }
  return { run, transcript, notes };
}

/** `step 3`, `user message` or `the end` @param {Reading} reading @param {number} index */
function eventName({ transcript }, index) {
  const event = transcript.events[index];
  return !event
    ? "the end"
    : event.step
      ? `step ${event.step}`
      : event.kind === "span"
        ? "span"
        : `${event.kind} message`;
}

/** A link that brings an event into view. @param {Reading} reading @param {number} index @param {...Content} content */
function eventLink(reading, index, ...content) {
  const isFirst = reading.run === addressedRun();
  const to = () => ({ ...address, witness: undefined, event: `${isFirst ? "" : "with."}${index + 1}` });
  return link("a", to, {}, content);
}

/** @param {Reading} reading @param {Failure} failure */
function relatedLinks(reading, failure) {
  const SHOWN = 12;
  const { related = [] } = reading.transcript?.witnesses.find((it) => it.rule === failure.rule) ?? {};
  const item = ([index, note]) => make("li", {}, eventLink(reading, index, eventName(reading, index)), `: ${note}`);
  return (
    related.length > 0 &&
    make(
      "ul.related-links",
      { ariaLabel: "Related events" },
      related.length > SHOWN && make("li", {}, `${digits(related.length - SHOWN)} earlier are marked too`),
      related.slice(-SHOWN).map(item),
    )
  );
}

/** @param {Reading} reading @param {Note} note */
function noteView(reading, { failure, related, excerpt }) {
  const rule = report.rules[failure.rule];
  const name = make("code", { title: rule.text }, rule.id);
  const quoted = excerpt && make("div.brief", {}, excerpt);
  if (related !== undefined) return make("div.note", {}, name, ": ", make("span.why", {}, related), quoted);
  return make(
    `div.note.breaks.${failureState(failure)}`,
    {},
    make("strong", {}, "Breaks ", name),
    " ",
    knownBadge(failure),
    make("span.why", {}, failure.reason),
    quoted,
    relatedLinks(reading, failure),
  );
}

/** @param {RunEvent} event */
function stepBody(event) {
  const part = (title, text) =>
    text !== undefined && make("div.part", {}, make("div.label", {}, title), valueView(text));
  const details = DETAILS.filter((name) => name in event).map((name) =>
    make("span", {}, make("span.dim", {}, `${name} `), event[name]),
  );
  const parts = [
    part("Arguments", event.args),
    event.message !== event.text && part("Message", event.message),
    part("Result", event.text),
  ];
  const nothing = data.redacted ? "Its values are redacted." : "The trace has no arguments and no result for it.";
  return [
    parts.some(Boolean) ? parts : make("div.part.dim", {}, nothing),
    details.length > 0 && make("div.part.details", {}, details),
  ];
}

/** Its body is drawn when it is first opened. @param {RunEvent} event @param {boolean} isOpen */
function stepView(event, isOpen) {
  const body = make("div.body");
  const set = (open) => {
    if (open && !body.hasChildNodes()) fill(body, stepBody(event));
    view.open = open;
  };
  const outcome = (event.status === "error" && event.message) || event.text;
  const view = make(
    "details.call",
    { set, ontoggle: () => set(view.open) },
    make(
      "summary",
      {},
      make(
        "span.head",
        {},
        make("b.name", {}, highlighted(event.name)),
        " ",
        event.kind === "span" && badge("plain", "span"),
        event.status === "error" && badge("bad", "failed"),
        event.status === "unfinished" && badge("warn", "unfinished"),
        event.batch &&
          make(
            "span.badge.plain",
            { title: "Issued together with the other steps of this batch" },
            `batch ${event.batch}`,
          ),
        event.depth && badge("plain", event.agent ?? "sub-agent"),
        make("span.preview.args", {}, event.args && preview(event.args)),
      ),
      outcome && make(`span.preview.outcome.${event.status === "error" ? "bad" : ""}`, {}, preview(outcome)),
    ),
    body,
  );
  set(isOpen);
  return view;
}

/** @param {RunEvent} event */
function messageView(event) {
  const who = event.kind === "user" ? "User" : "Assistant";
  return make(
    "div.message",
    {},
    make("div.label", {}, who, event.depth && ` in ${event.agent ?? "a sub-agent"}`),
    event.text ? longText("div.text", event.text) : make("div.dim", {}, data.redacted ? "redacted" : "no text"),
  );
}

/** @param {Reading} reading @param {number} index An event's, or one past the last for the end of the run. */
function eventView(reading, index) {
  const [event, notes] = [reading.transcript.events[index], reading.notes.get(index) ?? []];
  const isWitness = (note) => note.related === undefined;
  const broken = notes.filter(isWitness).map((note) => failureState(note.failure));
  const mark = broken.length ? `witness.${broken.includes("bad") ? "fails" : "warns"}` : notes.length ? "related" : "";
  const isSought = event && address.whole && address.text && eventMentions(event, address.text.toLowerCase());
  const isCall = event?.kind === "step" || event?.kind === "span";
  const anchor = eventLink(reading, index, event?.step ?? "");
  Object.assign(anchor, { className: "anchor", tabIndex: -1, title: "The address of this event", ariaHidden: "true" });
  const view = make(
    `div.event.${event?.kind ?? "end"}.${mark}`,
    { role: "group", tabIndex: -1, ariaLabel: eventName(reading, index) },
    anchor,
    make(
      "div.content",
      {},
      notes.filter(isWitness).map((note) => noteView(reading, note)),
      !event
        ? make("div.message.dim", {}, "End of the run")
        : isCall
          ? stepView(event, Boolean(broken.length || isSought))
          : messageView(event),
      notes.filter((note) => !isWitness(note)).map((note) => noteView(reading, note)),
    ),
  );
  view.style.setProperty("--depth", `${Math.min(event?.depth ?? 0, 4)}`);
  return view;
}
