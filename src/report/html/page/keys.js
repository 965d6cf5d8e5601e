// The keyboard.

const SHORTCUTS = [
  ["j", "Next row", () => stepRow(1)],
  ["k", "Previous row", () => stepRow(-1)],
  ["n", "Next witness", () => stepWitness(1)],
  ["p", "Previous witness", () => stepWitness(-1)],
  ["e", "Expand or collapse all", () => toggleAll()],
  ["/", "Search", () => startSearch()],
  ["Escape", "Close the run", () => "case" in address && closeReader()],
  ["?", "These keys", () => find("#keys").togglePopover()],
];

/** Opens the row after the selected one, or before it. @param {1 | -1} by */
function stepRow(by) {
  if (!shown.items || !address.view) return;
  const at = shown.items.indexOf(selectedItem());
  const item = shown.items[at < 0 ? (shown.page - 1) * ROWS_IN_A_PAGE : at + by];
  if (item) go(address.view === "runs" ? opening(item) : openingRow(item, shown.matches));
}

async function startSearch() {
  if (!find("#search").offsetParent) go({ ...opening(), view: address.view ?? "runs" });
  await showing;
  find("#search").focus();
}

/** Arrows move among the rows' links, so that Tab has one stop for each row. @param {KeyboardEvent} event */
function neighbour({ key, target }) {
  if (target.id === "search") return ["Enter", "ArrowDown"].includes(key) ? find("#rows .row-link") : undefined;
  const row = target.closest("#grid tbody tr, #runs li");
  if (!row) return undefined;
  const links = [...row.querySelectorAll("a")];
  const inRow = (other) =>
    other?.cells?.[target.closest("th, td").cellIndex].querySelector("a") ?? other?.querySelector("a");
  return {
    ArrowLeft: links[links.indexOf(target) - 1],
    ArrowRight: links[links.indexOf(target) + 1],
    ArrowUp: inRow(row.previousElementSibling),
    ArrowDown: inRow(row.nextElementSibling),
  }[key];
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  const isTyping = event.target.matches("input[type=search], select");
  const isClosingHelp = event.key === "Escape" && find("#keys").matches(":popover-open");
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || isClosingHelp) return;
  const next = neighbour(event);
  const act = next ? () => next.focus() : !isTyping && SHORTCUTS.find(([key]) => key === event.key)?.[2];
  if (!act) return;
  event.preventDefault();
  act();
}

function keysHelp() {
  const row = ([key, text]) => [make("dt", {}, make("kbd", {}, key)), make("dd", {}, text)];
  const help = make(
    "dl.card.facts",
    { id: "keys", popover: "auto" },
    [...SHORTCUTS, ["← ↑ ↓ →", "Move in the rows"]].map(row),
  );
  return [make("button.quiet", { id: "keys-button", popoverTargetElement: help }, "Keys"), help];
}
