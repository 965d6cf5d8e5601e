// The library's HTML report, in a frame that cannot reach the page.

import { bridge } from "build:assets";
import type { FrameMessage } from "./bridge.ts";
import { html } from "./dom.ts";

export class Viewer {
  readonly #parent: HTMLElement;
  #frame: HTMLIFrameElement | undefined;
  #address = "";

  constructor(parent: HTMLElement, onDrag: () => void) {
    this.#parent = parent;
    addEventListener("message", ({ source, data }: MessageEvent<FrameMessage>) => {
      if (!source || source !== this.#frame?.contentWindow) return;
      if (data === "dragging") onDrag();
      else this.#address = data.address;
    });
  }

  /** The old report stays in view until the new one has loaded. Settles then, unless a newer one has come. */
  show(report: string): Promise<void> {
    const script = html("script", { "data-address": this.#address }, bridge);
    const frame = html("iframe", { class: "loading", title: "Report", sandbox: "allow-scripts" });
    frame.srcdoc = report.replace("</head>", () => `${script.outerHTML}</head>`);
    this.cancel();
    this.#parent.append(frame);
    return new Promise((resolve) => {
      const replace = (): void => {
        this.#frame?.remove();
        this.#frame = frame;
        frame.className = "";
        resolve();
      };
      frame.addEventListener("load", replace, { once: true });
    });
  }

  /** Drops a report that has not loaded yet. */
  cancel(): void {
    this.#parent.querySelector("iframe.loading")?.remove();
  }

  clear(): void {
    this.#parent.replaceChildren();
    this.#frame = undefined;
    this.#address = "";
  }
}
