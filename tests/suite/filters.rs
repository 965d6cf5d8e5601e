//! `--where`: which runs it keeps, and what it says of the others.

use serde_json::{Value, json};

use crate::schemas::assert_valid;
use crate::support::{Output, folder, trajc, trajc_in};

fn lines(runs: &[Value]) -> String {
    runs.iter().map(|run| format!("{run}\n")).collect()
}

fn runs() -> String {
    lines(&[
        json!({"case_id": "a", "grade": "pass", "trajectory": ["lookup", "refund"]}),
        json!({"case_id": "b", "grade": "fail", "trajectory": ["refund"]}),
        json!({"case_id": "c", "grade": "pass", "trajectory": ["lookup"]}),
    ])
}

fn check(spec: &str, filters: &[&str], input: &str) -> Output {
    let filters = filters.iter().flat_map(|filter| ["--where", filter]);
    let command = ["check", "-e", spec, "--format", "json", "-"].into_iter().chain(filters);
    trajc(&Vec::from_iter(command), input)
}

fn warnings(output: &Output) -> Vec<String> {
    let report = output.json();
    let warnings = report["warnings"].as_array().unwrap();
    warnings.iter().map(|it| it["message"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn a_rule_of_any_kind_selects_and_all_must_hold() {
    for (filters, kept, status) in [
        (&["grade == \"pass\""][..], 2, 0),
        (&["called refund"], 2, 1),
        (&["not (lookup < refund)"], 1, 1),
        (&["called refund", "grade == \"pass\""], 1, 0),
        (&["called refund; steps == 2"], 1, 0),
    ] {
        let output = check("lookup < refund", filters, &runs());
        let report = output.json();
        assert_eq!((&report["runs"], &report["left_out"]), (&json!(kept), &json!(3 - kept)));
        assert_eq!((output.status, &*output.stderr), (status, ""), "{filters:?}");
        assert_valid("summary", &[report]);
    }
}

#[test]
fn every_report_counts_the_runs_left_out() {
    for format in ["text", "markdown", "github", "junit", "jsonl", "html"] {
        let command =
            ["check", "-e", "steps < 9", "--where", "steps == 2", "--format", format, "-"];
        let output = trajc(&command, runs());
        let all = output.stdout + &output.stderr;
        let counts = ["2 left out", "2 runs left out", r#""left_out" value="2""#];
        assert!(counts.iter().any(|count| all.contains(count)), "{format}");
    }
    for command in [&["show"][..], &["show", "--format", "jsonl"], &["infer"]] {
        let output = trajc(&[command, &["--where", "called lookup", "-"]].concat(), runs());
        assert!((output.stdout + &output.stderr).contains("1 run left out"), "{command:?}");
    }
}

#[test]
fn none_left_is_no_pass() {
    check("steps < 9", &["called refund", "never refund"], &runs()).assert_refused(&[
        "3 runs read",
        "`called refund` holds for 2",
        "`never refund` holds for 1",
    ]);
    for command in ["show", "infer"] {
        let output = trajc(&[command, "--where", "called refnud", "-"], runs());
        output.assert_refused(&["3 runs read", "did you mean `refund`"]);
    }
}

#[test]
fn a_bad_filter_is_diagnosed() {
    for (filter, words) in [
        ("grade = 1", "<where>:1:7"),
        ("", "no rule"),
        ("warn called a", "`warn`"),
        ("called a in 50% of runs", "a share of runs"),
        ("use std.git", "`use`"),
        ("called zap", "none of the declared tools"),
    ] {
        check("tools a, refund; steps < 9", &[filter], &runs()).assert_refused(&[words]);
    }
}

#[test]
fn it_has_the_specs_names_and_statuses() {
    let run = |result| json!({"trajectory": [{"tool": "refund", "result": result}]});
    let spec = "let pay = refund | credit; error when @result ~ /^Error/; steps < 9";
    let output = check(spec, &["called failed pay"], &lines(&[run("Error"), run("a"), run("b")]));
    assert_eq!((&output.json()["runs"], &*output.stderr), (&json!(1), ""));
}

#[test]
fn what_it_cannot_judge_is_a_warning() {
    assert!(warnings(&check("steps < 9", &["never refnud"], &runs()))[0].contains("`refnud`"));

    let pay = |amount| json!({"trajectory": [{"tool": "pay", "args": {"amount": amount}}]});
    let input = lines(&[pay(json!(500)), pay(json!("5,000"))]);
    let filter = "called pay(amount > 100)";
    assert!(warnings(&check("steps < 9", &[filter], &input))[0].contains("5,000"));
    let output = trajc(
        &["check", "-e", "steps < 9", "--where", filter, "--redact", "--strict", "-"],
        &input,
    );
    assert!(output.status == 3 && !(output.stdout + &output.stderr).contains("5,000"));

    let input = runs() + "[\"lookup\"]\n";
    let graded = "grade == \"pass\"";
    assert!(warnings(&check("steps < 9", &[graded], &input))[0].contains("1 run with no `grade`"));
    assert_eq!(warnings(&check("steps < 9", &["grade", graded], &input)), [""; 0]);

    let tagged = |tags| json!({"trajectory": ["a"], "metadata": {"tags": tags}});
    let input = lines(&[tagged(json!(["x"])), tagged(json!([]))]);
    assert_eq!(warnings(&check("steps < 9", &["meta.tags[*] == \"x\""], &input)), [""; 0]);
}

#[test]
fn an_unread_call_is_told_if_it_could_have_kept_its_run() {
    let hidden = json!({"type": "tool_use", "id": "t", "name": "refund", "input": {}});
    let input =
        runs() + &lines(&[json!({"grade": "fail", "trajectory": ["lookup"], "later": [hidden]})]);
    assert!(warnings(&check("steps < 9", &["called refund"], &input))[0].contains("not read"));
    assert_eq!(warnings(&check("steps < 9", &["grade == \"pass\""], &input)), [""; 0]);
}

#[test]
fn a_crash_goes_by_what_it_recorded() {
    let meta = json!({"trajc_crash": "timed out"});
    let input =
        runs() + &lines(&[json!({"grade": "fail", "trajectory": ["lookup"], "metadata": meta})]);
    let kept = check("steps < 9", &["called lookup"], &input);
    assert_eq!((kept.status, &kept.json()["crashed"]), (1, &json!(1)));
    assert!(
        warnings(&check("steps < 9", &["called refund"], &input))[0].contains("1 run that crashed")
    );
    for settled in ["never lookup", "grade == \"pass\""] {
        assert_eq!(warnings(&check("steps < 9", &[settled], &input)), [""; 0]);
    }
}

#[test]
fn a_diff_warns_where_the_filter_could_hide_a_regression() {
    let side = |grades: [&str; 2]| {
        let run = |(case, grade)| json!({"case_id": case, "grade": grade, "trajectory": ["a"]});
        lines(&Vec::from_iter(["x", "y"].into_iter().zip(grades).map(run))).into_bytes()
    };
    let [both, x, y] = [["pass", "pass"], ["pass", "fail"], ["fail", "pass"]].map(side);
    let files = folder(&[("both", &both), ("x", &x), ("y", &y)]);
    let diff = |old, new, filter| {
        trajc_in(files.path(), &["diff", old, new, "--where", filter, "--format", "json"], "")
    };
    let output = diff("both", "x", "grade == \"pass\"");
    assert!(warnings(&output).iter().any(|it| it.contains("(`y`), so it may hide")));
    assert_eq!(output.json()["left_out_in_candidate"], 1);
    assert_valid("diff", &[output.json()]);
    assert_eq!(warnings(&diff("both", "x", "case == \"x\"")), [""; 0]);
    diff("x", "y", "grade == \"pass\"").assert_refused(&["no case on both sides"]);
    diff("x", "both", "grade == \"fail\"").assert_refused(&["candidate", "2 runs read"]);
}
