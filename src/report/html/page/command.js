// The command that shows a run in the terminal.

/** Quoted for a POSIX shell. @param {string} value */
function caseFlag(value) {
  const word = /^\w[\w./:,+@=-]*$/.test(value) ? value : `'${value.replaceAll("'", "'\\''")}'`;
  return `--case${value.startsWith("-") ? "=" : " "}${word}`;
}

/** By its case and trial, or by its place if those would not find just this run. @param {Run} run */
function runFlags(run) {
  const fits = (other) => other.side === run.side && (run.trial === undefined || other.trial === run.trial);
  // In a diff, one crash may stand for cases that it never started.
  const isNamed =
    cases.get(run.case).runs.filter(fits).length === 1 && !/\p{C}/u.test(run.case) && !(isDiff && run.crashed);
  return isNamed ? caseFlag(run.case) + (run.trial === undefined ? "" : ` --trial ${run.trial}`) : caseFlag(run.place);
}

/** Says that a run is not here whole, and how to read it. @param {Run} run */
function leftOutRun(run) {
  const prefix = report.show[SIDES.indexOf(run.side)];
  const command = `${prefix ?? `trajc show TRACE${report.rules.length ? " --spec SPEC" : ""}`} ${runFlags(run)}`;
  const why = report.partial
    ? "This report does not have the whole run."
    : ["The whole run did not fit in this report; ", make("code", {}, "--html-size"), " makes more room."];
  const copy = async () => {
    getSelection().selectAllChildren(code);
    // A frame may be refused the clipboard. The command is then at least selected.
    const copied = await navigator.clipboard?.writeText(command).then(
      () => true,
      () => false,
    );
    button.textContent = copied ? "Copied" : "Selected";
  };
  const [code, button] = [make("code", {}, command), make("button", { onclick: copy, ariaLive: "polite" }, "Copy")];
  return make(
    "div.notice",
    {},
    make("p", {}, why, prefix ? " This command shows it:" : " With the paths of the input, this command shows it:"),
    make("div.command", {}, code, button),
  );
}
