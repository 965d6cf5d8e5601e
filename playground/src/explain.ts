// Each rule in English. The open one also has its examples and its automaton.

import { button, type Content, fill, html, plural, prose, visible } from "./dom.ts";
import { draw } from "./drawing.ts";
import { Job } from "./jobs.ts";
import type { Direction } from "./layout.ts";
import { drawRun } from "./runs.ts";
import type { RuleNote } from "./worker/main.ts";

/** In a narrower pane than this, automata run downwards. */
const WIDE_PX = 560;

const note = (...content: Content[]): Node => html("p", { class: "dim" }, ...content);

export class Explanations {
  readonly #list: HTMLElement;
  readonly #layOut = new Job("layOut");
  #rules: RuleNote[] = [];
  #open = 0;
  #direction: Direction = "right";

  constructor(list: HTMLElement) {
    this.#list = list;
    new ResizeObserver(() => {
      const direction = list.clientWidth < WIDE_PX ? "down" : "right";
      if (list.clientWidth === 0 || direction === this.#direction) return;
      this.#direction = direction;
      this.#drawOpen();
    }).observe(list);
  }

  show(rules: RuleNote[]): void {
    const sameName = rules.findIndex(({ rule }) => rule === this.#rules[this.#open]?.rule);
    this.#open = sameName >= 0 ? sameName : Math.min(Math.max(this.#open, 0), rules.length - 1);
    this.#rules = rules;
    const row = ({ rule, english, states }: RuleNote, index: number): Node => {
      const heading = button(
        { class: "rule", "aria-expanded": "false" },
        () => this.#choose(index === this.#open ? -1 : index),
        html("code", { class: "name" }, visible(rule)),
        html("span", { class: "states" }, states !== null && plural(states, "state")),
        html("span", { class: "english" }, ...prose(english)),
      );
      return html("li", {}, heading);
    };
    fill(this.#list, ...rules.map(row));
    this.#drawOpen();
  }

  /** Opens the rule that starts on this line of the editor. */
  follow(line: number): void {
    const index = this.#rules.findIndex((rule) => rule.line === line);
    if (index >= 0 && this.#rules[this.#open]?.line !== line) this.#choose(index);
  }

  #choose(index: number): void {
    this.#open = index;
    this.#drawOpen().then(() => this.#list.children[index]?.scrollIntoView({ block: "nearest" }));
  }

  async #drawOpen(): Promise<void> {
    this.#list.querySelector(".detail")?.remove();
    this.#list.querySelector("[aria-expanded=true]")?.setAttribute("aria-expanded", "false");
    const [rule, row] = [this.#rules[this.#open], this.#list.children[this.#open]];
    if (!rule || !row) return;
    const figure = html("figure");
    const example = (title: string, run: RuleNote["passes"]): Node[] => [
      html("dt", { class: title.toLowerCase() }, title),
      html("dd", {}, run === null ? note("No such run was found.") : drawRun(run)),
    ];
    const examples = html(
      "dl",
      {},
      ...example("Passes", rule.passes),
      ...example("Fails", rule.fails),
    );
    row.firstElementChild?.setAttribute("aria-expanded", "true");
    row.append(html("div", { class: "detail" }, examples, figure));
    fill(figure, note("Drawing…"));
    fill(figure, ...(await this.#automatonOf(rule)));
  }

  async #automatonOf({ dot, states }: RuleNote): Promise<Content[]> {
    if (states === null)
      return [
        note("This rule reads data or facts that no finite automaton holds, so it has no drawing."),
      ];
    if (dot === null)
      return [note(`Its automaton has ${plural(states, "state")}, which is too many to draw.`)];
    const outcome = await this.#layOut.run(dot, this.#direction);
    if ("error" in outcome) return [note(`Its automaton could not be drawn: ${outcome.error}`)];
    return [
      html("div", { class: "canvas", tabindex: 0 }, draw(outcome.value)),
      html(
        "figcaption",
        { class: "dim" },
        "Each event follows one arrow. A run passes if it ends in a double circle.",
      ),
    ];
  }
}
