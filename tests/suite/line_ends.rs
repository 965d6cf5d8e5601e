//! A spec means the same however its lines end.

use trajc::Spec;

use crate::support::{check, folder, trajc_in};

const ENDS: [&str; 9] =
    ["\n", "\r\n", "\r\r\n", "\r", "\x0b", "\x0c", "\u{85}", "\u{2028}", "\u{2029}"];

#[test]
fn no_rule_hides_in_the_comment_above_it() {
    for end in ENDS {
        let spec = "never x # one\nnever a\n# two\nb <\n a\n".replace('\n', end);
        let verdict = check(&spec, r#"["a"]"#);
        let results: Vec<_> = verdict.results().iter().map(|it| (it.rule(), it.passed())).collect();
        assert_eq!(results, [("never x", true), ("never a", false), ("b < a", false)], "{end:?}");
    }
}

#[test]
fn an_error_is_drawn_on_its_own_line() {
    for spec in ["# é\n\nnever a\n  nevr b\n", "never a(b == \"x)\nnever c(d == \"y\")", "a <\n<"]
    {
        let drawn = |end| {
            let error = Spec::compile(&spec.replace('\n', end)).unwrap_err();
            let first = &error.diagnostics()[0];
            (first.line(), first.column(), first.to_string())
        };
        // The rarer line ends are ordinary characters inside a string.
        let ends = if spec.contains('"') { &ENDS[..4] } else { &ENDS[..] };
        ends.iter().for_each(|end| assert_eq!(drawn(end), drawn("\n"), "{end:?}"));
    }
    let files = folder(&[("s", b"never a\rnever b\r# \xe9\r")]);
    trajc_in(files.path(), &["lint", "s"], "").assert_refused(&["s:3"]);
}

#[test]
fn a_string_keeps_a_line_separator() {
    let run = r#"{"trajectory": [{"tool": "a", "result": "x\u2028y"}]}"#;
    assert!(check("called a(@result == \"x\u{2028}y\")", run).passed());
}

#[test]
fn formatting_keeps_every_line() {
    let formatted = |end| trajc::format(&"a<b # c\n\nnever  d".replace('\n', end)).unwrap();
    assert_eq!(formatted("\r"), "a < b # c\r\rnever d\r");
    assert_eq!(formatted("\r\r\n"), "a < b # c\r\n\r\nnever d\r\n");
    assert_eq!(formatted("\u{2028}"), "a < b # c\n\nnever d\n");
}
