// The package's diagnostics, placed in the one file that the editor holds.

import type { Diagnostic, Place, TestResult, Warning } from "trajc";

export interface Source {
  name: string;
  text: string;
}

export interface Range {
  from: number;
  to: number;
}

export interface Fix extends Range {
  insert: string;
}

export interface Problem extends Range {
  severity: "error" | "warning";
  code: string;
  message: string;
  label: string | null;
  hint: string | null;
  related: (Range & { label: string })[];
  fixes: Fix[];
}

/** One that is in a pack stands at the first of its places that the editor has, or else at the top. */
export function problemOf(diagnostic: Diagnostic, { name, text }: Source): Problem {
  const { severity, code, message, label, hint, file, line, fix, other_fixes = [] } = diagnostic;
  const rangeOf = ({ span }: Pick<Place, "span">): Range => ({
    from: Math.min(span.start, text.length),
    to: Math.min(span.end, text.length),
  });
  const [first, ...others] = [diagnostic, ...diagnostic.related].filter((it) => it.file === name);
  const edits = file === name && fix ? [fix, ...other_fixes] : [];
  return {
    ...(first ? rangeOf(first) : { from: 0, to: 0 }),
    severity,
    code,
    message: file === name ? message : `${message} (${file}:${line})`,
    label: first?.label ?? label,
    hint,
    related: others.map((place) => ({ ...rangeOf(place), label: place.label })),
    fixes: edits.map((edit) => ({ ...rangeOf(edit), insert: edit.replacement })),
  };
}

export function problemsOf(warnings: readonly Warning[], source: Source): Problem[] {
  return warnings.flatMap(({ diagnostic }) => (diagnostic ? problemOf(diagnostic, source) : []));
}

export function failedTest(
  { line, reason, text: statement }: TestResult,
  { text }: Source,
): Problem {
  const lines = text.split("\n", line);
  const to = lines.join("\n").length;
  return {
    from: to - (lines.at(-1)?.length ?? 0),
    to,
    severity: "error",
    code: "test",
    message: `\`${statement}\` does not hold`,
    label: reason,
    hint: null,
    related: [],
    fixes: [],
  };
}
