// The trace, and what the rules make of it.

import { fill, find, plural, visible } from "./dom.ts";
import { Job } from "./jobs.ts";
import { type Status, showStatus } from "./status.ts";
import { Viewer } from "./viewer.ts";
import type { Problem, Source } from "./worker/problems.ts";

function sizeOf(files: File[]): string {
  const bytes = files.reduce((sum, { size }) => sum + size, 0);
  return bytes < 1 << 20 ? `${Math.ceil(bytes / 1024)} KB` : `${(bytes / (1 << 20)).toFixed(1)} MB`;
}

export class Report {
  readonly #viewer = new Viewer(find("viewer"), () => find("cover").removeAttribute("hidden"));
  readonly #check = new Job("check");
  #traces: File[] = [];

  get traces(): File[] {
    return this.#traces;
  }

  set traces(files: File[]) {
    this.#traces = files;
    this.#viewer.clear();
    this.suspend();
    const names = files.map(({ name }) => visible(name));
    fill(find("trace-name"), names.length === 1 ? names[0] : plural(names.length, "file"));
    find("trace-name").title = names.join("\n");
    fill(find("trace-size"), sizeOf(files));
    find("trace").hidden = find("viewer").hidden = files.length === 0;
    find("no-trace").hidden = files.length > 0;
  }

  /** Takes back the verdict, which was for other rules. */
  suspend(status: Status = { tone: "busy", message: "Checking…" }): void {
    this.#check.cancel();
    this.#viewer.cancel();
    if (this.#traces.length === 0) this.#show("");
    else this.#show(status.tone === "busy" ? "…" : "—", "", status);
  }

  /** Returns the warnings about the runs that have a place in the rules. */
  async check(source: Source): Promise<Problem[]> {
    this.suspend();
    if (this.#traces.length === 0) return [];
    const outcome = await this.#check.run(source, this.#traces);
    if ("error" in outcome) {
      this.#viewer.clear();
      this.#show("ERROR", "fail", {
        tone: "failed",
        message: `Nothing was checked.\n${outcome.error}`,
      });
      return [];
    }
    const { html, passed, warnings, problems } = outcome.value;
    await this.#viewer.show(html);
    if (!passed) this.#show("FAIL", "fail");
    else if (warnings > 0) this.#show(`PASS, ${plural(warnings, "warning")}`, "warned");
    else this.#show("PASS", "pass");
    return problems;
  }

  #show(verdict: string, tone = "", status?: Status): void {
    Object.assign(find("verdict"), { textContent: verdict, className: tone });
    showStatus(find("report-status"), status);
  }
}
