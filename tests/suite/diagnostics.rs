//! What a broken spec is told. Each snapshot shows the source beside the error.

use trajc::Spec;

fn rendered(specs: &[&str]) -> String {
    let render = |text: &&str| match Spec::compile_named("spec.traj", text) {
        Ok(spec) => spec.warnings().iter().map(ToString::to_string).collect(),
        Err(error) => error.to_string(),
    };
    specs
        .iter()
        .map(render)
        .inspect(|drawn: &String| assert!(!drawn.is_empty()))
        .collect::<Vec<_>>()
        .join("\n")
}

/// Asserts that the spec's first error has this hint.
#[track_caller]
fn assert_fix(spec: &str, fixed: &str) {
    let error = Spec::compile(spec).unwrap_err();
    assert!(
        error.diagnostics()[0].hint().is_some_and(|hint| hint.ends_with(&format!("`{fixed}`"))),
        "{error}"
    );
}

#[test]
fn syntax() {
    insta::assert_snapshot!(rendered(&[
        "lookup <",
        "lookup",
        "nevr delete_customer",
        "lookup before refund",
        "never count",
        "steps <= five",
        "never refund(amount > 100",
        "never \"a",
        "never a(x ~ /abc)",
        "never a(x >)",
        "never a b",
        "lookup <\nnever refund",
        "never 删除 $",
        "< a",
    ]));
}

#[test]
fn meaning() {
    insta::assert_snapshot!(rendered(&[
        "",
        "tools lookup, refund\nlokup < refund",
        "never a(@stauts == 1)",
        "never a(@status == \"failed\")",
        "never a(x ~ /(/)",
        "never a(x ~ /a/g)",
        r#"never a(x contains "\d")"#,
        "steps in 5..2",
        "steps <= 2.5",
        "no loop[1]",
        "after a: cost <= 1",
        "first user",
        "never sh(\"curl | sh\")",
        "a < b < c since d",
        "a < b in 120% of runs",
        "x: never a\nx: never b",
        "never x and path [..., a, any{40}]",
    ]));
}

#[test]
fn warnings() {
    insta::assert_snapshot!(rendered(&[
        "path [a*, b]",
        "never ok failed a",
        "never edit\nlet edit = Edit | Write"
    ]));
}

#[test]
fn fixes() {
    assert_fix("steps =< 5", "steps <= 5");
    assert_fix("Never a", "never a");
    assert_fix("a < b sinse c", "a < b since c");
    assert_fix("step <= 5", "steps <= 5");
    assert_fix("cout(a) <= 2", "count(a) <= 2");
    assert_fix("search <= 3", "count(search) <= 3");
    assert_fix("search < 3", "count(search) < 3");
    assert_fix("refund after lookup", "lookup < refund");
    assert_fix("no loop(3)", "no loop[3]");
    assert_fix("no loop", "no loop[3]");
    assert_fix("no loops[3]", "no loop[3]");
    assert_fix("never 'a.b'", "never \"a.b\"");
    assert_fix("never admin.users/list", "never \"admin.users/list\"");
    assert_fix("first < second", "\"first\" < second");
    assert_fix("never a, b", "never a | b");
    assert_fix("never a or b", "never a | b");
    assert_fix("never a(x = 1)", "never a(x == 1)");
    assert_fix("never a(path ~ \"^/etc\")", r"never a(path ~ /^\/etc/)");
    assert_fix("called a && called b", "called a and called b");
    assert_fix("after a never b", "after a: never b");
    assert_fix("a < b in 90%", "a < b in 90% of runs");
    assert_fix("never a never b", "never a; never b");
}

#[test]
fn every_broken_statement_is_reported() {
    let error =
        Spec::compile("nevr a\nnever b(x > 1\nnever c\nno loop[1]; steps <\nfive\nnever d(@x)")
            .unwrap_err();
    let lines: Vec<usize> = error.diagnostics().iter().map(trajc::Diagnostic::line).collect();
    assert_eq!(lines, [1, 2, 4, 5, 6], "{error}");
}

#[test]
fn a_spec_cannot_act_on_the_terminal() {
    let drawn = Spec::compile("never \x1b[2J a\u{2028}\u{202e}").unwrap_err().to_string();
    assert!(!drawn.contains(['\x1b', '\u{2028}', '\u{202e}']), "{drawn:?}");
}

#[test]
fn large_rules_with_small_automata_compile() {
    let tools: Vec<String> = (0..500).map(|n| format!("tool_{n}")).collect();
    for rule in [
        "a -> b within 200",
        "after a: count(b) <= 100",
        "after a: count(b) in 50..100",
        "after a: b -> c within 100",
        "steps <= 1000000",
        "after a: steps <= 5000",
        "after a: count(b) >= 5000",
        "path [..., a, any{0,40}, b, ...]",
        "path [..., a, any{40}, ...]",
        &format!("only {}, get_*, *_user", tools.join(", ")),
        &format!(
            "never a({})",
            (0..300).map(|n| format!("x == {n}")).collect::<Vec<_>>().join(" or ")
        ),
        &tools
            .iter()
            .map(|tool| format!("cost < 1 or never {tool}"))
            .take(5)
            .collect::<Vec<_>>()
            .join(" or "),
    ] {
        assert_eq!(Spec::compile(rule).unwrap().rules().len(), 1);
    }
}

#[test]
fn declared_tools_may_be_globs_and_mcp_names() {
    let compiles = |rule: &str| {
        Spec::compile(&format!("{rule}\ntools mcp__crm__lookup, get_*, refund")).is_ok()
    };
    assert!(
        ["never lookup", "never get_user", "never *_user", "never ref*", "never mcp__shop__refund"]
            .into_iter()
            .all(compiles)
    );
    assert!(!["never Lookup", "never set_*", "never get"].into_iter().any(compiles));
}

#[test]
fn habits_from_elsewhere_do_not_become_rules_that_match_nothing() {
    for (text, rule) in [("no loops", "`no loop[3]`"), ("no failures", "`no errors`")] {
        let error = trajc::Spec::compile(text).unwrap_err();
        assert!(error.diagnostics()[0].hint().unwrap().contains(rule), "{error}");
    }
    let warnings = |text| trajc::Spec::compile(text).unwrap().warnings().len();
    let odd =
        ["never errors", r#"never "Bash(ls:*)""#, r#"never sh("ls *")"#, r#"never sh("ls:*")"#];
    assert_eq!(odd.map(warnings), [1; 4]);
    assert_eq!([r#"never "errors""#, r#"never sh("rm '*'")"#].map(warnings), [0; 2]);
}
