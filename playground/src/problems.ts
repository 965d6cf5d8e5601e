// Diagnostics, as marks in the editor and as a list under it.

import { type Diagnostic, setDiagnostics } from "@codemirror/lint";
import type { EditorView } from "@codemirror/view";
import { button, type Content, fill, find, html, plural, prose, visible } from "./dom.ts";
import { PROBLEMS_SHOWN } from "./limits.ts";
import type { Fix, Problem, Range } from "./worker/problems.ts";

function fixTitle(text: string, { from, to, insert }: Fix): Content[] {
  const code = (part: string): Node => html("code", {}, visible(part.trim()) || "space");
  if (from === to) return ["Insert ", code(insert)];
  return insert ? ["Change to ", code(insert)] : ["Remove ", code(text.slice(from, to))];
}

/** The problems are those of what the editor holds. After an edit, their buttons do nothing. */
export function showProblems(editor: EditorView, all: Problem[], allClear: string): void {
  const problems = all.slice(0, PROBLEMS_SHOWN);
  const { doc } = editor.state;
  const text = doc.toString();
  const whileCurrent = (act: () => void) => (): void => {
    if (editor.state.doc.eq(doc)) act();
    editor.focus();
  };
  const goTo = ({ from, to }: Range): Node => {
    const line = doc.lineAt(from);
    const column = [...text.slice(line.from, from)].length + 1;
    const select = whileCurrent(() =>
      editor.dispatch({ selection: { anchor: to, head: from }, scrollIntoView: true }),
    );
    return button(
      { class: "place", title: "Show in the editor" },
      select,
      `${line.number}:${column}`,
    );
  };
  const fixButton = (fix: Fix): Node => {
    const apply = whileCurrent(() =>
      editor.dispatch({ changes: fix, selection: { anchor: fix.from + fix.insert.length } }),
    );
    return button({ class: "fix" }, apply, ...fixTitle(text, fix));
  };
  const describe = ({ message, label, hint, related, fixes }: Problem): HTMLElement =>
    html(
      "div",
      { class: "problem" },
      html("p", { class: "message" }, ...prose(message)),
      ...[label, hint].map((note) => !!note && html("p", { class: "dim" }, ...prose(note))),
      ...related.map((other) =>
        html("p", { class: "dim" }, goTo(other), " ", ...prose(other.label)),
      ),
      fixes.length > 0 && html("p", { class: "fixes" }, ...fixes.map(fixButton)),
    );
  const row = (problem: Problem): Node =>
    html(
      "li",
      {},
      html("span", {
        class: `sign ${problem.severity}`,
        role: "img",
        "aria-label": problem.severity,
      }),
      describe(problem),
      html(
        "span",
        { class: "where" },
        goTo(problem),
        html("span", { class: "code" }, problem.code),
      ),
    );
  const mark = (problem: Problem): Diagnostic => {
    const { from, to, severity, message } = problem;
    return { from, to, severity, message, renderMessage: () => describe(problem) };
  };

  editor.dispatch(setDiagnostics(editor.state, problems.map(mark)));
  const more = all.length - problems.length;
  fill(
    find("problems"),
    ...problems.map(row),
    more > 0 && html("li", { class: "dim" }, `And ${more} more.`),
  );
  const counts = (["error", "warning"] as const)
    .map((severity) => ({ severity, count: all.filter((it) => it.severity === severity).length }))
    .filter(({ count }) => count > 0);
  fill(
    find("problem-count"),
    ...counts.map(({ severity, count }) =>
      html("span", { class: severity }, plural(count, severity)),
    ),
    counts.length === 0 && html("span", { class: "dim" }, allClear),
  );
}
