// An automaton that has been laid out, as SVG.

import { svg } from "./dom.ts";
import {
  type Edge,
  type Label,
  type Layout,
  LINE_HEIGHT,
  LOOP_LENGTH,
  type Point,
  RADIUS,
  type State,
} from "./layout.ts";

const START_LENGTH = 30;
const MARGIN = 8;
/** A drawing shrinks this far to fit its pane, and then scrolls. */
const SMALLEST_SCALE = 0.75;

const spell = (...points: Point[]): string =>
  points.map(({ x, y }) => `${x.toFixed(1)},${y.toFixed(1)}`).join(" ");

const moved = ({ x, y }: Point, angle: number, length: number): Point => ({
  x: x + Math.cos(angle) * length,
  y: y + Math.sin(angle) * length,
});

const angleTo = (from: Point, to: Point): number => Math.atan2(to.y - from.y, to.x - from.x);

function arrow(path: string, to: State): SVGElement {
  const marker = to.kind === "dead" ? "fatal" : "plain";
  return svg("path", { class: `arrow ${marker}`, d: path, "marker-end": `url(#${marker})` });
}

function marker(id: string): SVGElement {
  const size = { markerWidth: 9, markerHeight: 8, markerUnits: "userSpaceOnUse" };
  return svg(
    "marker",
    { id, class: id, refX: 8, refY: 4, orient: "auto", ...size },
    svg("path", { d: "M0,0 9,4 0,8z" }),
  );
}

function drawLabel({ x, y, width, height, lines, text }: Label): SVGElement {
  const top = y - ((lines.length - 1) * LINE_HEIGHT) / 2;
  return svg(
    "g",
    { class: "label" },
    svg("title", {}, text),
    svg("rect", { x: x - width / 2, y: y - height / 2, width, height, rx: 4 }),
    ...lines.map((line, index) => svg("text", { x, y: top + index * LINE_HEIGHT }, line)),
  );
}

/** A curve that runs along the layout's axis at each point on its way, and meets the states head on. */
function curve({ from, to, through, label }: Edge, axis: "x" | "y"): string {
  const sign = Math.sign(to[axis] - from[axis]);
  const shifted = (point: Point, by: number): Point => ({
    ...point,
    [axis]: point[axis] + sign * by,
  });
  const half = (axis === "x" ? label.width : label.height) / 2;
  const stops = through.flatMap((it) =>
    Math.abs(it[axis] - label[axis]) < 1 ? [shifted(it, -half), shifted(it, half)] : it,
  );
  const pull = (a: Point, b: Point): number => Math.abs(a[axis] - b[axis]) / 2;
  const [first = to, last = from] = [stops[0], stops.at(-1)];
  const [out, into] = [shifted(first, -pull(from, first)), shifted(last, pull(last, to))];
  const [start, end] = [
    moved(from, angleTo(from, out), RADIUS),
    moved(to, angleTo(to, into), RADIUS + 2),
  ];
  const middle = stops.slice(1).map((next, index) => {
    const previous = stops[index] ?? next;
    return `C${spell(shifted(previous, pull(previous, next)), shifted(next, -pull(previous, next)), next)}`;
  });
  return `M${spell(start)} Q${spell(out, first)} ${middle.join(" ")} Q${spell(into, end)}`;
}

function drawLoop(state: State, label: Label): SVGElement {
  const angle = angleTo(state, label);
  const at = (turn: number, length: number): Point => moved(state, angle + turn, length);
  const reach = RADIUS + LOOP_LENGTH * 1.4;
  const path = `M${spell(at(-0.45, RADIUS))} C${spell(at(-0.5, reach), at(0.5, reach), at(0.45, RADIUS + 2))}`;
  return svg("g", { class: "edge loop" }, arrow(path, state), drawLabel(label));
}

function drawState({ x, y, name, kind }: State): SVGElement {
  return svg(
    "g",
    { class: `state ${kind}` },
    svg("circle", { cx: x, cy: y, r: RADIUS }),
    kind === "accepting" && svg("circle", { cx: x, cy: y, r: RADIUS - 4 }),
    svg("text", { x, y }, kind === "dead" ? "fail" : name),
  );
}

/** The edges as sentences, for those who cannot see the drawing. */
function describe({ states, edges }: Layout): string {
  const name = (state: State): string =>
    state.kind === "dead" ? "failure" : `state ${state.name}`;
  return [
    ...edges.map(({ from, to, label }) => `From ${name(from)} to ${name(to)} on ${label.text}.`),
    ...states
      .filter((it) => it.kind === "accepting")
      .map((it) => `The run may end in ${name(it)}.`),
  ].join(" ");
}

export function draw(layout: Layout): SVGElement {
  const { direction, states, edges } = layout;
  const [axis, backwards] =
    direction === "right" ? (["x", Math.PI] as const) : (["y", -Math.PI / 2] as const);
  const starts = states
    .slice(0, 1)
    .map((it) => ({ it, tail: moved(it, backwards, RADIUS + START_LENGTH) }));
  const corners = ({ x, y }: Point, width: number, height: number): Point[] =>
    [-0.5, 0.5].map((side) => ({ x: x + side * width, y: y + side * height }));
  const labels = [...edges.map((it) => it.label), ...states.flatMap((it) => it.loop ?? [])];
  const points = [
    ...starts.map(({ tail }) => tail),
    ...states.flatMap((it) => corners(it, 2 * RADIUS, 2 * RADIUS)),
    ...labels.flatMap((it) => corners(it, it.width, it.height)),
    ...edges.flatMap((it) => it.through),
  ];
  const extent = (along: "x" | "y"): [number, number] => {
    const least = points.reduce((least, it) => Math.min(least, it[along]), Infinity);
    const most = points.reduce((most, it) => Math.max(most, it[along]), -Infinity);
    return [least - MARGIN, most - least + 2 * MARGIN];
  };
  const [[left, width], [top, height]] = [extent("x"), extent("y")];
  const style = `max-width: ${width}px; min-width: ${width * SMALLEST_SCALE}px`;
  return svg(
    "svg",
    {
      class: "automaton",
      viewBox: `${left} ${top} ${width} ${height}`,
      style,
      role: "img",
      "aria-label": describe(layout),
    },
    svg("defs", {}, marker("plain"), marker("fatal")),
    ...starts.map(({ it, tail }) => arrow(`M${spell(tail, moved(it, backwards, RADIUS + 2))}`, it)),
    ...edges.map((it) =>
      svg("g", { class: "edge" }, arrow(curve(it, axis), it.to), drawLabel(it.label)),
    ),
    ...states.map((it) => it.loop && drawLoop(it, it.loop)),
    ...states.map(drawState),
  );
}
