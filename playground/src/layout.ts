// From the DOT that `explain` writes to the places of states and edges.

import { Graph, layout as runDagre } from "@dagrejs/dagre";

export interface Point {
  x: number;
  y: number;
}

export interface Label extends Point {
  lines: string[];
  width: number;
  height: number;
  /** The lines may end before this does. */
  text: string;
}

export interface State extends Point {
  name: string;
  kind: "accepting" | "waiting" | "dead";
  /** What leaves the automaton in this state. */
  loop?: Label;
}

export interface Edge {
  from: State;
  to: State;
  through: Point[];
  label: Label;
}

export type Direction = "right" | "down";

export interface Layout {
  direction: Direction;
  /** The first is the start. */
  states: State[];
  edges: Edge[];
}

export const RADIUS = 19;
export const LOOP_LENGTH = 30;
export const LINE_HEIGHT = 15;
/** Labels are set in a monospaced font, so they can be measured where there is no page. */
const CHARACTER_WIDTH = 7;
const MOST_LINES = 6;
const KINDS: Record<string, State["kind"]> = {
  doublecircle: "accepting",
  circle: "waiting",
  box: "dead",
};

const columns = (text: string): number =>
  text.length + (text.match(/[\u2e80-\ud7af\uff00-\uff60]/g)?.length ?? 0);

function labelOf(text: string, most: number): Label {
  const lines: string[] = [];
  for (const word of text.match(new RegExp(` ?[^ ]{1,${most + 10}}`, "gu")) ?? []) {
    const last = lines.pop() ?? "";
    lines.push(...(last && columns(last + word) > most ? [last, word.trimStart()] : [last + word]));
  }
  if (lines.length > MOST_LINES)
    lines.splice(MOST_LINES - 1, Infinity, `${lines[MOST_LINES - 1]} …`);
  const width = Math.max(0, ...lines.map(columns)) * CHARACTER_WIDTH + 10;
  return { x: 0, y: 0, text, lines, width, height: lines.length * LINE_HEIGHT + 4 };
}

function readDot(dot: string, direction: Direction): Layout {
  const states: State[] = [];
  for (const [, name = "", shape = ""] of dot.matchAll(/^ {2}(\d+) \[shape=(\w+)/gm)) {
    states[Number(name)] = { x: 0, y: 0, name, kind: KINDS[shape] ?? "waiting" };
  }
  const edges: Edge[] = [];
  for (const [, source, target, quoted = ""] of dot.matchAll(
    /^ {2}(\d+) -> (\d+) \[label="([^\n]*)"\];$/gm,
  )) {
    const [from, to] = [states[Number(source)], states[Number(target)]];
    if (!from || !to)
      throw new Error(`the automaton has no state for its edge from ${source} to ${target}`);
    const text = quoted.replace(/\\(.)/g, "$1");
    const label = labelOf(text, direction === "down" || from === to ? 16 : 24);
    if (from === to) from.loop = label;
    else edges.push({ from, to, through: [], label });
  }
  return { direction, states, edges };
}

export function layOut(dot: string, direction: Direction): Layout {
  const layout = readDot(dot, direction);
  const isRight = direction === "right";
  const graph = new Graph().setGraph({
    rankdir: isRight ? "LR" : "TB",
    nodesep: 20,
    edgesep: 18,
    ranksep: 56,
  });
  // Dagre routes loops badly. Each is drawn beside its state, in a box that keeps the state at its centre.
  for (const { name, loop } of layout.states) {
    const reach = loop ? LOOP_LENGTH + (isRight ? loop.height : loop.width) : 0;
    const [along, across] = [2 * RADIUS, 2 * (RADIUS + reach)];
    graph.setNode(
      name,
      isRight
        ? { width: Math.max(along, loop?.width ?? 0), height: across }
        : { width: across, height: Math.max(along, loop?.height ?? 0) },
    );
  }
  for (const { from, to, label } of layout.edges) {
    graph.setEdge(from.name, to.name, { width: label.width, height: label.height, labelpos: "c" });
  }
  runDagre(graph);
  for (const state of layout.states) {
    const { x, y } = graph.node(state.name);
    Object.assign(state, { x, y });
    if (!state.loop) continue;
    state.loop.x = isRight ? x : x + RADIUS + LOOP_LENGTH + state.loop.width / 2;
    state.loop.y = isRight ? y - RADIUS - LOOP_LENGTH - state.loop.height / 2 : y;
  }
  for (const edge of layout.edges) {
    const { x, y, points } = graph.edge(edge.from.name, edge.to.name);
    Object.assign(edge.label, { x, y });
    edge.through = points.slice(1, -1);
  }
  return layout;
}
