/** Indices into the file's JavaScript string: `text.slice(start, end)` is what it points at. */
export interface Span {
  readonly start: number;
  readonly end: number;
}

/** A change to the text of a diagnostic's file. */
export interface Edit {
  readonly span: Span;
  readonly replacement: string;
}

export interface Place {
  readonly file: string;
  /** From 1. */
  readonly line: number;
  /** In characters, from 1. */
  readonly column: number;
  readonly span: Span;
  readonly label: string;
}

/** An error or a warning that points into a spec. */
export interface Diagnostic extends Place {
  /** Such as `unknown-keyword`. A code keeps its meaning in every release. */
  readonly code: string;
  readonly severity: "error" | "warning";
  readonly message: string;
  readonly related: readonly Place[];
  readonly hint: string | null;
  readonly fix: Edit | null;
  /** What else may have been meant. */
  readonly other_fixes?: readonly Edit[];
  /** Drawn with the spec's text, as the command prints it. */
  readonly rendered: string;
}

/** The text of each file of a spec, by name. */
export type Texts = Map<string, string>;

/** The library counts bytes of UTF-8, and JavaScript units of UTF-16. */
export function inUtf16(diagnostic: Diagnostic, texts: Texts): Diagnostic {
  const moved = <T extends { span: Span }>(item: T, file = diagnostic.file): T => {
    const text = texts.get(file);
    if (text === undefined) return item;
    return {
      ...item,
      span: { start: index(text, item.span.start), end: index(text, item.span.end) },
    };
  };
  const { related, fix, other_fixes } = diagnostic;
  return {
    ...moved(diagnostic),
    related: related.map((place) => moved(place, place.file)),
    fix: fix && moved(fix),
    ...(other_fixes && { other_fixes: other_fixes.map((edit) => moved(edit)) }),
  };
}

function index(text: string, bytes: number): number {
  return new TextEncoder().encodeInto(text, new Uint8Array(bytes)).read;
}
