//! Tests on public traces, which are other people's and so not in this repository.
//!
//! `TRAJC_TRACES=FOLDER cargo test -- --ignored` runs them.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::diff_command::diff;
use crate::infer_command::{infer, infers_from};
use crate::support::{Output, assert_round_trip, json_lines, read, trajc};

pub fn trace(name: &str) -> String {
    let folder = std::env::var_os("TRAJC_TRACES")
        .expect("TRAJC_TRACES must name the folder of public traces");
    PathBuf::from(folder).join(name).to_str().unwrap().to_owned()
}

const AIRLINE: &str = "tau-bench/gpt-4o-airline.json";

#[test]
#[ignore = "needs the public traces"]
fn the_airline_rules_give_the_known_answers() {
    assert_known_answers("airline");
}

#[test]
#[ignore = "needs the public traces"]
fn the_airline_rules_about_values_give_the_known_answers() {
    assert_known_answers("airline-values");
}

#[track_caller]
fn assert_known_answers(name: &str) {
    let spec = format!("tests/conformance/{name}.traj");
    let output = trajc(&["check", &spec, &trace(AIRLINE), "--format", "jsonl"], "");
    let answer = |result: &Value| match (&result["passed"], &result["step"]) {
        (Value::Bool(true), _) => json!("pass"),
        (_, Value::Null) => json!("end"),
        (_, step) => step.clone(),
    };
    let answers = |line: &Value| line["results"].as_array().unwrap().iter().map(answer).collect();
    let ours: Vec<Value> = output.lines().iter().map(answers).collect();
    assert_eq!(ours, json_lines(&read(format!("tests/conformance/{name}-answers.jsonl"))));
    assert_eq!((output.status, output.stderr.as_str()), (1, ""));
}

#[test]
#[ignore = "needs the recordings of coding agents"]
fn one_spec_finds_what_each_coding_agent_broke() {
    let hosts = |name: &str| trace(&format!("../hosts/{name}"));
    let expected: serde_json::Map<_, _> =
        serde_json::from_str(&read(hosts("expected.json"))).unwrap();
    assert!(!expected.is_empty());
    for (name, answer) in expected {
        let (spec, log) = (hosts("coding.traj"), hosts(&format!("{name}/log")));
        let output = trajc(&["check", &spec, &log, "--format", "jsonl"], "");
        let [run] = &output.lines()[..] else { panic!("{name} is not one run\n{output}") };
        let broken = run["results"].as_array().unwrap().iter().filter(|it| it["passed"] == false);
        assert_eq!(
            Value::from_iter(broken.map(|it| it["rule"].clone())),
            answer["log_breaks"],
            "{name}"
        );
    }
}

#[test]
#[ignore = "needs the recordings of coding agents"]
fn one_hook_denies_the_right_calls_of_each_coding_agent() {
    let hosts = |name: &str| trace(&format!("../hosts/{name}"));
    let expected: serde_json::Map<_, _> =
        serde_json::from_str(&read(hosts("expected.json"))).unwrap();
    assert!(!expected.is_empty());
    for (name, answer) in expected {
        let hook = crate::hook_hosts::Hook::new(&read(hosts("coding.traj")));
        let denied = hook.replay(hosts(&name).as_ref());
        assert_eq!(Value::from(denied), answer["denied"], "{name}");
    }
}

/// The actions of the first two are only text, and the last is no agent's run.
const REFUSED: &[&str] = &["atif/openhands-hello-no-fc", "atif/terminus2", "other/mcp-"];

/// It names a sub-agent whose file is not among the samples.
const RIGHTLY_WARNED: &[&str] = &["atif/letta-tool-calls.json"];

/// Each sample's name, and for each of its runs the tools and the number of errors.
pub fn samples(expected: &str) -> serde_json::Map<String, Value> {
    let mut samples: serde_json::Map<_, _> = serde_json::from_str(&read(trace(expected))).unwrap();
    // Its answer counts two failed commands, and misses a patch that did not apply.
    if let Some(runs) = samples.get_mut("codex-rollout/toolpath-python.jsonl") {
        runs[0]["errors"] = 3.into();
    }
    // Its answer goes by the host's status, and misses a command that exited with 1.
    if let Some(runs) = samples.get_mut("other/gemini-cli-agtrace-session.json") {
        runs[0]["errors"] = 1.into();
    }
    // Its answer misses a `tool-error` part.
    if let Some(runs) = samples.get_mut("vercel/steps.json") {
        runs[0]["errors"] = 1.into();
    }
    samples
}

fn is_refused(name: &str) -> bool {
    REFUSED.iter().any(|start| name.starts_with(start))
}

fn readable() -> impl Iterator<Item = String> {
    let names = samples("expected.json").into_iter().map(|(name, _)| name);
    names.filter(|name| !is_refused(name))
}

/// What `expected.json` says of the runs that `show` printed.
pub fn outline(shown: &Output) -> Value {
    let outline = |run: &Value| {
        let steps = || {
            run["trajectory"].as_array().unwrap().iter().filter(|event| event["tool"].is_string())
        };
        let tools: Vec<&Value> = steps().map(|step| &step["tool"]).collect();
        json!({"tools": tools, "errors": steps().filter(|step| step["status"] == "error").count()})
    };
    shown.lines().iter().map(outline).collect()
}

#[test]
#[ignore = "needs the public traces"]
fn every_sample_gives_its_tools_and_errors_with_no_false_warning() {
    let mut wrong = Vec::new();
    for (name, expected) in samples("expected.json") {
        let output = trajc(&["show", "--format", "jsonl", &trace(&name)], "");
        let is_right = if is_refused(&name) {
            output.status == 3 && output.stderr.contains(&name)
        } else {
            outline(&output) == expected
                && output.stderr.is_empty() != RIGHTLY_WARNED.contains(&&*name)
        };
        wrong.extend((!is_right).then(|| format!("{name}: {}", output.stderr)));
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
#[ignore = "needs the public traces"]
fn every_sample_survives_the_native_format() {
    readable().for_each(|name| assert_round_trip(&trace(&name)));
}

#[test]
#[ignore = "needs the public traces"]
fn eval_lite_has_one_change_of_each_kind() {
    let output = trajc(
        &[
            "diff",
            &trace("eval-lite/baseline.jsonl"),
            &trace("eval-lite/candidate.jsonl"),
            "--format=json",
        ],
        "",
    );
    let keys = [
        "regressions",
        "improvements",
        "path_changed_same_grade",
        "only_in_baseline",
        "only_in_candidate",
    ];
    assert_eq!(
        (output.status, keys.map(|key| output.json()[key].as_array().unwrap().len())),
        (2, [1; 5])
    );
}

#[test]
#[ignore = "needs the public traces"]
fn pass_k_is_what_tau_bench_published() {
    let summary =
        trajc(&["check", "-e", "steps >= 0", &trace(AIRLINE), "--format=json"], "").json();
    assert_eq!(crate::rates::rounded(&summary["grade"]["pass_k"]), [0.420, 0.273, 0.220, 0.200]);
}

#[test]
#[ignore = "needs the public traces"]
fn the_same_agent_passes_the_gate_and_a_damaged_one_does_not() {
    let runs: Vec<Value> = serde_json::from_str(&read(trace(AIRLINE))).unwrap();
    let (baseline, mut candidate): (Vec<_>, Vec<_>) =
        runs.into_iter().partition(|run| run["trial"].as_u64() < Some(2));
    let status = |candidate: &[Value]| {
        diff(&json!(baseline).to_string(), &json!(candidate).to_string(), &[]).status
    };
    assert_eq!(status(&candidate), 0);
    for run in candidate.iter_mut().filter(|run| run["task_id"].as_u64().unwrap() % 2 == 0) {
        run["reward"] = json!(0);
    }
    assert_eq!(status(&candidate), 2);
}

#[test]
#[ignore = "needs the public traces"]
fn every_sample_gives_a_spec() {
    assert!(readable().filter(|name| infers_from(trace(name))).count() > 40);
}

/// How many of the good and of the bad runs of the other trials a spec from `trials` flags.
fn held_out(trials: [u64; 2]) -> [(usize, usize); 2] {
    let runs = trajc::read_runs(std::fs::File::open(trace(AIRLINE)).unwrap()).map(Result::unwrap);
    let (seen, unseen): (Vec<_>, Vec<_>) =
        runs.partition(|run| trials.contains(&run.trial().unwrap()));
    assert_eq!((seen.len(), unseen.len()), (100, 100));
    let spec = trajc::Spec::compile(&infer(&seen)).unwrap();
    let [good, bad] = [true, false].map(|grade| {
        let runs = unseen.iter().filter(|run| run.grade() == Some(grade));
        (runs.clone().filter(|run| !spec.check(run).passed()).count(), runs.count())
    });
    println!("trials {trials:?} flag {good:?} of the other good runs and {bad:?} of the bad");
    [good, bad]
}

#[test]
#[ignore = "needs the public traces"]
fn a_spec_inferred_from_two_trials_tells_the_bad_runs_of_the_others() {
    let [good, bad] = held_out([0, 1]);
    assert!(good.0 * 100 <= good.1 * 15 && bad.0 * 100 >= bad.1 * 25, "{good:?} {bad:?}");
}

#[test]
#[ignore = "needs the public traces"]
fn a_spec_inferred_from_the_reverse_split_flags_bad_runs_more_than_good_ones() {
    let [good, bad] = held_out([2, 3]);
    assert!(bad.0 * good.1 > good.0 * bad.1, "{good:?} {bad:?}");
}

#[test]
#[ignore = "needs the public traces"]
fn from_a_failing_rate_to_a_gate() {
    let first = read("tests/conformance/airline.traj");
    let wide = first.replace(r"\byes\b", r"\b(yes|go ahead|proceed)\b");
    let tested = format!("{wide}\ntest confirmed fails in \"pinned.jsonl\"\n");
    let specs = [("first", &first), ("wide", &wide), ("tested", &tested)];
    let files = crate::support::folder(&specs.map(|(name, text)| (name, text.as_bytes())));
    let trajc = |arguments: &[&str]| crate::support::trajc_in(files.path(), arguments, "");
    let runs = &trace(AIRLINE);

    let list = trajc(&["show", "--spec", "first", "--failing", "confirmed", runs]).stdout;
    assert!(list.starts_with("43 of 200 runs fail"), "{list}");
    for row in list.lines().skip(3).take(43).step_by(14) {
        let row = Vec::from_iter(row.split_whitespace());
        let run = trajc(&["show", runs, "--spec", "first", "--case", row[0], "--trial", row[1]]);
        assert_eq!(run.stdout.matches("✗ confirmed").count(), 2, "{run}");
    }
    let marked = trajc(&["show", runs, "--spec=first", "--failing=confirmed", "--view=witness"]);
    assert_eq!(marked.stdout.matches("✗ confirmed").count(), 43);

    let changes = trajc(&["compare", "first", "wide", runs, "--format", "json"]).json();
    let count = |key: &str| changes[key].as_array().unwrap().len();
    assert_eq!((count("newly_failing"), count("newly_passing")), (0, 15));

    let pinned = trajc(&["show", runs, "--case", "3", "--trial", "0", "--format", "jsonl"]);
    std::fs::write(files.path().join("pinned.jsonl"), pinned.stdout).unwrap();
    assert_eq!(trajc(&["test", "tested"]).status, 0);

    assert_eq!(trajc(&["check", "tested", runs, "--known", "known", "--update-known"]).status, 0);
    let gate = trajc(&["check", "tested", runs, "--known", "known", "--strict", "--format=json"]);
    assert_eq!((gate.status, &gate.json()["rules"][7]["known"]), (0, &json!(28)), "{gate}");
    assert_eq!(trajc(&["check", "first", runs, "--known", "known"]).status, 1);
}
