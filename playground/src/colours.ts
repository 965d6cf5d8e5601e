// Runs the TextMate grammar that editors use, so the language's colours are defined once.

import {
  HighlightStyle,
  StreamLanguage,
  type StringStream,
  syntaxHighlighting,
} from "@codemirror/language";
import type { Extension } from "@codemirror/state";
import { Tag } from "@lezer/highlight";
import grammar from "../../grammar/traj.tmLanguage.json" with { type: "json" };

type Captures = Record<string, { name: string }>;

interface Pattern {
  include?: string;
  name?: string;
  match?: string;
  begin?: string;
  end?: string;
  captures?: Captures;
  beginCaptures?: Captures;
  patterns?: Pattern[];
}

interface Token {
  from: number;
  to: number;
  scope: string | undefined;
}

interface State {
  /** The patterns that have begun and not ended, the innermost last. */
  open: Pattern[];
  /** What is left of the current line. */
  tokens: Token[];
}

/** The start of a scope's name, and its CSS class. The first that fits is taken. */
const CLASSES = Object.entries({
  comment: "comment",
  string: "string",
  constant: "constant",
  "entity.name.section": "label",
  "keyword.operator": "operator",
  keyword: "keyword",
  storage: "keyword",
  "variable.other.property": "field",
  variable: "builtin",
  support: "builtin",
});

const repository: Record<string, Pattern> = grammar.repository;
const regexes = new Map<string, RegExp>();

function matchAt(source: string, line: string, at: number): RegExpExecArray | null {
  const regex = regexes.get(source) ?? new RegExp(source.replaceAll("\\h", "[0-9a-fA-F]"), "dy");
  regexes.set(source, regex);
  regex.lastIndex = at;
  return regex.exec(line);
}

function* choices(patterns: Pattern[] = []): Generator<Pattern> {
  for (const entry of patterns) {
    const pattern = (entry.include && repository[entry.include.slice(1)]) || entry;
    if (pattern.match ?? pattern.begin) yield pattern;
    else yield* choices(pattern.patterns);
  }
}

/** Reads one token, and returns where it ends. */
function advance(line: string, at: number, { open, tokens }: State): number {
  const inner = open.at(-1);
  const end = inner?.end !== undefined && matchAt(inner.end, line, at);
  if (end) {
    tokens.push({ from: at, to: at + end[0].length, scope: open.pop()?.name });
    return at + end[0].length;
  }
  for (const pattern of choices((inner ?? grammar).patterns)) {
    const found = matchAt(pattern.match ?? pattern.begin ?? "", line, at);
    if (!found?.[0]) continue;
    if (pattern.begin) open.push(pattern);
    const captures = pattern.captures ?? pattern.beginCaptures ?? { 0: pattern };
    for (const [group, { name }] of Object.entries(captures)) {
      const range = found.indices?.[Number(group)];
      if (range) tokens.push({ from: range[0], to: range[1], scope: name });
    }
    return at + found[0].length;
  }
  tokens.push({ from: at, to: at + 1, scope: inner?.name });
  return at + 1;
}

function token(stream: StringStream, state: State): string | null {
  if (stream.sol()) {
    // TextMate's `\w` has the letters of every script, and JavaScript's only those of ASCII.
    const line = stream.string.replace(/[^\p{ASCII}]/gu, (it) =>
      (/\p{XIDC}/u.test(it) ? "x" : "^").repeat(it.length),
    );
    state.tokens = [];
    for (let at = 0; at <= line.length; ) at = advance(line, at, state);
    state.tokens.reverse();
  }
  while ((state.tokens.at(-1)?.to ?? Infinity) <= stream.pos) state.tokens.pop();
  const next = state.tokens.at(-1);
  if (!next || next.from > stream.pos) {
    stream.pos = next?.from ?? stream.string.length;
    return null;
  }
  stream.pos = next.to;
  const name = CLASSES.find(([start]) => next.scope?.startsWith(start))?.[1];
  return name ? `traj-${name}` : null;
}

const tokenTable = Object.fromEntries(CLASSES.map(([, name]) => [`traj-${name}`, Tag.define()]));

export const colours: Extension = [
  StreamLanguage.define<State>({
    startState: () => ({ open: [], tokens: [] }),
    token,
    tokenTable,
    languageData: {
      commentTokens: { line: "#" },
      closeBrackets: { brackets: ["(", "[", "{", '"'] },
    },
  }),
  syntaxHighlighting(
    HighlightStyle.define(Object.entries(tokenTable).map(([name, tag]) => ({ tag, class: name }))),
  ),
];
