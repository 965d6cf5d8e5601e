// A rule's example run, as a row of events.

import type { RunEvent, Trajectory } from "trajc";
import { type Content, html, plural, visible } from "./dom.ts";

const EVENTS_SHOWN = 24;

const spell = (facts: object): string[] =>
  Object.entries(facts).map(([key, value]) => visible(`${key}=${JSON.stringify(value)}`));

function describe(event: RunEvent): { name: string; details: string[] } {
  if ("role" in event) {
    const { role, text, ...rest } = event;
    return {
      name: role,
      details: [...(text ? [visible(JSON.stringify(text))] : []), ...spell(rest)],
    };
  }
  const { tool, span, status, args, ...rest } = { tool: undefined, span: undefined, ...event };
  const outcome = status === "ok" ? "ok " : status === "error" ? "failed " : "";
  const details = args === undefined ? [] : [visible(JSON.stringify(args))];
  return {
    name: visible(outcome + (tool ?? `span ${span}`)),
    details: [...details, ...spell(rest)],
  };
}

export function drawRun({ trajectory, ...facts }: Trajectory): Node {
  const groups: { event: RunEvent; key: string; times: number }[] = [];
  for (const event of trajectory) {
    const [key, last] = [JSON.stringify(event), groups.at(-1)];
    if (last?.key === key) last.times++;
    else groups.push({ event, key, times: 1 });
  }
  const dim = (text: string): Content => html("span", { class: "dim" }, text);
  const chips = groups.slice(0, EVENTS_SHOWN).map(({ event, times }) => {
    const { name, details } = describe(event);
    return html(
      "code",
      { class: "event" },
      name,
      ...details.map((it) => dim(` ${it}`)),
      times > 1 && ` ×${times}`,
    );
  });
  const more = groups.slice(EVENTS_SHOWN).reduce((sum, { times }) => sum + times, 0);
  return html(
    "div",
    { class: "run" },
    ...chips,
    trajectory.length === 0 && dim("a run with no steps"),
    more > 0 && dim(`and ${plural(more, "more event")}`),
    ...spell(facts).map((fact) => html("code", {}, fact)),
  );
}
