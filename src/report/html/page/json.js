// Reads JSON for showing. `JSON.parse` would round long numbers, reorder keys and drop repeated ones.

/**
 * @typedef {object} JsonNode
 * @property {"string" | "literal" | "array" | "object"} kind
 * @property {string} [text] A string decoded, or a literal as it was written.
 * @property {string} [key] In an object.
 * @property {JsonNode[]} [children]
 */

const JSON_TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|[[\]{}]|[^\s[\]{}",:]+/g;
/** Anything deeper is shown as text. */
const JSON_DEPTH = 100;

/** @param {string} text @returns {?JsonNode} Nothing, unless it is an array or an object. */
function readJson(text) {
  if (!/^\s*[[{]/.test(text)) return null;
  try {
    JSON.parse(text);
  } catch {
    return null;
  }
  const open = [{ kind: "array", children: [] }];
  let key;
  for (const [token] of text.matchAll(JSON_TOKEN)) {
    const parent = open.at(-1);
    if (token === "]" || token === "}") {
      open.pop();
    } else if (parent.kind === "object" && key === undefined) {
      key = JSON.parse(token);
    } else {
      const kind = { "[": "array", "{": "object", '"': "string" }[token[0]] ?? "literal";
      const node = { kind, key };
      key = undefined;
      parent.children.push(node);
      if (kind === "string" || kind === "literal") node.text = kind === "string" ? JSON.parse(token) : token;
      else if (open.push(Object.assign(node, { children: [] })) > JSON_DEPTH) return null;
    }
  }
  return open[0].children[0];
}
