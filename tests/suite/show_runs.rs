//! `trajc show` with a spec, and the commands that reports print for it.

use std::path::Path;

use serde_json::json;

use crate::support::{Output, command, folder, trajc, trajc_in};

const RULES: &str = "looked_up: lookup < refund; warn short: steps <= 1";
const RUNS: &[u8] = br#"{"case_id": "a", "trial": 0, "grade": "pass", "trajectory": ["lookup"]}
{"case_id": "a", "trial": 1, "grade": "fail", "trajectory": ["refund", "bye"]}
{"case_id": "twice", "trajectory": ["lookup"]}
{"case_id": "twice", "trajectory": ["refund"]}
{"trajectory": ["refund"]}
{"case_id": "dead", "metadata": {"trajc_crash": "timed out"}, "trajectory": []}
"#;

fn show(arguments: &[&str]) -> Output {
    let files = folder(&[("runs.jsonl", RUNS), ("looked_up", RUNS)]);
    trajc_in(files.path(), &[&["show", "-e", RULES], arguments].concat(), "")
}

/// The lines at which the runs that were shown start.
fn lines_shown(output: &Output) -> Vec<usize> {
    assert_eq!(output.status, 0, "{output}");
    let headings = output.stdout.lines().filter(|line| !line.starts_with(' '));
    headings.filter_map(|line| line.rsplit(':').nth(1)?.parse().ok()).collect()
}

/// Runs each command in a report, as a shell would split it.
fn follow(report: &Output, folder: &Path) -> Vec<Output> {
    let commands = report.stdout.lines().filter_map(|line| line.split_once(": trajc "));
    let run = |(_, words)| {
        let words = shlex::split(words).unwrap();
        trajc_in(folder, &Vec::from_iter(words.iter().map(String::as_str)), "")
    };
    commands.map(run).inspect(|output| assert_eq!(output.status, 0, "{report}\n{output}")).collect()
}

#[test]
fn the_list_of_failing_runs() {
    insta::assert_snapshot!(show(&["runs.jsonl", "--failing"]));
    assert!(show(&["runs.jsonl", "--failing", "short"]).stdout.starts_with("2 of 6 runs fail"));
    assert!(show(&["runs.jsonl", "--failing", "steps <= 1"]).stdout.starts_with("2 of 6 runs"));
    show(&["runs.jsonl", "--failing", "lookedup"]).assert_refused(&["no rule", "`looked_up`"]);
    trajc(&["show", "-", "--failing"], RUNS).assert_refused(&["--spec"]);
}

#[test]
fn an_empty_list_says_whether_anything_was_checked() {
    let run = r#"[{"tool": "refund", "args": {"amount": "5,000"}}]"#;
    let list = |rule| trajc(&["show", "-", "-e", rule, "--failing"], run);
    assert!(list("a < b").stdout.contains("none gave it anything to check"));
    assert!(list("never refund(amount > 100)").stderr.contains("could not judge"));
}

#[test]
fn the_word_after_failing_may_be_the_trace() {
    let all = show(&["runs.jsonl", "--failing"]).stdout;
    assert_eq!(show(&["--failing", "runs.jsonl"]).stdout, all);
    assert!(show(&["--failing", "runs.jsonl", "runs.jsonl"]).stdout.starts_with("8 of 12"));
    // It is both a rule and a file.
    assert!(show(&["--failing", "looked_up"]).stdout.starts_with("4 of 6 runs fail a rule"));
    assert!(show(&["--failing", "looked_up", "runs.jsonl"]).stdout.contains("6 runs fail `looked"));
    assert!(trajc(&["show", "-e", RULES, "--failing", "-"], RUNS).stdout.starts_with("4 of 6"));
    show(&["--failing", "rnus.jsonl"]).assert_refused(&["no rule", "no such trace"]);
    show(&["--failing", "short"]).assert_refused(&["no trace was given"]);
}

#[test]
fn every_name_finds_its_run() {
    let names: [(&[&str], &[usize]); 9] = [
        (&["a"], &[1, 2]),
        (&["a", "--trial", "1"], &[2]),
        (&["a, trial 1"], &[2]),
        (&["twice"], &[3, 4]),
        (&["twi…", "--failing"], &[4]),
        (&["runs.jsonl:4"], &[4]),
        (&["./runs.jsonl:5:1"], &[5]),
        (&["runs.jsonl:5:17"], &[5]),
        (&["dead"], &[6]),
    ];
    for (name, lines) in names {
        assert_eq!(lines_shown(&show(&[&["runs.jsonl", "--case"], name].concat())), lines);
    }
    show(&["runs.jsonl", "--case", "a", "--trial", "7"]).assert_refused(&["7", "`a, trial 1`"]);
    show(&["runs.jsonl", "--case", "twice", "--trial", "0"]).assert_refused(&["runs.jsonl:4:1"]);
    show(&["runs.jsonl", "--case", "other.jsonl:4"]).assert_refused(&["`other.jsonl:4`"]);
}

#[test]
fn a_selection_can_be_saved() {
    let saved = show(&["runs.jsonl", "--failing", "looked_up", "--trial", "1", "--format=jsonl"]);
    let [run] = &saved.lines()[..] else { panic!("{saved}") };
    assert_eq!((&run["case_id"], &run["trial"]), (&json!("a"), &json!(1)));
}

#[test]
fn a_whole_run_has_every_mark() {
    let run = json!({"case_id": "c", "cost": 0.5, "metadata": {"model": "m"}, "trajectory": [
        {"role": "user", "text": "Two things:\r\n\t1. fix it\n\n\t2. ship it"},
        {"tool": "test", "result": "Error: 2 failed"},
        {"tool": "edit", "args": {"path": "a.rs"}, "status": "ok", "batch": 1},
        {"tool": "commit", "unfinished": true, "batch": 1},
    ]});
    let rules = r#"error when @result ~ /^Error/; tested: test < commit since edit else "Test."
        warn pushed: commit -> push; never rm"#;
    let show = |view| trajc(&["show", "-", "-e", rules, "--view", view], run.to_string()).stdout;
    insta::assert_snapshot!(show("run") + &show("witness"));
}

#[test]
fn lines_keep_to_the_width_and_full_cuts_nothing() {
    let text = format!("{} {} END", "word 語 ".repeat(400), "x".repeat(3000));
    let step = json!({"tool": "t", "args": {"text": text}, "result": text});
    let run = json!({"case_id": "c", "trajectory": [{"role": "user", "text": text}, step, "u"]});
    let files = folder(&[("r.json", run.to_string().as_bytes())]);
    let show = |columns: &str, flags: &[&str]| {
        let mut command = command(files.path());
        command.args(["show", "r.json", "-e", "never u", "--case", "c"]).args(flags);
        String::from_utf8(command.env("COLUMNS", columns).output().unwrap().stdout).unwrap()
    };
    let widest = |text: &str| text.lines().map(unicode_width::UnicodeWidthStr::width).max();
    for (columns, width) in [("60", 60), ("200", 200), ("1", 40), ("wide", 100)] {
        let cut = show(columns, &[]);
        assert!((width - 8..=width).contains(&widest(&cut).unwrap()), "{cut}");
        assert_eq!(cut.matches("more characters").count(), 3, "{cut}");
    }
    let full = show("60", &["--full"]);
    assert_eq!((widest(&full), full.matches('語').count()), (Some(60), 1200));
    assert_eq!(full.matches('x').count(), 9001);
    assert_eq!(show("", &["--full"]).matches(&text).count(), 3);
}

#[test]
fn the_commands_in_reports_work() {
    for case in ["it's $HOME", "-x", "a\u{1b}\n::b", "1:2", ""] {
        let run = |tool| json!({"case_id": case, "trajectory": [tool]}).to_string().into_bytes();
        let cases = json!({"case_id": case, "tier": "gold"}).to_string().into_bytes();
        let files = folder(&[("old", &run("a")), ("my new", &run("b")), ("cases.jsonl", &cases)]);
        let flags = ["-e", "never b\n# it's bad", "--cases", "cases.jsonl", "--where", "steps > 0"];
        for (report, commands) in [(&["check", "my new"][..], 1), (&["diff", "old", "my new"], 2)] {
            let report = trajc_in(files.path(), &[report, &flags].concat(), "");
            if case.is_empty() && report.status == 3 {
                continue;
            }
            let shown = follow(&report, files.path());
            assert_eq!(shown.len(), commands, "{report}");
            assert!(report.stdout.contains("--cases cases.jsonl --where 'steps > 0'"), "{report}");
            let last = &shown[commands - 1].stdout;
            assert!(
                last.contains("✗ 1  b") && (case.is_empty() || last.contains("gold")),
                "{last}"
            );
        }
    }
}

#[test]
fn a_command_shows_one_run_among_those_with_its_name() {
    let array = br#"[{"trajectory": ["a"]}, {"trajectory": ["b"]}]"#;
    let twice = b"{\"id\": 1, \"trajectory\": [\"a\"]}\n{\"id\": 1, \"trajectory\": [\"b\"]}";
    for runs in [&array[..], twice] {
        let files = folder(&[("runs", runs)]);
        for report in [&["check"][..], &["show", "--failing=never b"]] {
            let report = trajc_in(files.path(), &[report, &["-e", "never b", "runs"]].concat(), "");
            let shown = &follow(&report, files.path())[0];
            assert!(lines_shown(shown).len() == 1 && shown.stdout.contains("✗ 1  b"), "{shown}");
        }
    }
}

#[test]
fn a_grade_with_no_run_gets_no_command() {
    let [old, new] =
        [br#"{"case_id": "a", "grade": "pass"}"#, br#"{"case_id": "a", "grade": "fail"}"#];
    let report =
        trajc_in(folder(&[("old", old), ("new", new)]).path(), &["diff", "old", "new"], "");
    assert!(report.status == 2 && !report.stdout.contains("trajc show"), "{report}");
}

#[test]
fn standard_input_gets_no_command() {
    for format in ["text", "markdown", "junit", "github"] {
        let check =
            |trace| trajc(&["check", "-e", "never refund", "--format", format, trace], RUNS);
        assert!(!check("-").stdout.contains("trajc show"));
        assert!(check("examples/refund/runs.jsonl").stdout.contains("trajc show examples/refund"));
    }
}
