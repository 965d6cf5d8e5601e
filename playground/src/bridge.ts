// Runs in the report's frame, before the viewer. The frame is sandboxed, so it can only send messages.

export type FrameMessage = { address: string } | "dragging";

const tell = (message: FrameMessage): void => parent.postMessage(message, "*");

// A report that replaces another opens at the same view.
const address = document.currentScript?.dataset.address;
if (address) location.replace(`about:srcdoc${address}`);
addEventListener("hashchange", () => tell({ address: location.hash }));

// The viewer focuses what it opens, which would take the keyboard from the editor at each edit.
const { focus } = HTMLElement.prototype;
HTMLElement.prototype.focus = function (options?: FocusOptions): void {
  if (document.hasFocus()) focus.call(this, options);
};

// The page sees no drag over a frame, until it covers the frame.
addEventListener(
  "dragenter",
  (event) => event.dataTransfer?.types.includes("Files") && tell("dragging"),
);
