//! `trajc diff` does not pass what it could not have failed.

use serde_json::{Value, json};

use crate::diff_command::{diff, run, trials};
use crate::support::{Output, folder, read, trajc_in};

fn headline(output: &Output) -> &str {
    output.stdout.lines().next().unwrap().split_once("  ").unwrap().1
}

fn finished(case: &str, trial: usize, grade: impl Into<Value>) -> String {
    let run = json!({"case_id": case, "trial": trial, "grade": grade.into(), "trajectory": ["a"]});
    format!("{run}\n")
}

/// As `trajc run` saves it.
fn crashed(case: &str, trial: usize) -> String {
    let meta = json!({"trajc_crash": "the agent crashed"});
    let run = json!({"case_id": case, "trial": trial, "grade": "fail", "metadata": meta, "trajectory": []});
    format!("{run}\n")
}

fn ten(trial: impl Fn(usize) -> String) -> String {
    (0..10).map(trial).collect()
}

/// Each shared case's id and the candidate's crashes in it.
fn crashes(baseline: &str, candidate: &str) -> Value {
    let report = diff(baseline, candidate, &["--format=json"]).json();
    assert_eq!([&report["only_in_baseline"], &report["only_in_candidate"]], [&json!([]); 2]);
    let entries = report["case_diffs"].as_array().unwrap().iter();
    entries.map(|it| (it["case_id"].as_str().unwrap(), it["candidate_crashes"].clone())).collect()
}

#[test]
#[cfg(unix)]
fn crashes_saved_by_run_are_a_regression_with_or_without_names_grades_and_rules() {
    for facts in ["", r#""case_id": "x","#, r#""case_id": "x", "grade": "pass","#] {
        let files = folder(&[]);
        for (file, survivors) in [("old", 10), ("new", 1), ("dead", 0)] {
            let agent = format!(
                r#"[ $TRAJC_TRIAL -lt {survivors} ] && echo '{{{facts} "trajectory": ["a"]}}'"#
            );
            let flags = ["run", "-e", "called a", "-n10", "--save", file, "--", "sh", "-c", &agent];
            trajc_in(files.path(), &flags, "");
        }
        for rules in [&[][..], &["-e", "called a"]] {
            let diff = |old, new| {
                trajc_in(files.path(), &[&["diff", "--strict", old, new], rules].concat(), "")
            };
            let output = diff("old", "new");
            assert!(output.status == 2 && output.stdout.contains("0/10 → 9/10"), "{output}");
            assert_eq!(diff("old", "dead").status, 2, "{facts} {rules:?}");
            assert!(diff("new", "old").stdout.contains("1  improvement"), "{facts} {rules:?}");
        }
    }
}

#[test]
fn a_crash_counts_against_the_cases_that_its_trial_would_have_run() {
    let both = |trial| finished("x", trial, true) + &finished("y", trial, true);
    let candidate = ten(|trial| match trial {
        0..3 => crashed("default", trial),
        3 => crashed("x", trial),
        _ => both(trial),
    });
    assert_eq!(crashes(&ten(both), &candidate), json!({"x": 4, "y": 4}));
    assert_eq!(crashes(&both(0), &candidate), json!({"x": 4, "y": 4}));
    assert_eq!(crashes(&candidate, &candidate), json!({"x": 4, "y": 4}));

    let by_turns = |trial: usize| finished(["x", "y"][trial % 2], trial, true);
    let candidate = ten(|it| if it % 2 == 1 { crashed("default", it) } else { by_turns(it) });
    assert_eq!(crashes(&ten(by_turns), &candidate), json!({"x": null, "y": 5}));

    let output = diff(&by_turns(0), &(by_turns(0) + &crashed("z", 0)), &["--strict"]);
    output.assert_refused(&["crashed in 1 run", "`z`"]);
}

#[test]
fn one_crash_is_a_regression_on_its_own_and_noise_among_ten() {
    assert_eq!(diff(&finished("x", 0, ()), &crashed("x", 0), &[]).status, 2);
    assert_eq!(diff(&finished("x", 0, true), &crashed("x", 0), &[]).status, 2);
    let good = |trial| finished("x", trial, true);
    let candidate = ten(|trial| if trial == 4 { crashed("default", trial) } else { good(trial) });
    let output = diff(&ten(good), &candidate, &["--strict"]);
    assert!(output.status == 0 && output.stdout.contains("1 of 10 runs crashed"), "{output}");
}

#[test]
fn a_lost_grade_draws_a_warning() {
    let candidate = ten(|trial| finished("x", trial, (trial < 5).then_some(true)));
    let output = diff(&ten(|trial| finished("x", trial, true)), &candidate, &[]);
    assert_eq!(headline(&output), "NO REGRESSION with 1 warning");
    assert!(output.stderr.contains("no grade for 5 runs"), "{output}");
}

#[test]
fn superseded_runs_warn_if_they_differ_and_can_all_be_counted() {
    let good = run("x", "pass", "a");
    for (bad, rules) in [(run("x", "fail", "a"), "called a"), (run("x", "pass", "b"), "never b")] {
        let (baseline, candidate) = (good.repeat(10), bad.repeat(9) + &good);
        let diff = |flags: &[&str]| diff(&baseline, &candidate, &[&["-e", rules], flags].concat());
        assert_eq!(headline(&diff(&[])), "NO REGRESSION with 1 warning");
        diff(&["--strict"]).assert_refused(&["candidate", "superseded 9 runs", "--repeats trials"]);
        assert_eq!(diff(&["--strict", "--repeats", "trials"]).status, 2);
    }
    assert_eq!(diff(&good.repeat(3), &good.repeat(2), &["--strict"]).status, 0);
}

#[test]
fn single_runs_are_judged_singly_unless_most_cases_have_more() {
    let status = |repeated: usize| {
        let others = trials(&vec![3; repeated], 3) + &run("y", "pass", "a");
        diff(&(run("x", "pass", "a") + &others), &(run("x", "fail", "a") + &others), &[]).status
    };
    assert_eq!([0, 1, 2, 3].map(status), [2, 2, 2, 0]);

    let single = run("x", "pass", "a");
    let output = diff(&single, &single, &["--strict"]);
    assert!(output.status == 0 && output.stdout.contains("noise cannot be told apart"), "{output}");
    diff(&(trials(&[1], 1) + &single), &(trials(&[0], 2) + &single), &["--strict"])
        .assert_refused(&["1 case got worse"]);
}

#[test]
fn a_gate_that_could_not_fail_is_inconclusive_in_every_report() {
    let (ungraded, failing) = (run("x", (), "a"), run("x", "fail", "a"));
    for (baseline, candidate, rules, reason) in [
        (&ungraded, &ungraded, &[][..], "no case is graded"),
        (&ungraded, &ungraded, &["-e", "warn called a"], "no case is graded"),
        (&run("x", "pass", "a"), &ungraded, &[], "no case is graded"),
        (&failing, &failing, &["-e", "never a"], "the baseline passes no"),
        (&trials(&[2], 2), &trials(&[0], 2), &[], "too few"),
        (&trials(&[2], 2), &trials(&[2], 2), &[], "too few"),
    ] {
        let files = folder(&[("old", baseline.as_bytes()), ("new", candidate.as_bytes())]);
        let flags = [&["diff", "old", "new", "--json", "j", "-o", "markdown=m"], rules].concat();
        assert_eq!(trajc_in(files.path(), &flags, "").status, 0);
        let output = trajc_in(files.path(), &[&flags[..], &["--strict"]].concat(), "");
        output.assert_refused(&[reason]);
        assert_eq!(headline(&output), "INCONCLUSIVE");
        assert!(read(files.path().join("m")).starts_with("## ⚠️ `old` → `new`: INCONCLUSIVE"));
        let report: Value = serde_json::from_str(&read(files.path().join("j"))).unwrap();
        assert_eq!(report["verdict"], "inconclusive");
        assert!(report["warnings"][0]["message"].as_str().unwrap().contains(reason));
    }
}

/// These are the figures in `docs/statistics.md`.
#[test]
fn the_same_runs_are_inconclusive_exactly_where_failing_them_all_would_pass() {
    for (cases, count, rules, can_fail) in [
        (1, 2, 0, false),
        (2, 2, 0, true),
        (1, 3, 0, true),
        (1, 3, 1, true),
        (1, 3, 12, true),
        (1, 2, 12, false),
    ] {
        let rules: Vec<_> =
            (0..rules).map(|rule| format!("--rules=r{rule}: called lookup")).collect();
        let rules: Vec<_> = rules.iter().map(String::as_str).collect();
        let [good, bad] = [count, 0].map(|passes| trials(&vec![passes; cases], count));
        let outputs = [&good, &bad].map(|candidate| diff(&good, candidate, &rules));
        let expected = if can_fail { ["NO REGRESSION", "REGRESSION"] } else { ["INCONCLUSIVE"; 2] };
        assert_eq!(outputs.each_ref().map(headline), expected, "{cases} {count} {rules:?}");
    }
}
