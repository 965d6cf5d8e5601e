// Lines up the events of two runs.

/** Pairs of events that are weighed. Longer runs are aligned a stretch at a time. */
const ALIGNED_AT_ONCE = 1500;

/** How much it is worth to put two events in one row. Steps count for more than talk. @param {RunEvent} a @param {RunEvent} b */
function likeness(a, b) {
  if (a.kind !== b.kind || a.name !== b.name) return 0;
  return a.kind === "step" ? 6 + 3 * (a.args === b.args) : 1 + (a.text === b.text);
}

/**
 * The heaviest common subsequence, with the other events in rows of their own.
 * @param {RunEvent[]} left
 * @param {RunEvent[]} right
 * @returns {[number | undefined, number | undefined][]}
 */
function alignStretch(left, right) {
  const best = Array.from({ length: left.length + 1 }, () => new Uint16Array(right.length + 1));
  const paired = (i, j) => {
    const worth = likeness(left[i], right[j]);
    return worth ? worth + best[i + 1][j + 1] : -1;
  };
  for (let i = left.length - 1; i >= 0; i--) {
    for (let j = right.length - 1; j >= 0; j--) best[i][j] = Math.max(paired(i, j), best[i + 1][j], best[i][j + 1]);
  }
  const rows = [];
  for (let i = 0, j = 0; i < left.length || j < right.length;) {
    if (i < left.length && j < right.length && best[i][j] === paired(i, j)) rows.push([i++, j++]);
    else if (i < left.length && best[i][j] === best[i + 1][j]) rows.push([i++, undefined]);
    else rows.push([undefined, j++]);
  }
  return rows;
}

/** @param {RunEvent[]} left @param {RunEvent[]} right @returns {(number | undefined)[][]} Each row's two indexes. */
function align(left, right) {
  const rows = [];
  for (let start = 0; start < Math.max(left.length, right.length); start += ALIGNED_AT_ONCE) {
    const [ours, theirs] = [left, right].map((events) => events.slice(start, start + ALIGNED_AT_ONCE));
    rows.push(
      ...alignStretch(ours, theirs).map((row) => row.map((index) => (index === undefined ? index : start + index))),
    );
  }
  return rows;
}
