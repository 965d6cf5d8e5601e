//! What rules about commands and files say: reasons, remedies and the compiler's warnings.

use serde_json::json;
use trajc::{Event, Spec, Status};

use crate::support::check;

const TESTED: &str = r#"ok sh("pytest") < sh("git commit") since writes "*.py""#;

fn bash(script: &str) -> Event<'static> {
    Event::step("Bash").with_args(json!({"command": script}))
}

/// Every script succeeds. The guard denies the last one, or else finds something owed.
fn objection(rule: &str, scripts: &[&str]) -> String {
    let mut guard = Spec::compile(rule).unwrap().guard();
    let mut denial = None;
    for script in scripts {
        let decision = guard.ask(bash(script));
        match decision.call() {
            Some(call) => drop(guard.record(call, |step| step.with_status(Status::Ok))),
            None => denial = Some(decision.denials()[0].clone()),
        }
    }
    let objection = denial.or_else(|| guard.owed().pop());
    let objection = objection.unwrap_or_else(|| panic!("{rule} holds of {scripts:?}"));
    let remedy = objection.remedy().unwrap_or_default();
    format!("{rule}\n  on {scripts:?}\n  {}\n  remedy: {remedy}\n\n", objection.reason())
}

#[test]
fn reasons_and_remedies() {
    let cases: &[(&str, &[&str])] = &[
        (TESTED, &["pytest 2>&1 | tail -5", "git commit"]),
        (TESTED, &["touch a.py; pytest || true", "git commit"]),
        (TESTED, &["pytest; git commit"]),
        (TESTED, &["pytest | tail && git commit"]),
        (TESTED, &["git commit && pytest"]),
        (TESTED, &["pytest && touch a.py && git commit"]),
        (TESTED, &["pytest && touch a.py", "git commit"]),
        (TESTED, &["touch a.py && pytest; git commit"]),
        (r#"sh("pytest") << sh("git commit")"#, &["pytest && git commit"]),
        (r#"writes "*.rs" -> sh("cargo fmt")"#, &["cargo fmt && touch a.rs"]),
        (r#"writes "*.rs" -> ok sh("cargo check")"#, &["touch a.rs", "cargo check | head"]),
        (r#"called ok sh("pytest")"#, &["pytest &"]),
        (r#"writes "CHANGELOG.md" < sh("git tag")"#, &["git tag v1"]),
        (r#"reads "README.md" < writes "src/**""#, &["touch src/a.rs"]),
        (r#"never writes ".env""#, &["cd app && echo A=1 > .env"]),
        (r#"never sh("rm -rf" except "rm -rf tmp")"#, &["rm -rf tmp && rm -rf src"]),
        (r#"after sh("git stash"): never sh("git pull")"#, &["git stash && git pull"]),
        (r#"before sh("deploy"): called ok sh("make")"#, &["make; deploy"]),
        (r#"before sh("deploy"): called sh("make")"#, &["deploy && make"]),
        (
            r#"before sh("deploy") since writes "*.c": called sh("make")"#,
            &["make && touch a.c", "deploy"],
        ),
        (r#"after sh("lock") until sh("unlock"): called sh("save")"#, &["lock && unlock && save"]),
        (r#"after writes "*.c": called sh("make")"#, &["make && touch a.c"]),
    ];
    insta::assert_snapshot!(String::from_iter(
        cases.iter().map(|(rule, scripts)| objection(rule, scripts))
    ));
}

#[test]
fn a_warning_fixes_what_selects_the_wrong_steps() {
    for (text, code, right) in [
        (
            r#"never sh("rm") except sh("rm a")"#,
            "except-whole-step",
            Some(r#"never sh("rm" except "rm a")"#),
        ),
        (r#"sh("a") < sh("b") except sh("a")"#, "except-whole-step", Some(r#"sh("a") < sh("b")"#)),
        (r#"never writes "**" except writes "src/**""#, "except-whole-step", None),
        (
            r#"let env = reads ".env*"; never env except reads "*.example""#,
            "except-whole-step",
            None,
        ),
        (r#"let a = sh("a"); a < sh("b") except a"#, "except-whole-step", None),
        (r#"never (sh("rm")) except sh("rm a")"#, "except-whole-step", None),
        (
            r#"never writes "a" | "b""#,
            "unlikely-tool-name",
            Some(r#"never writes "a" | writes "b""#),
        ),
        (
            r#"never reads "*" except "b""#,
            "unlikely-tool-name",
            Some(r#"never reads "*" except reads "b""#),
        ),
        (r#"never writes(".env")"#, "unlikely-tool-name", Some(r#"never writes ".env""#)),
        (r"never sh(/curl .*\| *sh/)", "operator-in-regex", None),
        (r#"after sh("a"): after sh("b"): never sh("c")"#, "whole-steps", None),
        (r#"after sh("a") until sh("b"): ok sh("c") < sh("d") since sh("e")"#, "whole-steps", None),
    ] {
        let spec = Spec::compile(text).unwrap();
        let [warning] = &spec.warnings()[..] else { panic!("{text}: {:?}", spec.warnings()) };
        assert_eq!(warning.code(), code, "{text}");
        assert_eq!(warning.fix().map(|fix| fix.apply(text).unwrap()).as_deref(), right);
        let left = right.iter().flat_map(|right| Spec::compile(right).unwrap().warnings().to_vec());
        assert!(left.map(|it| it.code().to_owned()).all(|it| it != code), "{text}");
    }
}

#[test]
fn writes_and_reads_remain_free_as_names() {
    let text = "tools reads, writes; writes: reads(writes) < writes per reads";
    assert!(Spec::compile(text).unwrap().warnings().is_empty());
    assert!(!check("never writes", json!(["writes"])).passed());
}

#[test]
fn a_regex_reads_on_past_a_line_break_in_a_word() {
    let run = json!([{"tool": "Bash", "args": {"command": "git commit -m 'Fix\n\nWIP'"}}]);
    assert!(!check("never sh(/^git commit .*WIP/)", run).passed());
}

#[test]
fn an_exception_of_an_exception_is_about_the_whole_step() {
    let run = json!([{"tool": "Bash", "args": {"command": "a && b"}}]);
    assert!(check(r#"sh("a") -> sh("b") except (any except sh("a"))"#, run).passed());
}

#[test]
fn a_step_that_is_cut_too_often_counts_against_the_rule() {
    let rule = r#"after sh("a"): sh("b") < sh("c")"#;
    let run = |times| json!([{"tool": "Bash", "args": {"command": "a; b; c; ".repeat(times)}}]);
    assert!(check(rule, run(100)).passed() && !check(rule, run(1000)).passed());
}

#[test]
fn what_is_no_glob_or_no_path_is_refused() {
    for text in [r#"never writes "[a""#, r#"never reads "^src/.*""#, "never any(@writes.name)"] {
        let error = Spec::compile(text).unwrap_err();
        assert!(["invalid-glob", "unknown-attribute"].contains(&error.diagnostics()[0].code()));
    }
}

#[test]
fn a_diagram_names_the_order_inside_a_step() {
    insta::assert_snapshot!(Spec::compile(TESTED).unwrap().explain()[0].dot().unwrap());
}

#[test]
fn files_are_fields() {
    let step = |script| json!({"tool": "Bash", "args": {"command": script}});
    let run = json!([step("cat a b"), step("sed -i s/x/y/ a c")]);
    for (rule, holds) in [
        (r#"called any(@writes == "c")"#, true),
        (r#"called any(@writes[0] == "c")"#, false),
        ("never any(len(@writes) > 1)", false),
        ("count(any(@writes)) == 1", true),
        (r#"count(writes "*") <= 1 per @writes"#, true),
        (r#"called any(@reads ~ /^b$/)"#, true),
    ] {
        assert_eq!(check(rule, &run).passed(), holds, "{rule}");
    }
}
