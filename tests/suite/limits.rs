//! Input past a limit is refused in words, and input up to it is taken. Tests run on 2 MB stacks.

use trajc::{Event, Run, Spec};

#[track_caller]
fn assert_refused(spec: &str) {
    let error = Spec::compile(spec).unwrap_err();
    assert!(
        error.diagnostics()[0].message().contains("limit"),
        "{}",
        error.diagnostics()[0].message()
    );
}

/// Each way to nest, `depth` deep.
fn nestings(depth: usize) -> [String; 7] {
    let nest = |open: &str, core: &str, close: &str| {
        format!("{}{core}{}", open.repeat(depth), close.repeat(depth))
    };
    [
        nest("(", "a < b", ")"),
        nest("not ", "never a", ""),
        nest("after a: ", "never b", ""),
        nest("if cost < 1 then ", "never b", ""),
        format!("never {}", nest("ok ", "a", "")),
        format!("never {}", nest("(b | ", "a", ")")),
        format!("never a{}", nest("(x or ", "y", ")")),
    ]
}

#[test]
fn nesting() {
    for spec in nestings(64) {
        let verdict =
            Spec::compile(&spec).unwrap().check(&Run::from_iter(["b", "a", "b"].map(Event::step)));
        assert_eq!(verdict.results().len(), 1);
    }
    nestings(65).iter().chain(&nestings(20_000)).for_each(|spec| assert_refused(spec));
}

#[test]
fn long_lists_are_not_deep() {
    for (head, link) in [
        ("never a", " | b"),
        ("never a", " except b"),
        ("never a", "(x)"),
        ("cost < 1", " or cost < 2"),
        ("a", " < a"),
    ] {
        assert_eq!(Spec::compile(&format!("{head}{}", link.repeat(300))).unwrap().rules().len(), 1);
    }
}

#[test]
fn spec_size_regex_size_and_states() {
    assert_refused(&"never a\n".repeat(140_000));
    assert_refused(r"never a(x ~ /(\w{100}){100}/)");
    assert_refused(&format!("only b{}", (0..1001).map(|n| format!(", *a{n}")).collect::<String>()));
    assert_refused("path [..., a, any{40}]");
    assert_refused("a -> b within 100000");
    assert_refused(&(0..20).map(|n| format!("called a(x{n})")).collect::<Vec<_>>().join(" and "));
}

#[test]
fn lets_that_double_or_deepen() {
    let lets = |body: fn(usize) -> String| {
        (1..100).map(|n| format!("let m{n} = {}\n", body(n - 1))).collect::<String>() + "never m99"
    };
    assert_refused(&lets(|n| format!("m{n}(x) | m{n}(y)")));
    assert_refused(&lets(|n| format!("a except m{n}")));
}

#[test]
fn json_depth() {
    let read = |depth: usize| {
        let run =
            format!(r#"[{{"tool": "a", "args": {}{}}}]"#, "[".repeat(depth), "]".repeat(depth));
        trajc::read_runs(run.as_bytes()).next().unwrap()
    };
    assert!(
        !Spec::compile("never a(@args contains \"[]\")")
            .unwrap()
            .check(&read(126).unwrap())
            .passed()
    );
    for depth in [127, 1_000_000] {
        assert!(read(depth).unwrap_err().cause().contains("limit of 128"));
    }
}

#[test]
fn a_run_that_never_ends() {
    let endless = std::io::Read::chain(&b"{\"input\": \""[..], std::io::repeat(b'x'));
    let error = trajc::read_runs(endless).next().unwrap().unwrap_err();
    assert!(error.cause().contains("limit of 512 MB"), "{error}");
}
