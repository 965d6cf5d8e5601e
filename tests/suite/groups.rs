//! `--by`, and runs by several models.

use serde_json::{Value, json};
use trajc::{CheckOptions, Spec, Traces};

use crate::schemas::assert_valid;
use crate::support::{Output, folder, trajc, trajc_in};

const RULE: &str = "lookup < refund in 70% of runs";

fn run(case: usize, meta: Value, is_good: bool) -> String {
    let (grade, tools) =
        if is_good { ("pass", vec!["lookup", "refund"]) } else { ("fail", vec!["refund"]) };
    format!("{}\n", json!({"case_id": case, "grade": grade, "trajectory": tools, "metadata": meta}))
}

/// Two trials of four cases by each model. The small one fails half of them.
fn two_models() -> String {
    let model = |model: &'static str| {
        (0..8).map(move |at| run(at / 2, json!({"model": model}), model == "large" || at % 2 == 0))
    };
    model("small").chain(model("large")).collect()
}

fn check(flags: &[&str], input: &str) -> Output {
    trajc(&[&["check", "-e", RULE, "-"], flags].concat(), input)
}

fn report(flags: &[&str], input: &str) -> Value {
    check(&[flags, &["--format", "json"]].concat(), input).json()
}

fn names(report: &Value) -> Value {
    report["groups"].as_array().unwrap().iter().map(|group| group["group"].clone()).collect()
}

#[test]
fn a_group_has_the_figures_of_its_runs_alone() {
    let input = two_models() + &run(9, json!({"model": null}), true);
    let all = report(&["--by", "meta.model"], &input);
    assert_eq!(names(&all), json!(["large", "small", null]));
    for group in &all["groups"].as_array().unwrap()[..2] {
        let alone = report(&["--where", &format!("meta.model == {}", group["group"])], &input);
        for key in ["passed", "runs", "cases", "steps", "grade"] {
            assert_eq!(group[key], alone[key], "{key}");
        }
        for (key, value) in group["rules"][0].as_object().unwrap() {
            assert_eq!(*value, alone["rules"][0][key], "{key}");
        }
    }
    assert_valid("summary", &[all]);
}

#[test]
fn groups_stand_side_by_side() {
    insta::assert_snapshot!("groups_text", check(&["--by", "meta.model"], &two_models()).stdout);
    let markdown = check(&["--by", "meta.model", "--format", "markdown"], &two_models()).stdout;
    assert!(markdown.contains("| ✅ 8/8 100% (51–100) | ❌ 4/8 50%"), "{markdown}");
}

#[test]
fn many_groups_are_lines_with_the_failing_first_up_to_a_limit() {
    let input = |groups| String::from_iter((0..groups).map(|n| run(n, json!({"n": n}), n != 999)));
    let text = check(&["--by", "meta.n"], &input(1000)).stdout;
    assert!(text.contains("  lookup < refund\n    999  ✗ 0/1"), "{text}");
    assert!(text.contains("and 980 more groups, 0 failing"));
    assert_eq!(
        names(&report(&["--by", "meta.n"], &input(11))),
        json!(Vec::from_iter((0..11).map(|n| n.to_string())))
    );
    check(&["--by", "meta.n"], &input(1001)).assert_refused(&["`meta.n`", "1000"]);
}

#[test]
fn what_is_no_fact_is_refused_and_one_that_no_run_has_is_a_warning() {
    for by in ["model", "meta.tags[*]", "not grade", "grade #", "@name", ""] {
        check(&["--by", by], &two_models()).assert_refused(&["cannot be grouped"]);
    }
    assert!(
        check(&["--by", "meta.modle"], &two_models()).stderr.contains("did you mean `meta.model`")
    );
}

#[test]
fn a_redacted_report_numbers_its_groups() {
    let input =
        run(0, json!({"user": "zed@example.com"}), true) + &run(1, json!({"user": "amy"}), false);
    for format in ["text", "markdown", "json", "html"] {
        let output = check(&["--by", "meta.user", "--redact", "--format", format], &input);
        assert!(!(output.stdout + &output.stderr).contains("zed@"), "{format}");
    }
    assert_eq!(
        names(&report(&["--by", "meta.user", "--redact"], &input)),
        json!(["group 1", "group 2"])
    );
    assert_eq!(
        names(&report(&["--by", "meta.model", "--redact"], &two_models())),
        json!(["large", "small"])
    );
}

#[test]
fn tallies_merge_to_the_same_groups_and_warnings() {
    let (spec, input) = (Spec::compile(RULE).unwrap(), two_models());
    for options in [CheckOptions::new(), CheckOptions::new().by("meta.model".parse().unwrap())] {
        let tally = |text: &str| {
            let mut tally = spec.tally(options.clone());
            tally
                .read(Traces::new().text("log", text).filter(spec.filter("case != \"0\"").unwrap()))
                .unwrap();
            tally
        };
        let mut merged = spec.tally(options.clone());
        input.lines().for_each(|line| merged.merge_saved(&tally(line).save()).unwrap());
        assert_eq!(merged.finish().unwrap().to_json(), tally(&input).finish().unwrap().to_json());
    }
}

#[test]
fn two_models_are_not_pooled_in_silence() {
    let pooled = report(&[], &two_models());
    assert_eq!(pooled["warnings"][0]["kind"], "mixed_models");
    assert!(check(&["--by", "case"], &two_models()).stderr.contains("`small` and `large`"));

    let apart = report(&["--by", "meta.model"], &two_models());
    assert_eq!([&apart["grade"]["pass_k"], &apart["rules"][0]["flaky_cases"]], [&json!([]); 2]);
    assert!(apart["warnings"][0]["message"].as_str().unwrap().ends_with("not for `small`"));

    let one = run(0, json!({"model": "large"}), true);
    let files = folder(&[("one", one.as_bytes()), ("two", two_models().as_bytes())]);
    let diff = trajc_in(files.path(), &["diff", "one", "two", "--repeats", "trials"], "");
    assert!(
        diff.stderr.contains("in the candidate, runs by")
            && !diff.stderr.contains("in the baseline")
    );
}

#[test]
fn ordinary_mixtures_draw_no_warning() {
    let by = |case, model: Value| run(case, json!({"model": model}), true);
    let answer = |model| json!({"role": "assistant", "model": model, "content": "Done."});
    let fallback = json!({"case_id": 0, "messages": [answer("large"), answer("small")]});
    for input in [
        by(0, json!("large")) + &by(1, json!("small")),
        by(0, json!("large")) + &by(0, Value::Null),
        by(0, json!("gpt-4o")) + &by(0, json!("gpt-4o-2024-08-06")),
        by(0, json!("large")) + &format!("{fallback}\n"),
    ] {
        assert_eq!(report(&[], &input)["warnings"], json!([]), "{input}");
    }
    let snapshots = by(0, json!("gpt-4o-2024-05-13")) + &by(0, json!("gpt-4o-2024-08-06"));
    assert_eq!(report(&[], &snapshots)["warnings"][0]["kind"], "mixed_models");
}
