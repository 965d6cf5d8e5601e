//! `trajc infer` and `trajc::infer`.

use serde_json::{Value, json};
use trajc::{InferError, Run, Spec};

use crate::support::{parse_run, read, root, trajc};

fn step(tool: &str, args: Value) -> Value {
    json!({"tool": tool, "args": args})
}

fn graded(grade: &str, events: impl IntoIterator<Item = Value>) -> Run<'static> {
    parse_run(json!({"grade": grade, "trajectory": Vec::from_iter(events)}))
}

/// Runs of tools that take no arguments, each written as `a b c`.
fn plain(grade: &str, tools: &str, copies: usize) -> Vec<Run<'static>> {
    vec![graded(grade, tools.split(' ').map(|tool| json!({"tool": tool}))); copies]
}

/// The spec, once it is known to be formatted, to lint clean and to pass the runs that it came from.
#[track_caller]
pub fn infer(runs: &[Run<'static>]) -> String {
    let text = trajc::infer(runs.to_vec()).unwrap();
    let spec = Spec::compile(&text).unwrap();
    assert!(spec.warnings().is_empty(), "{text}");
    assert!(!text.contains("\n\n\n") && !text.contains(" \n") && !text.ends_with("\n\n"), "{text}");
    assert_eq!(trajc::format(&text).unwrap(), text);
    let lint = spec.lint();
    assert!(lint.findings().is_empty(), "{text}\n{}", lint.findings()[0].diagnostic());
    let is_graded = runs.iter().any(|run| run.grade() == Some(true));
    for run in runs.iter().filter(|run| run.grade() == is_graded.then_some(true)) {
        assert!(spec.check(run).passed(), "{text}\n{}", spec.check(run));
    }
    text
}

fn lines_with<'t>(text: &'t str, part: &str) -> Vec<&'t str> {
    text.lines().filter(|line| !line.starts_with('#') && line.contains(part)).collect()
}

/// Twelve good runs of a shop's agent, and four that each go wrong in their own way.
fn shop() -> Vec<Run<'static>> {
    let visit = |grade, number: usize, looked_up: usize, card: &str, refunds: usize| {
        let order = format!("A-{number}");
        let result = if number == 0 { "Error: card_7 is slow" } else { "paid with card_7" };
        let mut events = vec![
            json!({"role": "user", "content": format!("Refund {order}, not A-99")}),
            json!({"tool": "lookup", "args": {"order_id": format!("A-{looked_up}")}, "result": result}),
        ];
        let args = json!({"order_id": order, "pay": [{"card": card}], "amount": 40 + number});
        events.extend(vec![json!({"tool": "refund", "args": args, "result": "done"}); refunds]);
        graded(grade, events)
    };
    let card = |number| if number % 2 == 0 { "card_7" } else { "A-99" };
    let mut runs = Vec::from_iter((1..=12).map(|n| visit("pass", n, n, card(n), 1)));
    runs.extend([
        visit("fail", 0, 0, "card_7", 1),
        visit("fail", 1, 99, "card_7", 1),
        visit("fail", 2, 2, "card_8", 1),
        visit("fail", 3, 3, "card_7", 2),
    ]);
    runs
}

#[test]
fn each_kind_of_mistake_is_caught() {
    let (runs, text) = (shop(), infer(&shop()));
    let spec = Spec::compile(&text).unwrap();
    assert!(runs[12..].iter().all(|run| !spec.check(run).passed()), "{text}");
    insta::assert_snapshot!(text);
}

#[test]
fn the_numbers_are_those_of_the_checker() {
    let (runs, text) = (shop(), infer(&shop()));
    let spec = Spec::compile(&text).unwrap();
    let comments = Vec::from_iter(text.lines().filter(|line| line.starts_with("# Holds")));
    assert_eq!(comments.len(), spec.rules().len());
    for (rule, comment) in comments.iter().enumerate() {
        let results =
            Vec::from_iter(runs.iter().map(|run| spec.check(run).results()[rule].clone()));
        let held = results[..12].iter().filter(|result| result.triggered()).count();
        let caught = results[12..].iter().filter(|result| !result.passed()).count();
        assert!(comment.contains(&format!("in {held} of {held} good")), "{comment}");
        assert!(comment.contains(&format!("catches {caught} failed")), "{comment}");
    }
}

#[test]
fn implied_rules_are_dropped() {
    let runs = [plain("pass", "a b c d", 12), plain("fail", "e", 6)].concat();
    let text = infer(&runs);
    assert_eq!(lines_with(&text, " < "), ["a < b", "b < c", "c < d"]);
    assert_eq!(lines_with(&text, "called"), ["called d"]);
    assert_eq!(lines_with(&text, "never"), ["never e"]);
    assert_eq!(lines_with(&infer(&shop()), " < "), ["ok lookup < refund per order_id"]);
}

#[test]
fn an_order_that_chance_explains_is_dropped() {
    let few = infer(&[plain("pass", "a b", 3), plain("pass", "a", 20)].concat());
    assert_eq!(lines_with(&few, " < "), [""; 0]);
    // A tool that is called all the time is likely to come first anyway.
    assert_eq!(lines_with(&infer(&plain("pass", "a a a a a b a a a a", 12)), " < "), [""; 0]);
}

#[test]
fn a_rule_that_few_good_runs_break_is_a_warning() {
    let text = infer(&[plain("pass", "a b", 19), plain("pass", "b a", 1)].concat());
    assert!(text.contains("# Holds in 19 of 20 good runs.\nwarn a < b\n"), "{text}");
}

#[test]
fn slack_is_given_up_where_failed_runs_would_hide_in_it() {
    let good = plain("pass", "a a a a", 12);
    assert_eq!(lines_with(&infer(&good), "steps <="), ["steps <= 5"]);
    let text = infer(&[good, plain("fail", "a a a a a", 1)].concat());
    assert_eq!(lines_with(&text, "steps <="), ["steps <= 4"]);
}

#[test]
fn one_coding_session_gives_rules_and_a_caveat() {
    let file = |tool, path| step(tool, json!({"file_path": path}));
    let shell = |command| step("Bash", json!({"command": command}));
    let edits = [file("Read", "a.rs"), file("Edit", "a.rs"), file("Write", "b"), file("Edit", "b")];
    let commands = ["cargo test -q", "git commit -m x", "git push -f"].map(shell);
    let text = infer(&[graded("pass", edits.into_iter().chain(commands)).with_cost(0.123)]);
    let expected = [
        "little evidence",
        "\nRead | Write < Edit per file_path\n",
        "sh(\"cargo test\") < sh(\"git commit\") since writes \"**\"\n",
        "\nnever writes \".env\"\n",
        "\nnever sh(\"git reset --hard\", \"rm -rf\")\n",
        "\nsteps <= 14\n",
        "\ncost <= 0.25\n",
    ];
    assert!(expected.iter().all(|part| text.contains(part)), "{text}");
}

#[test]
fn odd_names_are_quoted_and_do_nothing() {
    let names = [
        "user",
        "not",
        "len",
        "loop",
        "errors",
        "when",
        "a*",
        "a b",
        "7",
        "5s",
        "1x",
        "é",
        "@name",
        "a.b",
        "\"\\",
        "x\nnever any",
        "\u{1b}[2J",
        "\u{9b}\u{7f}\u{202e}",
        "a ::error",
        "##[group]",
        "mcp__crm__get",
        "",
    ];
    for name in names {
        let run = |number| {
            let (id, tool) = (format!("A{number}"), if name.is_empty() { "tool" } else { name });
            let args = json!({name: id, "in": {name: id}});
            let asks = json!({"role": "user", "content": id});
            graded("pass", [asks, step(tool, args.clone()), step("z", args)])
        };
        let text = infer(&Vec::from_iter((0..10).map(run)));
        assert_eq!(lines_with(&text, " < z per ").len(), 1, "{text}");
        assert_eq!(lines_with(&text, " from ").len(), 2, "{text}");
        let is_shown = |c: char| c == '\n' || c == 'é' || (' '..='~').contains(&c);
        assert!(text.chars().all(is_shown) && !text.contains(" ::") && !text.contains("##["));
    }
}

#[test]
fn random_runs_pass_their_own_spec() {
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..25 {
        let mut runs = plain("pass", "a", 1);
        for _ in 0..random.usize(..20) {
            let (grade, length) = (["pass", "pass", "fail"][random.usize(..3)], random.usize(..6));
            let event = |place: usize| {
                let tool = ["a", "mcp__s__a", "b", "c", "d", "e"][place + random.usize(..2)];
                let result = ["Error", "X1", "X2"][random.usize(..3)];
                json!({"tool": tool, "args": {"id": format!("X{}", random.u8(1..3))}, "result": result})
            };
            runs.push(graded(grade, (0..length).map(event)));
        }
        assert_eq!(lines_with(&infer(&runs), "steps <=").len(), 1);
    }
}

#[test]
fn a_long_list_of_tools_is_broken_after_commas() {
    let tools = Vec::from_iter((0..600).map(|number| format!("tool_{number}")));
    let text = infer(&plain("pass", &tools.join(" "), 1));
    let (_comment, list) = text.split("\n\n").nth(1).unwrap().split_once('\n').unwrap();
    assert_eq!(list.matches("tool_").count(), 500);
    assert!(list.lines().all(|line| line.len() <= 100));
    assert_eq!(list.matches('\n').count(), list.matches(",\n    tool_").count());
}

#[test]
fn large_input_is_sampled_evenly_and_says_so() {
    let text = infer(&[plain("pass", "a", 2500), plain("pass", "a b", 2500)].concat());
    assert!(text.contains("from 2000 runs") && text.contains("3000 more runs"), "{text}");
    let comment = text.lines().take_while(|line| *line != "a < b").last().unwrap();
    let support: usize = comment.split(' ').nth(3).unwrap().parse().unwrap();
    assert!((990..=1010).contains(&support), "{text}");
}

#[test]
fn nothing_to_learn_from_is_an_error() {
    assert!(matches!(trajc::infer([]), Err(InferError::NoRuns)));
    let infer = |input: &str| trajc(&["infer", "-"], input);
    infer("").assert_refused(&["error:"]);
    infer(r#"{"trajectory": []}"#).assert_refused(&["has a step", "nothing to learn from"]);
    infer(r#"{"grade": "fail", "trajectory": [{"tool": "a"}]}"#).assert_refused(&["graded fail"]);
}

#[test]
fn the_command_prints_what_the_library_gives() {
    for example in ["coding", "refund", "support"] {
        let path = format!("examples/{example}/runs.jsonl");
        let runs = Vec::from_iter(trajc::read_runs(read(&path).as_bytes()).map(Result::unwrap));
        let spec = trajc(&["infer", &path], "").stdout;
        assert_eq!(spec, infer(&runs));
        let checked = trajc(&["check", "-e", &spec, &path], "");
        assert_eq!((checked.status, checked.stderr.as_str()), (0, ""), "{spec}");
    }
}

/// Asserts that a trace gives a sound spec, unless it has nothing to learn from.
pub fn infers_from(path: impl AsRef<std::path::Path>) -> bool {
    let runs = trajc::read_runs(std::fs::File::open(path).unwrap());
    let runs = Vec::from_iter(runs.map(Result::unwrap));
    let teaches = runs.iter().any(|run| run.grade() != Some(false) && run.steps().count() > 0);
    teaches && !infer(&runs).is_empty()
}

#[test]
fn every_format_gives_a_spec() {
    let fixtures = std::fs::read_dir(root().join("tests/fixtures")).unwrap();
    assert!(fixtures.filter(|entry| infers_from(entry.as_ref().unwrap().path())).count() > 20);
}
