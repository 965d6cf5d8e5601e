// All that the page shows follows from the part of its address after `#`.

/**
 * @typedef {object} Address Each part is text, or missing.
 * @property {"cases" | "runs"} [view] Without one, the overview.
 * @property {string} [rule] The filters, down to `whole`.
 * @property {"any" | "none" | "new" | "known"} [broken]
 * @property {"pass" | "fail" | "none"} [grade]
 * @property {string} [group]
 * @property {string} [change]
 * @property {string} [text]
 * @property {string} [whole] The text is also sought in whole runs.
 * @property {string} [page] Without one, the page that has the open run.
 * @property {string} [case] The open run, with `trial`, `side`, `of` and `repeat`.
 * @property {string} [with.case] Likewise, the run beside it.
 * @property {string} [witness] The rule whose witness is in view.
 * @property {string} [event] Or the event that is, from 1.
 */

/** The parts of an address that name a run, with the fields that they stand for. */
const RUN_PARTS = { case: "case", trial: "trial", side: "side", of: "group", repeat: "repeat" };

/** @returns {Address} */
const readAddress = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

let address = readAddress();

/** @param {Address} to */
const hashOf = (to) => `#${new URLSearchParams(Object.entries(to).filter(([, part]) => part !== undefined))}`;

/** In a frame's `srcdoc`, a bare `#…` would be an address of the page around it. @param {Address} to */
const urlOf = (to) => location.href.split("#")[0] + hashOf(to);

/** @param {Address} to @param {{replace?: boolean}} [how] Whether Back skips the present view. */
function go(to, { replace = false } = {}) {
  if (replace) location.replace(urlOf(to));
  else location.hash = hashOf(to);
  show();
}

/**
 * A link whose address is worked out when it is used, so it stays true while the view changes.
 * @param {string} selector
 * @param {() => Address} to
 * @param {object} properties
 * @param {...Content} content
 */
function link(selector, to, properties, ...content) {
  const update = () => (element.href = urlOf(to()));
  const onclick = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go(to());
  };
  const element = make(selector, { onclick, onpointerenter: update, onfocus: update, ...properties }, content);
  update();
  return element;
}

/** @param {Run} [run] @param {string} [prefix] @returns {Address} */
function partsOf(run, prefix = "") {
  return Object.fromEntries(Object.entries(RUN_PARTS).map(([part, field]) => [prefix + part, run?.[field]]));
}

/** The present view with these runs open, or with none. @param {Run} [run] @param {Run} [other] @returns {Address} */
function opening(run, other) {
  const rest = { page: undefined, witness: undefined, event: undefined };
  return { ...address, view: address.view ?? "cases", ...partsOf(run), ...partsOf(other, "with."), ...rest };
}

/** The first run with each part that the address gives. @param {string} [prefix] @returns {Run | undefined} */
function addressedRun(prefix = "") {
  const parts = Object.entries(RUN_PARTS);
  const given = parts.filter(([part]) => prefix + part in address);
  const fitting = cases
    .get(address[`${prefix}case`])
    ?.runs.filter((run) => given.every(([part, field]) => `${run[field]}` === address[prefix + part]));
  const isExact = (run) => parts.every(([part, field]) => prefix + part in address || run[field] === undefined);
  return fitting?.find(isExact) ?? fitting?.[0];
}

/** @param {string} [id] @returns {number} The rule's index, or -1. */
const ruleNumber = (id) => report.rules.findIndex((rule) => rule.id === id);
