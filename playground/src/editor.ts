import { closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, isolateHistory } from "@codemirror/commands";
import { bracketMatching } from "@codemirror/language";
import { lintKeymap } from "@codemirror/lint";
import { highlightSelectionMatches } from "@codemirror/search";
import {
  EditorView,
  highlightActiveLine,
  highlightActiveLineGutter,
  highlightSpecialChars,
  keymap,
  lineNumbers,
  placeholder,
} from "@codemirror/view";
import { colours } from "./colours.ts";

export interface EditorOptions {
  onEdit(): void;
  onMove(): void;
  onFormat(): void;
}

export function createEditor(
  parent: HTMLElement,
  { onEdit, onMove, onFormat }: EditorOptions,
): EditorView {
  const format = (): boolean => {
    onFormat();
    return true;
  };
  return new EditorView({
    parent,
    extensions: [
      colours,
      lineNumbers(),
      history(),
      bracketMatching(),
      closeBrackets(),
      highlightActiveLine(),
      highlightActiveLineGutter(),
      highlightSelectionMatches(),
      highlightSpecialChars(),
      placeholder("Write a rule, such as: lookup < refund"),
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ "aria-label": "Rules" }),
      keymap.of([
        { key: "Shift-Alt-f", run: format },
        ...closeBracketsKeymap,
        ...defaultKeymap,
        ...historyKeymap,
        ...lintKeymap,
      ]),
      EditorView.updateListener.of((update) => {
        if (update.docChanged) onEdit();
        if (update.selectionSet && !update.docChanged) onMove();
      }),
    ],
  });
}

/** One step that undo takes back. Only the part that differs is replaced, so the cursor stays if it can. */
export function setText(editor: EditorView, text: string): void {
  const [old, next] = [editor.state.doc.toString(), editor.state.toText(text).toString()];
  const shorter = Math.min(old.length, next.length);
  let [start, end] = [0, 0];
  while (start < shorter && old[start] === next[start]) start++;
  while (start + end < shorter && old.at(-1 - end) === next.at(-1 - end)) end++;
  editor.dispatch({
    changes: { from: start, to: old.length - end, insert: next.slice(start, next.length - end) },
    annotations: isolateHistory.of("full"),
  });
}
