use super::{assert_all, of_script, runs};

fn reason(script: &str) -> Option<String> {
    let action = of_script(script).into_iter().find(|it| runs(it, "pytest"));
    action.expect(script).hidden_by.map(|cause| cause.reason("pytest"))
}

fn is_guarded(script: &str) -> bool {
    let actions = of_script(script);
    let commit = actions.iter().find(|it| runs(it, "git commit")).expect(script);
    commit.guarded_by.iter().any(|&at| runs(&actions[at as usize], "pytest"))
}

#[test]
fn a_success_proves_these() {
    let scripts = [
        "cd app; pytest > log 2>&1",
        "lint && pytest && echo done",
        "echo y | pytest",
        "set -euo pipefail\npytest | tail\necho done",
        "set -o errexit; (pytest); { ls; }",
        "bash -eo pipefail -c 'pytest | tail; ls'",
        "sudo timeout 5 env A=1 nohup uv run python -m pytest",
        "ssh host 'cd a && pytest'",
        "docker compose exec -T web pytest",
        "pytest || exit 1; ls",
        "pytest || { echo failed; exit 1; }; ls",
        "pytest; exit $?",
        "if ! pytest; then exit 1; fi",
        "out=$(pytest) && echo $out",
        "t() { pytest; }; t",
        "trap 'rm -f x' EXIT; pytest",
        "sh <<E\npytest\nE",
        "eval pytest",
        "exec pytest",
    ];
    assert_all(&scripts, |script| reason(script).is_none());
}

#[test]
fn the_reason_names_what_hides_an_outcome() {
    let rows = [
        ("pytest 2>&1 | tail -5", "`| tail` hides whether pytest passed"),
        ("pytest | tail && ls; ls", "`| tail`"),
        ("set -e; pytest | tail", "`| tail`"),
        ("set -o pipefail; bash -c 'pytest | tail'", "`| tail`"),
        ("ls && set -o pipefail; pytest | tail", "`| tail`"),
        ("pytest; echo $?", "`; echo`"),
        ("set -e; pytest && ls; echo", "`; echo`"),
        ("set -e; set +e; pytest; echo", "`; echo`"),
        ("(set -e); pytest; echo", "`; echo`"),
        ("(set -e; pytest; echo) && ls", "`; echo`"),
        ("pytest || true", "`|| true`"),
        ("true || pytest", "after `||`"),
        ("pytest &", "`&`"),
        ("! pytest", "`!`"),
        ("echo $(pytest)", "`$(…)`"),
        ("export out=$(pytest)", "`$(…)`"),
        ("if pytest; then ls; fi", "`if`"),
        ("if ls; then pytest; fi", "branch"),
        ("for d in $ds; do pytest $d; done", "a loop"),
        ("t() { pytest; }", "function"),
        ("pytest() { true; }; pytest", "function"),
        ("ls || exit 0; pytest", "exit with 0"),
        ("trap 'exit 0' EXIT; pytest", "`trap`"),
        ("ls | xargs pytest", "`xargs`"),
        (r"find . -exec sh -c pytest \;", "`find -exec`"),
        ("docker exec -d c pytest", "`docker -d`"),
        ("pytest 'unclosed", "does not show"),
    ];
    let found = rows.map(|(script, wanted)| (script, wanted, reason(script)));
    assert_all(&found, |(_, wanted, reason)| reason.as_ref().is_some_and(|it| it.contains(wanted)));
}

#[test]
fn a_command_is_guarded_by_what_must_pass_first() {
    let guarded = [
        "pytest >/dev/null && git add . && git commit; ls",
        "set -e; pytest; git commit",
        "pytest || exit; git commit",
        "if pytest; then git commit; fi",
        "c() { git commit; }; pytest && c",
        "pytest && bash -c 'ls; git commit'",
    ];
    assert_all(&guarded, |script| is_guarded(script));
    let unguarded = [
        "pytest; git commit",
        "pytest || git commit",
        "pytest | tail && git commit",
        "ls || pytest && git commit",
        "pytest && ls || git commit",
        "pytest & git commit",
        "git commit && pytest",
    ];
    assert_all(&unguarded, |script| !is_guarded(script));
}

#[test]
fn scripts_that_multiply_are_cut_short_and_still_seen() {
    let doubling = String::from_iter((1..60).map(|n| format!("f{n}() {{ f{0}; f{0}; }}; ", n - 1)));
    let scripts = [
        doubling + "f59; pytest",
        "f() { f; }; f; pytest".to_owned(),
        "sudo ".repeat(20_000) + "pytest",
        "cd a; touch b; ".repeat(10_000) + "pytest",
        "a && ".repeat(10_000) + "pytest",
        format!("touch {}; pytest", "{a,b}".repeat(500)),
    ];
    let is_seen =
        scripts.map(|script| of_script(&script).iter().rev().any(|it| runs(it, "pytest")));
    assert_eq!(is_seen, [true; 6]);
}
