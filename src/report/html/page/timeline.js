// The events of one run, or of two side by side. A long run is drawn in stretches.

const ROWS_AT_ONCE = 300;
/** Rows that are drawn on each side of a marked one. */
const ROWS_AROUND = 8;

/**
 * @typedef {object} Timeline
 * @property {HTMLElement} element
 * @property {(side: number, index: number) => HTMLElement | undefined} reveal Draws an event if need be, and finds it.
 */

/** What differs in a row of two runs' steps. @param {RunEvent} [left] @param {RunEvent} [right] @returns {?string} */
function difference(left, right) {
  if ((left ?? right)?.kind !== "step") return null;
  if (!left || !right) return "only here";
  if (left.args !== right.args) return "other arguments";
  return left.status !== right.status || left.text !== right.text ? "other result" : null;
}

/** @param {Reading[]} readings One or two, each with its transcript. @returns {Timeline} */
function drawTimeline(readings) {
  const events = readings.map((reading) => reading.transcript.events);
  const rows = readings.length > 1 ? align(...events) : events[0].map((_, index) => [index]);
  rows.push(events.map((side) => side.length));

  /** @type {HTMLElement[]} */
  const drawn = [];
  const draw = (at) => {
    const differs = readings.length > 1 && difference(...rows[at].map((index, side) => events[side][index]));
    const cell = (index, side) => {
      if (index === undefined) return make("div.absent");
      const view = eventView(readings[side], index);
      if (readings.length > 1) view.prepend(make("span.whose", {}, trialName(readings[side].run)));
      if (differs) view.querySelector(".args").before(make("span.badge.differs", {}, differs));
      return view;
    };
    drawn[at] = make("li.row", {}, rows[at].map(cell));
    return drawn[at];
  };

  /** The rows from `start` to `end` that are wanted, with a button for each stretch between them. */
  const stretch = (start, end, isWanted) => {
    const items = [];
    for (let at = start; at < end;) {
      const from = at;
      while (at < end && !isWanted(at)) at++;
      items.push(at > from ? gap(from, at) : draw(at++));
    }
    return items;
  };
  const gaps = new Set();
  const gap = (start, end) => {
    const open = (isWanted) => {
      gaps.delete(item);
      item.replaceWith(...stretch(start, end, isWanted));
    };
    const more = (text, isWanted, first) =>
      make(
        "button",
        {
          onclick: () => {
            open(isWanted);
            drawn[first].querySelector(".event").focus({ preventScroll: true });
          },
        },
        text,
      );
    const buttons =
      end - start <= ROWS_AT_ONCE
        ? more("Show them", () => true, start)
        : [
            more(`Show the next ${ROWS_AT_ONCE}`, (at) => at < start + ROWS_AT_ONCE, start),
            more(`Show the last ${ROWS_AT_ONCE}`, (at) => at >= end - ROWS_AT_ONCE, end - ROWS_AT_ONCE),
          ];
    const item = make("li.gap", { start, end, open }, plural(end - start, "more event"), buttons);
    gaps.add(item);
    return item;
  };

  const near = new Set();
  rows.forEach((row, at) => {
    if (at < rows.length - 1 && !row.some((index, side) => readings[side].notes.has(index))) return;
    for (let other = at - ROWS_AROUND; other <= at + ROWS_AROUND; other++) near.add(other);
  });
  const element = make(
    "ol.timeline",
    { ariaLabel: "Events" },
    stretch(0, rows.length, (at) => at < ROWS_AT_ONCE || near.has(at)),
  );
  const reveal = (side, index) => {
    const at = rows.findIndex((row) => row[side] === index);
    [...gaps].find((it) => it.start <= at && at < it.end)?.open((other) => Math.abs(other - at) <= ROWS_AROUND);
    return drawn[at]?.children[side];
  };
  return { element, reveal };
}
