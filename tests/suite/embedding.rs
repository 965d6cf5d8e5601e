//! The library does what the command does, and gives the same results.

use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::sync::{Arc, Mutex};

use serde_json::json;
use trajc::{
    CheckOptions, DiffOptions, Error, Host, Run, ShowCommand, Spec, Summary, Traces, WarningKind,
};

use crate::support::{folder, read, root, trajc};

const SPEC: &str = "examples/support/support.traj";
const RUNS: &str = "examples/support/runs.jsonl";

fn summary() -> Summary {
    Spec::from_file(SPEC).unwrap().check_all(Traces::new().path(RUNS)).unwrap()
}

#[test]
fn the_command_builds_on_the_public_api_alone() {
    let spec = root().join(SPEC);
    assert_eq!(crate::cli::main(["trajc".into(), "fmt".into(), "--check".into(), spec.into()]), 0);
}

#[test]
fn every_report_is_the_commands() {
    let summary = summary().with_show_command(ShowCommand::new([RUNS, "--spec", SPEC]));
    for (format, ours) in [
        ("text", summary.render(false)),
        ("json", summary.to_json()),
        ("junit", summary.to_junit()),
        ("github", summary.to_github()),
        ("markdown", summary.to_markdown()),
    ] {
        assert_eq!(ours, trajc(&["check", SPEC, RUNS, "--format", format], "").stdout, "{format}");
    }
    let side = || Traces::new().path(RUNS);
    let diff = trajc::diff(side(), side(), &DiffOptions::new()).unwrap();
    assert_eq!(json!(diff), trajc(&["diff", RUNS, RUNS, "--format=json"], "").json());
}

#[test]
fn tallies_add_up_however_the_runs_are_split() {
    let (spec, text) = (Spec::from_file(SPEC).unwrap(), read(RUNS));
    let lines = Vec::from_iter(text.split_inclusive('\n'));
    let tally = |lines: &[&str]| {
        let mut tally = spec.tally(CheckOptions::new());
        tally.read(Traces::new().text("part", lines.concat())).unwrap();
        tally
    };
    for cut in [1, 5, 8] {
        let (mut first, mut second) = (tally(&lines[..cut]), tally(&lines[cut..9]));
        second.merge(tally(&lines[9..])).unwrap();
        first.merge_saved(&second.save()).unwrap();
        assert_eq!(json!(first.finish().unwrap()), json!(summary()), "{cut}");
    }
    let mut built = spec.tally(CheckOptions::new());
    Traces::new().path(RUNS).into_runs().for_each(|run| built.add(&run.unwrap()));
    assert_eq!(json!(built.finish().unwrap()), json!(summary()));
}

#[test]
fn counts_of_another_spec_are_refused_and_none_is_no_pass() {
    let [mut one, other] =
        ["never a", "never b"].map(|it| Spec::compile(it).unwrap().tally(CheckOptions::new()));
    assert!(matches!(one.merge_saved(&other.save()), Err(Error::ForeignCounts)));
    assert!(matches!(one.merge_saved("{}"), Err(Error::ForeignCounts)));
    assert!(matches!(one.finish(), Err(Error::NoRuns)));
}

#[test]
fn runs_verdicts_and_summaries_go_through_serde() {
    let native = json!({"case_id": "a", "cost": 0.5, "metadata": {"n": -3}, "trajectory": [{"tool": "refund", "args": {"id": [1, null]}}]});
    let run: Run = serde_json::from_value(native.clone()).unwrap();
    assert_eq!((json!(run), run.cost(), run.meta("n")), (native, Some(0.5), Some(json!(-3))));
    assert!(serde_json::from_value::<Run>(json!({"trajectory": 7})).is_err());

    let verdict = json!(Spec::compile("lookup < refund").unwrap().check(&run));
    assert_eq!((&verdict["passed"], &verdict["results"][0]["step"]), (&json!(false), &json!(1)));

    let again: Summary = serde_json::from_str(&summary().to_json()).unwrap();
    assert_eq!(json!(again)["rules"][0]["failed"], json!(summary().rules[0].failed));
    assert!(again.render(false).contains("12 runs") && again.to_html().contains("<html"));
    let stored: Summary = serde_json::from_str(&read("tests/releases/0.1/summary.json")).unwrap();
    assert!(stored.runs > 0 && !stored.rules.is_empty());
}

#[test]
fn progress_reaches_the_total_and_a_break_cancels() {
    let (spec, text) = (Spec::compile("never a").unwrap(), "[\"b\"]\n".repeat(50_000));
    let traces = || Traces::new().text("log", text.clone()).threads(NonZeroUsize::new(3).unwrap());
    let last = Arc::new(Mutex::new(None));
    let seen = Arc::clone(&last);
    let watched = traces().on_progress(move |it| {
        *seen.lock().unwrap() = Some((it.bytes, it.total_bytes));
        ControlFlow::Continue(())
    });
    assert_eq!(spec.check_all(watched).unwrap().runs, 50_000);
    assert_eq!(*last.lock().unwrap(), Some((300_000, Some(300_000))));
    let cancelled = spec.check_all(traces().on_progress(|_| ControlFlow::Break(())));
    assert!(matches!(cancelled, Err(Error::Cancelled)));
}

#[test]
fn warnings_have_kinds_and_name_no_flag() {
    let folder = folder(&[
        ("a.jsonl", b"{\"steps\": [{\"tool\": \"ask\", \"more\": [{\"tool\": \"refund\"}]}]}\n{\"steps\": 7}\n"),
        ("notes.txt", b"Notes"),
    ]);
    let (spec, told) = (Spec::compile("never refund").unwrap(), Arc::new(Mutex::new(Vec::new())));
    let error = spec.check_all(Traces::new().path(folder.path())).unwrap_err();
    assert!(
        matches!(&error, Error::Trace(it) if it.is_skippable())
            && !error.to_string().contains("`--")
    );

    let tell = Arc::clone(&told);
    let traces = Traces::new().path(folder.path()).skip_bad(true);
    let summary =
        spec.check_all(traces.on_warning(move |it| tell.lock().unwrap().push(it.kind()))).unwrap();
    assert_eq!((summary.skipped, summary.warnings[0].kind()), (1, WarningKind::Unread));
    assert_eq!(*told.lock().unwrap(), [WarningKind::Skipped; 2]);
}

#[test]
fn each_host_names_the_rules_that_it_cannot_enforce() {
    let spec = Spec::compile("a < b; said: user < b; cheap: cost < 1; owed: a -> b").unwrap();
    let rules =
        |host| Vec::from_iter(spec.unenforced(host).iter().map(|it| it.rule().unwrap().to_owned()));
    assert_eq!(rules(Host::Library), ["cheap"]);
    assert_eq!(rules(Host::Hook), ["cheap"]);
    assert_eq!(rules(Host::Proxy), ["said", "cheap", "owed"]);
}

#[test]
fn a_diffs_error_says_which_named_side_it_is_in() {
    let side = |name: &str, text: &str| Traces::new().text("runs", text).named(name);
    let (good, nameless) = (r#"{"case_id": "c", "trajectory": []}"#, r#"{"trajectory": []}"#);
    let diff = |after| trajc::diff(side("then", good), side("now", after), &DiffOptions::new());
    assert!(diff(good).unwrap().render(false).contains("then → now"));
    let error = diff(nameless).unwrap_err();
    assert!(error.to_string().starts_with("now: ") && error.hint().is_some());
    assert!(matches!(error, Error::InSide { error, .. } if matches!(*error, Error::NoCaseId(_))));
}
