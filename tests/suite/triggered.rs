//! `in N% of triggered runs`

use serde_json::{Value, json};
use trajc::{CheckOptions, DiffOptions, Relation, Spec, Traces};

use crate::support::{parse_run, trajc};

const RULE: &str = "a < b in 60% of triggered runs";

/// A run for each letter: `p` passes, `f` fails, and `u` does not trigger the rule.
fn runs(cases: &[&str]) -> Vec<Value> {
    let trials = cases.iter().enumerate().flat_map(|(case, trials)| {
        trials.chars().enumerate().map(move |(trial, kind)| (case, trial, kind))
    });
    let run = |(case, trial, kind): (usize, usize, char)| {
        let steps = if kind == 'p' {
            &["a", "b"][..]
        } else if kind == 'f' {
            &["b"]
        } else {
            &["c"]
        };
        json!({"case_id": case.to_string(), "trial": trial, "trajectory": steps})
    };
    trials.map(run).collect()
}

fn lines(cases: &[&str]) -> String {
    runs(cases).iter().map(|run| format!("{run}\n")).collect()
}

#[test]
fn the_figures_are_those_of_the_triggered_runs_alone() {
    let report = |rule: &str, cases| {
        trajc(&["check", "-e", rule, "-", "--each-case", "--format", "json"], lines(cases)).json()
    };
    let all = report(RULE, &["pufu", "uuu", "ppu", "f", "u", "fpp"]);
    let triggered = report("a < b in 60% of runs", &["pf", "", "pp", "f", "", "fpp"]);
    for key in [
        "passed",
        "failed",
        "ok",
        "rate",
        "interval",
        "pass_k",
        "flaky_cases",
        "cases_below_threshold",
    ] {
        assert_eq!(all["rules"][0][key], triggered["rules"][0][key], "{key}");
    }
    assert_eq!(
        (&all["rules"][0]["untriggered"], &all["rules"][0]["passed"]),
        (&json!(7), &json!(5))
    );
}

#[test]
fn saved_counts_add_up() {
    let spec = Spec::compile(&format!("{}{RULE}", "steps <= 9\n".repeat(70))).unwrap();
    let [mut whole, mut merged] = [(); 2].map(|()| spec.tally(CheckOptions::new()));
    for run in runs(&["pufu", "uu", "fp"]).iter().map(parse_run) {
        let mut part = spec.tally(CheckOptions::new());
        [&mut whole, &mut part].into_iter().for_each(|tally| tally.add(&run));
        merged.merge_saved(&part.save()).unwrap();
    }
    let [whole, merged] = [whole, merged].map(|tally| tally.finish().unwrap());
    assert_eq!(whole.to_json(), merged.to_json());
    assert!(!whole.passed && whole.rules[70].rates.rate == 0.5);
}

#[test]
fn reports_say_what_the_rate_is_of_and_warn_when_there_is_none() {
    let rules = format!("{RULE}; c < d in 90% of triggered runs");
    let report = |format| {
        trajc(&["check", "-e", &rules, "-", "--format", format], lines(&["pfuuuuuuuuu"]))
            .to_string()
    };
    insta::assert_snapshot!(["text", "github", "markdown", "junit"].map(report).join("\n"));
    assert!(report("html").contains(r#""ofTriggered":true"#));
    trajc(&["check", "-e", RULE, "-", "--strict"], lines(&["u"]))
        .assert_refused(&["no run triggered"]);
}

#[test]
fn a_diff_compares_the_triggered_runs() {
    let diff = |rule: &str, before: &str, after: &str| {
        let side = |trials| Traces::new().text("runs", lines(&[trials]));
        let options = DiffOptions::new().spec(&Spec::compile(rule).unwrap());
        trajc::diff(side(before), side(after), &options).unwrap()
    };
    let (rarely, often) = ("f".repeat(3) + &"u".repeat(27), "f".repeat(30));
    assert!(diff(RULE, &rarely, &often).passed() && !diff("a < b", &rarely, &often).passed());
    let (good, bad) = ("p".repeat(30), "f".repeat(3) + &"u".repeat(27));
    assert!(!diff(RULE, &good, &bad).passed() && diff("a < b", &good, &bad).passed());
    assert!(!diff(RULE, "u", "f").passed());
    assert!(diff(RULE, "p", "u").warnings().iter().any(|it| it.message().contains("triggered")));
}

#[test]
fn a_share_of_triggered_runs_is_stricter_than_that_of_all() {
    for (old, new, relation) in [
        ("a < b in 60% of runs", RULE, Relation::Stricter),
        ("a < b in 90% of runs", RULE, Relation::Incomparable),
        ("a < b in 90% of triggered runs", RULE, Relation::Looser),
        (RULE, RULE, Relation::Equivalent),
        ("a < b", "a < b in 100% of triggered runs", Relation::Equivalent),
        ("never a in 60% of runs", "never a in 60% of triggered runs", Relation::Equivalent),
    ] {
        let [old, new] = [old, new].map(|text| Spec::compile(text).unwrap());
        assert_eq!(old.compare(&new).relation(), relation, "{old:?} {new:?}");
    }
}

#[test]
fn a_guard_only_warns() {
    let spec = Spec::compile(RULE).unwrap();
    assert!(spec.unenforced(trajc::Host::Hook)[0].message().contains("only warns"));
}
