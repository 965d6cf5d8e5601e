/** Strings become text nodes, so nothing that a user wrote is ever read as markup. */
export type Content = Node | string | false | undefined;

type Attributes = Record<string, string | number>;

function build<T extends Element>(element: T, attributes: Attributes, content: Content[]): T {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, `${value}`);
  fill(element, ...content);
  return element;
}

export function html<K extends keyof HTMLElementTagNameMap>(
  tag: K,
  attributes: Attributes = {},
  ...content: Content[]
): HTMLElementTagNameMap[K] {
  return build(document.createElement(tag), attributes, content);
}

export function svg(tag: string, attributes: Attributes = {}, ...content: Content[]): SVGElement {
  return build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, content);
}

export function button(
  attributes: Attributes,
  onClick: () => void,
  ...content: Content[]
): HTMLButtonElement {
  const element = html("button", { type: "button", ...attributes }, ...content);
  element.addEventListener("click", onClick);
  return element;
}

export function fill(element: Element, ...content: Content[]): void {
  element.replaceChildren(...content.filter((item) => item !== false && item !== undefined));
}

/** An element that `index.html` has. */
export function find<T extends HTMLElement = HTMLElement>(id: string): T {
  const element = document.getElementById(id);
  if (!element) throw new Error(`the page has no #${id}`);
  return element as T;
}

/** One of trajc's messages, which put code between backticks. */
export function prose(message: string): Content[] {
  return visible(message)
    .split(/`([^`\n]+)`/)
    .map((part, index) => (index % 2 ? html("code", {}, part) : part));
}

/** Spells out control characters and those that reorder text, as the report does. */
export function visible(text: string): string {
  return text.replace(
    /(?![\n\t])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu,
    (it) => `\\u{${it.charCodeAt(0).toString(16)}}`,
  );
}

export function plural(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}
