import { fill, html, prose } from "./dom.ts";

/** Why a pane does not show the result of what is in the editor. */
export interface Status {
  tone: "busy" | "outdated" | "failed";
  message: string;
}

export function showStatus(place: HTMLElement, status?: Status): void {
  // Drawing it again would restart its delay, and have a screen reader repeat it.
  if (status && place.textContent === status.message) return;
  fill(
    place,
    status &&
      html("div", { class: `banner ${status.tone}` }, html("p", {}, ...prose(status.message))),
  );
}
