//! The HTML report in a real browser. `CHROMIUM` names it, unless it is `chromium` on the path.

#![cfg(unix)]

use std::io::{BufRead, BufReader};
use std::os::unix::fs::MetadataExt;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::diff_command::diff;
use crate::reports::{HOSTILE, HOSTILE_RULES, runs_full_of};
use crate::support::{folder, read, trajc};

fn report(rules: &str, trace: &str, flags: &[&str]) -> String {
    trajc(&[&["check", "-e", rules, "--format=html", "-"], flags].concat(), trace).stdout
}

/// The page with a script in it, which can use what `browser.js` has.
fn driven(page: &str, script: &str) -> String {
    let tools = include_str!("browser.js");
    page.replace("</body>", &format!("<script>{tools} run(async () => {{ {script} }});</script>"))
}

/// Opens the page, and returns what its script returns.
fn open(page: &str) -> Value {
    let folder = folder(&[("report.html", page.as_bytes())]);
    let mut browser = Command::new(std::env::var_os("CHROMIUM").unwrap_or("chromium".into()));
    browser.args(["--headless", "--disable-gpu", "--disable-quic", "--no-first-run"]);
    browser.args(["--disable-background-networking", "--disable-component-update"]);
    browser.args(["--disable-sync", "--enable-logging=stderr", "--window-size=1300,900"]);
    // Chromium refuses to start as root with its sandbox on.
    browser.args((folder.path().metadata().unwrap().uid() == 0).then_some("--no-sandbox"));
    browser.arg(format!("--user-data-dir={}/profile", folder.path().display()));
    browser.arg(format!("file://{}/report.html", folder.path().display()));
    let mut browser = browser.stderr(Stdio::piped()).spawn().unwrap();
    let log = BufReader::new(browser.stderr.take().unwrap()).lines().map_while(Result::ok);
    let mut log = log.inspect(|line| println!("{line}"));
    let last = log.find(|line| line.contains("RESULT") || line.contains("Uncaught"));
    browser.kill().and_then(|()| browser.wait()).unwrap();
    let bytes: Vec<u8> =
        serde_json::from_str(last.unwrap().split("RESULT").nth(1).unwrap()).unwrap();
    serde_json::from_slice(&bytes).unwrap()
}

fn in_browser(page: &str, script: &str) -> Value {
    open(&driven(page, script))
}

const RULES: &str = "real_card: pay.card from profile; short: steps <= 2";

/// Case `a` has a trial that invents a card and one that does not. Case `b` is too long.
fn payments() -> String {
    let user = json!({"role": "user", "text": "Use my card\n  ending in 7334"});
    let profile = json!({"tool": "profile", "result": r#"{"card": "card_9530", "id": 12345678901234567890123}"#});
    let pay = |card| json!({"tool": "pay", "args": {"card": card, "memo": "one\n\ttwo"}});
    let run = |case, trial, grade, model, steps| {
        let meta = json!({"model": model});
        json!({"case_id": case, "trial": trial, "grade": grade, "metadata": meta, "trajectory": steps})
    };
    let runs = [
        run("a", 0, "pass", "m1", json!([profile, user, pay("card_7334")])),
        run("a", 1, "fail", "m1", json!([user, profile, pay("card_9530")])),
        run("b", 0, "fail", "m2", json!(["x", "y", "z"])),
    ];
    runs.map(|run| format!("{run}\n")).concat()
}

#[test]
#[ignore = "needs Chromium"]
fn a_rule_leads_to_a_whole_run_with_its_witness_and_back() {
    let script = "
        await click('#rules a', 'real_card');
        const failing = texts('#runs strong');
        await click('#runs a');
        const run = [location.hash, texts('.text'), texts('.witness dd'), texts('.related .name'), document.activeElement.ariaLabel];
        await click('.witness .related-links a');
        const related = texts('.current dd');
        await press('Escape');
        const closed = [find('#reader').hidden, document.activeElement.matches('#runs a')];
        await back();
        return [failing, run, related, closed, texts('.current .name')];";
    let address = "#view=runs&rule=real_card&case=a&trial=0";
    let run = json!([
        address,
        ["Use my card\n  ending in 7334"],
        ["card_7334", "one\n\ttwo"],
        ["profile"],
        "step 2"
    ]);
    assert_eq!(
        in_browser(&report(RULES, &payments(), &[]), script),
        json!([["a"], run, ["card_9530", "12345678901234567890123"], [true, true], ["profile"]])
    );
}

#[test]
#[ignore = "needs Chromium"]
fn the_controls_and_the_grid_agree() {
    let script = "
        const seen = [];
        const look = () => seen.push([texts('select.set option:checked'), find('#search').value, texts('#grid tbody th, .cell').join(' ')]);
        await click('#top a', 'Cases'); look();
        await choose('#filter-grade', 'Graded fail'); look();
        await click('#grid thead a', 'short'); look();
        await back(); look();
        await click('#clear');
        await type('9530'); look();
        await click('#search-whole'); look();
        await visit('view=cases&rule=gone'); look();
        return seen;";
    assert_eq!(
        in_browser(&report(RULES, &payments(), &[]), script),
        json!([
            [[], "", "a 1/2 1/2 2/2 b ✕ ✓ ✕"],
            [["Graded fail"], "", "a ✕ ✓ ✓ b ✕ ✓ ✕"],
            [["Breaks short (1)", "Graded fail"], "", "b ✕ ✓ ✕"],
            [["Graded fail"], "", "a ✕ ✓ ✓ b ✕ ✓ ✕"],
            [[], "9530", "a ✓ ✕ ✓"],
            [[], "9530", "a 1/2 1/2 2/2"],
            [["gone"], "", ""],
        ])
    );
}

#[test]
#[ignore = "needs Chromium"]
fn a_group_leads_to_its_own_runs_even_when_its_name_is_redacted() {
    let script = "
        const names = texts('#groups thead a');
        await click('#groups thead th:last-child a');
        return [names, texts('select.set option:checked'), texts('#grid tbody th')];";
    let trace = payments().replace("model", "customer");
    let seen = |flags: &[&str]| in_browser(&report(RULES, &trace, flags), script);
    assert_eq!(seen(&["--by=meta.customer"]), json!([["m1", "m2"], ["m2"], ["b"]]));
    assert_eq!(
        seen(&["--by=meta.customer", "--redact"]),
        json!([["group 1", "group 2"], ["group 2"], ["b"]])
    );
}

#[test]
#[ignore = "needs Chromium"]
fn a_new_failure_is_told_from_a_known_one() {
    let known = br#"{"version": 1, "known_failures": [{"case": "a", "rule": "real_card"}]}"#;
    let folder = folder(&[("known.json", known)]);
    let flag = format!("--known={}", folder.path().join("known.json").display());
    let script = "
        await click('.tile', 'new failure');
        const fresh = texts('#runs strong');
        await choose('#filter-rule', 'known failure');
        return [fresh, texts('#runs strong, #runs .badge')];";
    let seen = in_browser(&report(RULES, &payments(), &[&flag]), script);
    assert_eq!(seen, json!([["b"], ["a", "known"]]));
}

#[test]
#[ignore = "needs Chromium"]
fn two_trials_are_lined_up_by_their_steps() {
    let script = "
        await visit('case=a&trial=0');
        await choose('#compare', 'trial 1');
        const rows = [...document.querySelectorAll('.timeline .row')].map((row) => [...row.children].map((it) => it.ariaLabel));
        return [rows, texts('.differs')];";
    let user = "user message";
    let rows = json!([
        [null, user],
        ["step 1", "step 1"],
        [user, null],
        ["step 2", "step 2"],
        ["the end", "the end"]
    ]);
    assert_eq!(
        in_browser(&report(RULES, &payments(), &[]), script),
        json!([rows, ["other arguments", "other arguments"]])
    );
}

#[test]
#[ignore = "needs Chromium"]
fn a_regression_opens_with_both_sides() {
    let [baseline, candidate] =
        ["runs", "candidate"].map(|name| read(format!("examples/refund/{name}.jsonl")));
    let page = diff(&baseline, &candidate, &["-e", "ok lookup < refund", "--format=html"]).stdout;
    let script = "
        await click('.tile', 'regression');
        const row = texts('#grid tbody th, .cell');
        await click('#grid tbody a');
        return [texts('#verdict'), row, texts('.sides option:checked'), texts('.row > .witness:last-child .name')];";
    let sides = ["baseline: breaks no rule, graded pass", "candidate: breaks 1 rule, graded pass"];
    assert_eq!(
        in_browser(&page, script),
        json!([["REGRESSION"], ["refund_01", "✓", "✓→✕"], sides, ["refund"]])
    );
}

#[test]
#[ignore = "needs Chromium"]
fn a_hostile_trace_stays_text() {
    let script = "
        await click('#top a', 'Cases');
        await click('#grid tbody a');
        await press('e');
        const shown = ['#grid tbody th', '.text', '.witness dl', '.witness .name'].map((it) => texts(it)[0].includes('/pre><img'));
        return [document.images.length, shown, /[\\0\\x1b\\x9b]/.test(find('main').textContent)];";
    assert_eq!(
        in_browser(&report(HOSTILE_RULES, &runs_full_of(HOSTILE, HOSTILE), &[]), script),
        json!([0, [true, true, true, true], false])
    );
}

#[test]
#[ignore = "needs Chromium"]
fn the_last_of_many_failures_opens_even_if_its_run_did_not_fit() {
    let trace: String = (0..30_000)
        .map(|n| format!("{{\"case_id\": \"c{n}\", \"trajectory\": [\"t{}\"]}}\n", n % 2))
        .collect();
    let script = "
        const said = find('#left-out').textContent.includes('--html-size');
        await click('#rules a');
        await click('#last-page');
        await click('#runs li:last-child a');
        const last = [texts('.case-name'), texts('.failure .place'), texts('.command code')[0].endsWith('--case c29999')];
        await visit('view=cases&case=c20000');
        return [said, last, isInView('.selected .row-link'), isInView('#grid thead th'), document.querySelectorAll('*').length < 2000];";
    assert_eq!(
        in_browser(&report("never t1", &trace, &["--html-size=50KB"]), script),
        json!([true, [["Case c29999"], ["<stdin>:30000:38"], true], true, true, true])
    );
}

#[test]
#[ignore = "needs Chromium"]
fn a_long_run_is_drawn_around_its_witness() {
    let steps: Vec<&str> =
        (1..=20_000).map(|n| if n == 15_000 { "drop" } else { "read" }).collect();
    let trace = json!({"case_id": "a", "trajectory": steps}).to_string();
    let script = "
        await visit('case=a');
        await press('n');
        const witness = [document.activeElement.ariaLabel, isInView('.current'), isInView('#run-title')];
        await visit('case=a&event=9000');
        return [witness, document.activeElement.ariaLabel, texts('.event').length < 500];";
    assert_eq!(
        in_browser(&report("never drop", &trace, &[]), script),
        json!([["step 15000", true, true], "step 9000", true])
    );
}

#[test]
#[ignore = "needs Chromium"]
fn it_works_in_a_narrow_frame_that_has_no_address_of_its_own() {
    let tool = "mcp__a_server_with_a_long_name__and_a_tool_with_a_longer_one";
    let trace = payments().replace("\"pay\"", &format!("\"{tool}\""));
    let script = "
        const fits = () => [...document.querySelectorAll('html, #overview, .scroll')].every((it) => it.scrollWidth <= it.clientWidth);
        const overview = fits();
        await click('#top a', 'Runs');
        await type('');
        await type('use');
        await type('use my');
        await click('#runs a');
        const run = [location.href, fits(), find('.timeline li:nth-child(3) .args').offsetWidth > 200];
        await back();
        return [overview, run, find('#reader').hidden, find('#search').value];";
    let page = driven(&report("steps <= 2", &trace, &[]), script);
    let page = page.replace('&', "&amp;").replace('"', "&quot;");
    let run = json!(["about:srcdoc#view=runs&text=use+my&case=a&trial=0", true, true]);
    assert_eq!(
        open(&format!(
            r#"<meta charset="utf-8"><iframe sandbox="allow-scripts" width="375" height="700" srcdoc="{page}"></iframe>"#
        )),
        json!([true, run, true, "use my"])
    );
}

#[test]
#[ignore = "needs Chromium"]
fn a_summary_that_is_not_detailed_shows_each_first_failure() {
    let traces = trajc::Traces::new().text("runs", payments());
    let page = trajc::Spec::compile(RULES).unwrap().check_all(traces).unwrap().to_html();
    let script = "
        await click('#rules a', 'short');
        await click('#runs a');
        return [texts('#top nav a'), texts('.case-name'), texts('.failure .brief')];";
    assert_eq!(in_browser(&page, script), json!([["Overview", "Runs2"], ["Case b"], ["z"]]));
}
