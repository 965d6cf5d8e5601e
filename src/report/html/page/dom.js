// Builds elements. A string always becomes a text node, so nothing from a trace is read as markup.

/** @typedef {Node | string | number | boolean | null | undefined | Content[]} Content */

/** What a reader could not see, or what would reorder the text around it. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: it is there to find them
const INVISIBLE = /\r(?!\n)|[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ufffe\uffff]/g;

/** @param {string} text */
const visible = (text) => text.replace(INVISIBLE, (unit) => `\\u{${unit.charCodeAt(0).toString(16)}}`);

/**
 * Replaces an element's children. Whatever is not a node, text or a number is left out.
 * @param {HTMLElement} element
 * @param {...Content} content
 */
function fill(element, ...content) {
  element.replaceChildren();
  for (const child of content.flat(Infinity)) {
    if (child instanceof Node) element.append(child);
    else if (typeof child === "number" || (typeof child === "string" && child)) element.append(visible(`${child}`));
  }
  return element;
}

/**
 * @param {string} selector A tag and its classes, such as `span.badge.bad`.
 * @param {object} [properties]
 * @param {...Content} content
 * @returns {HTMLElement}
 */
function make(selector, properties = {}, ...content) {
  const [tag, ...classes] = selector.split(".");
  const element = Object.assign(document.createElement(tag), properties);
  element.classList.add(...classes.filter(Boolean));
  return fill(element, content);
}

/** @param {string} selector @returns {HTMLElement} */
const find = (selector) => document.querySelector(selector);

/** @param {number} number */
const digits = (number) => number.toLocaleString("en");

/** `1 run`, `2,000 runs` @param {number} count @param {string} noun */
const plural = (count, noun) => `${digits(count)} ${noun}${count === 1 ? "" : "s"}`;

/** @typedef {"ok" | "warn" | "bad" | "plain"} State */

/** @param {State} state @param {...Content} content */
const badge = (state, ...content) => make(`span.badge.${state}`, {}, content);

/** Colour is never the only sign of a state. @param {State} state */
function stateIcon(state) {
  const [sign, ariaLabel] = {
    ok: ["✓", "pass"],
    warn: ["!", "warning"],
    bad: ["✕", "fail"],
    plain: ["–", "no result"],
  }[state];
  return make(`span.icon.${state}`, { role: "img", ariaLabel }, sign);
}
