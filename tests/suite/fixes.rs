//! A diagnostic as data: its code, its place, and the edit that fixes it.

use serde_json::json;
use trajc::{Diagnostic, Severity, Spec, ToolList};

use crate::support::{check, json_lines, read};

/// Applies the first error's fix, if it has one.
fn fixed(text: &str) -> Option<String> {
    Some(Spec::compile(text).err()?.diagnostics()[0].fix()?.apply(text).unwrap())
}

#[test]
fn every_kind_of_fix_gives_a_spec_that_compiles() {
    for (broken, code, right) in [
        ("steps =< 5", "foreign-syntax", "steps <= 5"),
        ("never a // why", "foreign-syntax", "never a # why"),
        ("never a\r\nNever b # why\r\n", "unknown-keyword", "never a\r\nnever b # why\r\n"),
        ("\u{feff}nevr 删除", "unknown-keyword", "\u{feff}never 删除"),
        ("search <= 3", "unexpected-token", "count(search) <= 3"),
        ("refund after lookup", "unexpected-token", "lookup < refund"),
        ("a < b within 30 seconds", "unexpected-token", "a < b within 30s"),
        ("count(a) <= 5 within 2d", "unexpected-token", "count(a) <= 5 within 48h"),
        ("a -> b within 5 min", "unexpected-token", "a -> b within 5m"),
        ("a < b within 5s since c", "unexpected-token", "a < b since c within 5s"),
        ("a match meta.x", "unexpected-token", "a matches meta.x"),
        ("a among expected", "unexpected-token", "a among meta.expected"),
        ("a among meta.x loosely in order", "unexpected-token", "a among meta.x in order loosely"),
        ("a among meta.x by id loosely", "unexpected-token", "a among meta.x by id"),
        ("no loop(3)", "unexpected-token", "no loop[3]"),
        ("no loop; never a", "unexpected-token", "no loop[3]; never a"),
        ("no failures", "unexpected-token", "no errors"),
        ("never “a.b”", "unreadable-text", r#"never "a.b""#),
        ("never \"a\nnever b", "unreadable-text", "never \"a\"\nnever b"),
        ("never a(x > 1\nnever b", "unclosed-bracket", "never a(x > 1)\nnever b"),
        ("never admin.users/list", "name-needs-quotes", r#"never "admin.users/list""#),
        ("never count", "name-needs-quotes", r#"never "count""#),
        ("never a(\n  x == late\n)", "unexpected-token", "never a(\n  x == \"late\"\n)"),
        (r#"never sh("a" | "b")"#, "unexpected-token", r#"never sh("a", "b")"#),
        ("never sh(ls)", "unexpected-token", r#"never sh("ls")"#),
        ("never writes .env", "unexpected-token", r#"never writes ".env""#),
        ("writes src/*.rs -> a", "unexpected-token", r#"writes "src/*.rs" -> a"#),
        (r"never reads /\.pem$/", "unexpected-token", r"never any(@reads ~ /\.pem$/)"),
        (r#"never writes "a", "b""#, "unexpected-token", r#"never writes "a" | writes "b""#),
        (r#"never write "a""#, "unknown-keyword", r#"never writes "a""#),
        (r#"never edits "a""#, "foreign-syntax", r#"never writes "a""#),
        (r#"never sh("a b" except "-n")"#, "invalid-command", r#"never sh("a b" except "a b -n")"#),
        ("never a never b", "unexpected-token", "never a; never b"),
        ("never a(len(@reslt.x) > 1)", "unknown-attribute", "never a(len(@result.x) > 1)"),
        ("tools lookup\nnever ok lokup", "undeclared-tool", "tools lookup\nnever ok lookup"),
        (
            r#"tools "crm.get"; never crm_get"#,
            "undeclared-tool",
            r#"tools "crm.get"; never "crm.get""#,
        ),
        (
            "tools a; let edit = a; never edti",
            "undeclared-tool",
            "tools a; let edit = a; never edit",
        ),
    ] {
        let error = Spec::compile(broken).unwrap_err();
        assert_eq!(error.diagnostics()[0].code(), code, "{error}");
        assert_eq!(fixed(broken).as_deref(), Some(right), "{error}");
        Spec::compile(right).unwrap();
    }
}

#[test]
fn the_fixes_for_the_conformance_mistakes_compile() {
    let cases = json_lines(&read("tests/conformance/mistakes.jsonl"));
    let fixes = Vec::from_iter(cases.iter().filter_map(|case| fixed(case["spec"].as_str()?)));
    assert!(fixes.len() >= 5);
    for text in fixes {
        // One case has a second mistake, which the fix for the first uncovers.
        Spec::compile(&text.replace("@status == 1", "@status")).unwrap();
    }
}

#[test]
fn the_fix_for_a_random_slip_leaves_no_syntax_error() {
    let (mut random, mut fixes) = (fastrand::Rng::with_seed(1), 0);
    for case in json_lines(&read("tests/conformance/random-rules.jsonl")).iter().take(400) {
        let mut text = case["spec"].as_str().unwrap().to_owned();
        text.remove(random.choice(Vec::from_iter(text.char_indices())).unwrap().0);
        if let Some(fixed) = fixed(&text) {
            assert!(trajc::format(&fixed).is_ok(), "{text} became {fixed}");
            fixes += 1;
        }
    }
    assert!(fixes >= 40, "{fixes}");
}

#[test]
fn a_warning_about_the_runs_has_a_fix_that_silences_it() {
    let run = json!({"trajectory": [{"tool": "crm.refund"}, {"tool": "Lookup"}]});
    for (text, right) in [
        ("never refund", Some(r#"never (refund | "crm.refund")"#)),
        ("never lookup", Some("never (lookup | Lookup)")),
        // Naming the other tool would be an error here.
        ("tools lookup; never lookup", None),
    ] {
        let verdict = check(text, &run);
        let fix = verdict.warnings().first().expect(text).fix().and_then(|edit| edit.apply(text));
        assert_eq!(fix.as_deref(), right, "{}", verdict.warnings()[0]);
        assert!(right.is_none_or(|right| check(right, &run).warnings().is_empty()));
    }
}

#[test]
fn a_finding_from_a_tool_list_has_a_fix_that_removes_it() {
    let schema = json!({"properties": {"order": {"properties": {"amount": {}}}}});
    let tools = json!([{"name": "refund", "inputSchema": schema}]);
    let tools = ToolList::parse(&tools.to_string()).unwrap();
    let findings = |text: &str| Spec::compile(text).unwrap().check_tools(&tools);
    let right = "never refund(order.amount > 1)";
    assert!(findings(right).is_empty());
    for (word, slip) in [("refund", "refnud"), ("order", "ordre"), ("amount", "amuont")] {
        let text = right.replace(word, slip);
        assert_eq!(findings(&text)[0].diagnostic().fix().unwrap().apply(&text).unwrap(), right);
    }
}

#[test]
fn a_failed_compile_keeps_its_warnings() {
    let error = Spec::compile_named("a.traj", "path [a*]\nnevr b\nnever ok failed c").unwrap_err();
    let facts = |it: &Diagnostic| (it.code(), it.severity(), it.line());
    assert_eq!(
        Vec::from_iter(error.diagnostics().iter().chain(error.warnings()).map(facts)),
        [
            ("unknown-keyword", Severity::Error, 2),
            ("glob-in-path", Severity::Warning, 1),
            ("empty-matcher", Severity::Warning, 3),
        ]
    );
    assert_eq!(error.warnings()[0].file(), "a.traj");
}

#[test]
fn json_has_the_related_places_and_counts_a_byte_order_mark() {
    let error = Spec::compile_named("a.traj", "\u{feff}x: never a\nx: never b").unwrap_err();
    let json = serde_json::to_value(&error.diagnostics()[0]).unwrap();
    let span = json!({"start": 3, "end": 4});
    let first =
        json!({"file": "a.traj", "line": 1, "column": 1, "span": span, "label": "first used here"});
    assert_eq!((&json["related"], &json["fix"]), (&json!([first]), &json!(null)));
}
