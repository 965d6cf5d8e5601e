// Shows messages, arguments and results: folded if long, with their spacing kept.

const FOLD_LINES = 16;
const FOLD_CHARACTERS = 1600;
/** A longer value is plain text, and is drawn so much at a time. */
const DRAWN_CHARACTERS = 200_000;
/** An array or object that is no wider stays on one line. */
const LINE_CHARACTERS = 72;

/** Marks what the search is for. @param {string} text @returns {Content} */
function highlighted(text) {
  if (!address.text || !address.whole) return text;
  const sought = new RegExp(`(${address.text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")})`, "i");
  return text.split(sought).map((part, at) => (at % 2 ? make("mark", {}, part) : part));
}

/** @param {HTMLElement} element @returns {HTMLElement} */
function folded(element) {
  const text = element.textContent;
  const lines = text.split("\n").length + Math.max(0, element.querySelectorAll("dt").length - 1);
  if (lines <= FOLD_LINES && text.length <= FOLD_CHARACTERS) return element;
  const more =
    lines > FOLD_LINES ? `Show all ${plural(lines, "line")}` : `Show all ${plural(text.length, "character")}`;
  const set = (isOpen) => {
    fold.classList.toggle("closed", !isOpen);
    Object.assign(button, { textContent: isOpen ? "Show less" : more, ariaExpanded: `${isOpen}` });
  };
  const onclick = () => {
    set(fold.classList.contains("closed"));
    if (fold.classList.contains("closed")) button.scrollIntoView({ block: "nearest" });
  };
  const button = make("button.quiet", { onclick });
  const fold = make("div.fold", { set }, make("div.folded", {}, element), button);
  set(element.querySelector("mark") !== null);
  return fold;
}

/** Colours the lines that a patch adds and removes. @param {string} text @returns {Content} */
function withChanges(text) {
  if (!/^(\*\*\* Begin Patch|@@ -\d)/m.test(text)) return highlighted(text);
  const colour = { "+": "ok", "-": "bad" };
  return text
    .split(/(?<=\n)/)
    .map((line) => (line[0] in colour ? make(`span.${colour[line[0]]}`, {}, highlighted(line)) : highlighted(line)));
}

/** @param {string} selector @param {string} text */
function longText(selector, text) {
  const from = (start) => {
    const end = start + DRAWN_CHARACTERS;
    const onclick = ({ target }) => target.replaceWith(from(end));
    return make(
      "span",
      {},
      withChanges(text.slice(start, end)),
      end < text.length &&
        make("button", { onclick }, `Show more of the other ${plural(text.length - end, "character")}`),
    );
  };
  return folded(make(selector, {}, from(0)));
}

/** @param {JsonNode} node @returns {number} Its width on one line. */
function lineWidth(node) {
  const own =
    node.children?.reduce((sum, child) => sum + lineWidth(child), 0) ??
    (node.text.includes("\n") ? Infinity : node.text.length);
  return (node.key?.length ?? -4) + 4 + own + 4;
}

/** @param {JsonNode} node @param {string} [indent] @returns {Content} */
function jsonText(node, indent = "") {
  if (node.kind === "literal") return make("span.literal", {}, highlighted(node.text));
  if (node.kind === "string")
    return make(`span.string.${node.text.includes("\n") ? "lines" : ""}`, {}, '"', highlighted(node.text), '"');
  const [open, close] = node.kind === "array" ? "[]" : "{}";
  const inner = `${indent}  `;
  const [first, between, last] =
    lineWidth({ ...node, key: undefined }) <= LINE_CHARACTERS
      ? ["", ", ", ""]
      : [`\n${inner}`, `,\n${inner}`, `\n${indent}`];
  const member = (child, at) => [
    at ? between : first,
    child.key !== undefined && [make("span.key", {}, highlighted(child.key)), ": "],
    jsonText(child, inner),
  ];
  return [open, node.children.map(member), last, close];
}

/** Arguments, a result or a fact. An object's members are rows, in which a string is shown as it is. @param {string} text */
function valueView(text) {
  // JSON with line breaks was laid out by its author.
  const node = text.length <= DRAWN_CHARACTERS && !text.trim().includes("\n") && readJson(text);
  if (!node) return text ? longText("pre.value", text) : make("pre.value.dim", {}, '""');
  if (node.kind === "array" || !node.children.length) return folded(make("pre.value", {}, jsonText(node)));
  // These keep their quotes, or they would look like something else.
  const isBare = ({ kind, text }) =>
    kind === "string" && !/^\s*(-?[\d.]+(e[+-]?\d+)?|true|false|null|)\s*$/i.test(text);
  const row = (child) => [
    make("dt", {}, highlighted(child.key)),
    make("dd", {}, isBare(child) ? withChanges(child.text) : jsonText(child)),
  ];
  return folded(make("dl.value", {}, node.children.map(row)));
}

/** The start of a value, for one line. @param {string} text */
function preview(text) {
  const PREVIEW_CHARACTERS = 300;
  const node = text.length <= DRAWN_CHARACTERS && readJson(text);
  const brief = (it) => it.text ?? (it.kind === "array" ? `[${members(it)}]` : `{${members(it)}}`);
  const members = (it) =>
    it.children
      .slice(0, 30)
      .map((child) => (child.key === undefined ? "" : `${child.key}: `) + brief(child))
      .join(", ");
  const line = !node ? text : node.kind === "object" ? members(node) : brief(node);
  return line.slice(0, PREVIEW_CHARACTERS).replace(/\s+/g, " ");
}
