// What the scripts in browser.rs can use. It runs inside the report.

const texts = (selector) => [...document.querySelectorAll(selector)].map((element) => element.textContent.trim());

/** Waits until the page shows its address. */
const settled = () => started.then(() => showing);

function click(selector, text = "") {
  const element = [...document.querySelectorAll(selector)].find((it) => it.textContent.includes(text));
  element.focus();
  element.click();
  return settled();
}

function choose(selector, text) {
  const select = find(selector);
  select.selectedIndex = [...select.options].findIndex((option) => option.text.includes(text));
  select.dispatchEvent(new Event("change"));
  return settled();
}

function type(text) {
  find("#search").value = text;
  find("#search").dispatchEvent(new Event("input"));
  return settled();
}

function press(key) {
  document.activeElement.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
  return settled();
}

/** Changes the address from outside the page, as a person would. */
async function navigate(change) {
  // Events of earlier changes come first.
  await new Promise((resolve) => setTimeout(resolve, 100));
  const changed = new Promise((resolve) => addEventListener("hashchange", resolve, { once: true }));
  change();
  return changed.then(settled);
}
const visit = (hash) => navigate(() => (location.hash = hash));
const back = () => navigate(() => history.back());

/** Whether nothing covers the start of an element, and it is on the screen. */
function isInView(selector) {
  const { left, top } = find(selector).getBoundingClientRect();
  return find(selector).contains(document.elementFromPoint(left + 8, top + 8));
}

/** Writes the result to the browser's log, as bytes that need no escapes there. */
function run(test) {
  const finish = (result) => console.log(`RESULT[${new TextEncoder().encode(JSON.stringify(result))}]RESULT`);
  addEventListener("error", (event) => finish(event.message));
  addEventListener("unhandledrejection", (event) => finish(event.reason.stack));
  addEventListener("securitypolicyviolation", (event) => finish(`it asked for ${event.blockedURI}`));
  setTimeout(() => finish("it never finished"), 120_000);
  // Before the page has loaded, a new address would replace the present one.
  addEventListener("load", () => setTimeout(() => settled().then(test).then(finish)));
}
