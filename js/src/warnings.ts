import { printWarning } from "#host";
import type { Diagnostic } from "./diagnostics.js";

/** Later releases may add kinds. */
export type WarningKind =
  | "spec"
  | "never_seen"
  | "unjudged"
  | "unread"
  | "skipped"
  | "set_aside"
  | "left_out"
  | "nothing_checked"
  | "no_grades"
  | "too_few_trials"
  | "superseded"
  | "unmatched"
  | "mixed_models"
  | "unenforced"
  | (string & {});

/** Why a result may mean less than it seems to. */
export interface Warning {
  readonly kind: WarningKind;
  /** One sentence, with the trace's text in it as it is. */
  readonly message: string;
  /** The rule that could not be judged or enforced. */
  readonly rule: string | null;
  /** Its place in the spec, if it is about one. */
  readonly diagnostic: Diagnostic | null;
  /** As the command prints it, which is safe for a terminal. */
  readonly rendered: string;
}

export type WarningHandler = (warning: Warning) => void;

const MOST_REMEMBERED = 1000;
const printed = new Set<string>();

/** The default handler. A loop over many runs would otherwise print the same words for each. */
export function printOnce({ kind, rendered }: Warning): void {
  // That a filter has left out runs is what the caller asked for.
  if (kind === "left_out" || printed.has(rendered)) return;
  if (printed.size >= MOST_REMEMBERED) printed.clear();
  printed.add(rendered);
  printWarning(rendered.replace(/^warning: /i, ""));
}
