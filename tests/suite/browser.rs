//! The HTML report in a real browser. `CHROMIUM` names it, unless it is `chromium` on the path.

#![cfg(unix)]

use std::os::unix::fs::MetadataExt;
use std::process::Command;

use serde_json::{Value, json};

use crate::reports::{HOSTILE, HOSTILE_RULES, runs_full_of};
use crate::support::{folder, read, trajc};

/// Opens the report, and returns what `script` returns in it.
fn in_browser(rules: &str, trace: &str, script: &str) -> Value {
    let page = trajc(&["check", "-e", rules, "--format=html", "-"], trace).stdout;
    let driver = format!(
        "<script>{{
            const texts = (selector) => [...document.querySelectorAll(selector)].map((element) => element.textContent);
            const bytes = new TextEncoder().encode(JSON.stringify((() => {{ {script} }})()));
            document.documentElement.textContent = `RESULT[${{bytes}}]RESULT`;
        }}</script></body>"
    );
    let folder = folder(&[("report.html", page.replace("</body>", &driver).as_bytes())]);
    let mut browser = Command::new(std::env::var_os("CHROMIUM").unwrap_or("chromium".into()));
    browser.args([
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--disable-sync",
        "--dump-dom",
    ]);
    browser.args(["--disable-background-networking", "--disable-component-update"]);
    // Chromium refuses to start as root with its sandbox on.
    browser.args((folder.path().metadata().unwrap().uid() == 0).then_some("--no-sandbox"));
    browser.arg(format!("--user-data-dir={}/profile", folder.path().display()));
    let output =
        browser.arg(format!("file://{}/report.html", folder.path().display())).output().unwrap();
    let dom = String::from_utf8_lossy(&output.stdout);
    let bytes =
        dom.split("RESULT").nth(1).and_then(|list| serde_json::from_str::<Vec<u8>>(list).ok());
    serde_json::from_slice(
        &bytes.unwrap_or_else(|| panic!("{}", String::from_utf8_lossy(&output.stderr))),
    )
    .unwrap()
}

#[test]
#[ignore = "needs Chromium"]
fn a_cell_opens_its_timeline_with_the_witness_marked() {
    let script = "
        find('#failing').click();
        const cases = texts('#grid tbody th');
        document.querySelectorAll('#grid button')[1].click();
        return [texts('#rules td:nth-child(5)'), cases, texts('article strong'), texts('.witness td'), texts('.note')];";
    let seen = in_browser("ok lookup < refund", &read("examples/refund/runs.jsonl"), script);
    let (cases, witness) = (
        ["refund_07", "refund_11", "refund_16", "refund_18"],
        ["✗ 2", "refund", r#"{"id":"A-111","amount":59}"#],
    );
    assert_eq!(seen, json!([["80% (58–92)"], cases, ["refund_11"], witness, ["← failed"]]));
}

#[test]
#[ignore = "needs Chromium"]
fn a_hostile_trace_stays_text() {
    let script = "return [document.images.length, document.scripts.length, performance.getEntriesByType('resource').length,
        texts('#grid tbody th')[0].includes('/pre><img'), texts('.witness').length];";
    assert_eq!(
        in_browser(HOSTILE_RULES, &runs_full_of(HOSTILE, HOSTILE), script),
        json!([0, 3, 0, true, 1])
    );
}

#[test]
#[ignore = "needs Chromium"]
fn a_hundred_thousand_runs_make_a_small_page_that_can_be_searched() {
    let trace: String = (0..100_000)
        .map(|n| format!("{{\"case_id\": \"c{n}\", \"trajectory\": [\"t{}\"]}}\n", n % 2))
        .collect();
    let script = "
        const [small, all] = [document.querySelectorAll('*').length < 1000, texts('#case-pages span')];
        document.querySelectorAll('#case-pages button')[1].click();
        const second = texts('#grid tbody th')[0];
        find('#search').value = 'C99999';
        find('#search').dispatchEvent(new Event('input'));
        find('#grid button').click();
        return [small, all, second, texts('#grid tbody th'), texts('#detail .warn')[0].includes('first 1,000 failures')];";
    assert_eq!(
        in_browser("never t1", &trace, script),
        json!([true, ["1–50 of 100,000"], "c50", ["c99999"], true])
    );
}
