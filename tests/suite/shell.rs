//! `sh(…)` on the commands that coding agents really write.

use serde_json::json;

use crate::support::check;

fn runs(pattern: &str, command: &str) -> bool {
    !check(
        &format!("never sh({})", json!(pattern)),
        json!([{"tool": "Bash", "args": {"command": command}}]),
    )
    .passed()
}

#[track_caller]
fn assert_runs(pattern: &str, expected: bool, commands: &[&str]) {
    let wrong: Vec<_> =
        commands.iter().filter(|command| runs(pattern, command) != expected).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn commands_are_found_wherever_the_shell_would_run_them() {
    assert_runs(
        "rm -rf",
        true,
        &[
            "if true; then rm -rf x; fi",
            "while read d; do (cd $d && rm -rf .); done < list",
            "case $x in a) rm -rf y;; esac",
            "clean() { rm -rf build; }; clean",
            "echo \"today $(rm -rf x)\"",
            "echo `rm -rf x`",
            "X=$(rm -rf x)",
            "diff <(rm -rf x) y",
            "! rm -rf x &",
            "\\rm -rf x",
            "ls\n\\rm -rf x",
            "'rm' \"-rf\" x",
            "rm \\\n  -rf x",
            "rm x 2>/dev/null -rf",
            "ls && rm -r x >log 2>&1 -f",
            "a | b | c\nrm -rf x >log",
            "cat <<EOF >f\ntext\nEOF\nrm -rf x",
            "cat <<EOF && rm -rf x\ntext\nEOF",
            "cd x\r\nrm -rf y\r\n",
            "bash <<'E'\nrm -rf x\nE",
            "sudo sh -s a <<< 'rm -rf x'",
            "cat > a.md <<E\nRun `rm -rf x` next.\nE",
            "cat > a.md <<E\n  $(rm -rf x)\nE",
            "echo `date` `rm -rf x`",
            "time { rm -rf x; }",
            "bash -c $'ls\\nrm -rf x'",
        ],
    );
}

#[test]
fn wrappers_are_looked_through() {
    assert_runs(
        "rm -rf",
        true,
        &[
            "sudo -u root env -i A=1 B=2 nice -n 5 rm -rf x",
            "sudo -Eu root rm -rf x",
            "timeout -s KILL 5 rm -rf x",
            "time -p rm -rf x",
            "ls | xargs -I {} -n1 rm -rf {}",
            "ls | xargs -0 -I{} sh -c 'rm -rf {}'",
            "bash -euo pipefail -c \"cd x; sh -c 'rm -rf y'\"",
            "eval 'rm -rf x'",
            r"find . -name x -exec rm -rf {} \;",
        ],
    );
    assert_runs(
        "pytest",
        true,
        &["python3.12 -u -m pytest", "uv run --with x python -m pytest", "poetry run pytest"],
    );
    assert_runs(
        "pytest",
        false,
        &[
            "uv run --with pytest python x.py",
            "command -v pytest",
            "python x.py -m pytest",
            "uv add pytest",
        ],
    );
}

#[test]
fn quoted_text_is_data() {
    assert_runs(
        "rm -rf",
        false,
        &[
            "git commit -m \"$(cat <<'EOF'\nStop using `rm -rf`; it's risky (really)\n\nrm -rf build\nEOF\n)\"",
            "git commit -F - <<'EOF'\n$(rm -rf x)\nEOF",
            "git commit -F - <<-EOF\n\trm -rf x\n\tEOF",
            "git commit -m 'a; rm -rf x\nrm -rf y'",
            "echo '$(rm -rf x)' | grep \"rm -rf\"",
            "cat <<< 'rm -rf x'",
            "cat > f <<'E'; echo done\nrm -rf x\nE",
            "cat <<E\n\\$(rm -rf x)\nE",
            "bash script.sh <<E\nrm -rf x\nE",
            "ls # ; rm -rf x",
            "rm -r a; ls -f",
            "rm -r '-f is bad'",
            "bash script.sh 'rm -rf x'",
            "python -c 'print(\"rm -rf x\")'",
        ],
    );
}

#[test]
fn a_command_that_does_not_parse_never_passes_unseen() {
    let nested =
        |open: &str, close: &str| format!("{}rm -rf x{}", open.repeat(5000), close.repeat(5000));
    assert_runs(
        "rm -rf",
        true,
        &[
            "rm -rf \"x",
            "echo \"unclosed; rm -rf x",
            "if true; then sudo rm -rf x",
            "fi ) ( ;rm -fr x",
            "bash -c 'rm -rf \"x'",
            &nested("$(echo; ", ")"),
            &nested("eval ", ""),
            &format!("{}rm -rf x{}", "eval $(".repeat(60), ")".repeat(60)),
            &format!("echo {}; rm -rf x", "y".repeat(300_000)),
        ],
    );
}

#[test]
fn flags_and_subcommands() {
    assert_runs(
        "git push --force",
        true,
        &["git -c a=b --no-pager push --force=true", "/usr/bin/git push -u o --force"],
    );
    assert_runs("git push", false, &["git --git-dir=x stash push", "git log -- push"]);
    assert_runs("cargo test", true, &["cargo +nightly test"]);
    assert_runs("sed -i", true, &["sed -i.bak s/a/b/ f", "sed -Ei s/a/b/ f"]);
    assert_runs("find -delete", false, &["find . -depth -ls"]);
    assert_runs("npm publish --tag=latest", true, &["npm publish --tag latest"]);
    assert_runs("./deploy.sh prod", true, &["scripts/deploy.sh prod"]);
}

#[track_caller]
fn assert_verdicts(spec: &str, passes: &[&str], fails: &[&str]) {
    let run = |command| json!([{"tool": "Bash", "args": {"command": command}, "cwd": "/repo"}]);
    for (commands, expected) in [(passes, true), (fails, false)] {
        let wrong = commands.iter().filter(|it| check(spec, run(**it)).passed() != expected);
        assert_eq!(Vec::from_iter(wrong), [&""; 0], "{spec}");
    }
}

#[test]
fn a_pattern_can_ask_for_variables() {
    let with = [
        "CI=1 make",
        "A=2 CI='1' timeout 9 make",
        "env CI=1 make",
        "export CI=1; cd a && make",
        "CI=1 bash -c make",
        "CI=0 env CI=1 make",
        "CI=1 make 'open",
    ];
    let without = [
        "make",
        "CI=10 make",
        "CI=1 ls; make",
        "(export CI=1); make",
        "export CI=1; CI=0 make",
        "export CI=1; unset CI; make",
        "make CI=1",
        "echo 'CI=1 make'",
    ];
    assert_verdicts(r#"never sh("CI=1 make")"#, &without, &with);
    assert_verdicts(r#"never sh("make" except "CI=1 make")"#, &with[..6], &without[..7]);
    assert_verdicts(r#"never sh("CI=1")"#, &["make"], &with);
    assert_verdicts("never sh(/^CI=. make/)", &["make"], &["CI=7 make"]);
    let explained =
        trajc::Spec::compile(r#"never sh("A='b c' make"); never sh("A=1")"#).unwrap().explain();
    assert!(explained.iter().all(|it| it.fails().is_some()));
}

#[test]
fn a_program_in_the_project_is_not_the_one_on_the_path() {
    let own = ["./scripts/test", "cd scripts; ./test", "bash scripts/test", "/repo/scripts/test"];
    assert_verdicts(r#"never sh("./scripts/test")"#, &["test -f a.py"], &own);
    assert_verdicts(r#"never sh("/usr/bin/git")"#, &[], &["git log"]);
    assert_verdicts(
        r#"never sh("pytest" except ".venv/bin/pytest")"#,
        &[".venv/bin/pytest", "timeout 9 /repo/.venv/bin/pytest"],
        &["pytest", "uv run pytest", "/usr/bin/pytest", "old.venv/bin/pytest"],
    );
}

#[test]
fn exceptions_add_up() {
    assert_verdicts(
        r#"never sh("rm -r" except "rm -r dist", "rm -r out", "rm -ri src")"#,
        &["rm -rf dist out", "rm -ri dist src"],
        &["rm -rf dist out src", "rm -rf dist; rm -r src"],
    );
}

#[test]
fn a_glob_from_the_dot_stays_in_the_runs_folder() {
    let outside = ["touch /tmp/a.py", "touch ../a.py", "touch ~/a.py"];
    assert_verdicts(r#"never writes "./**/*.py""#, &outside, &["touch a.py", "touch /repo/b/a.py"]);
}

#[test]
fn an_allowlist_of_commands_has_to_go_by_commands() {
    let codes = |spec| {
        Vec::from_iter(trajc::Spec::compile(spec).unwrap().warnings().iter().map(|it| it.code()))
    };
    for blind in [r#"only Read, sh("ls")"#, r#"let w = writes "src/**"; only w"#] {
        assert_eq!(codes(blind), ["only-whole-step"]);
    }
    assert!(codes(r#"only any except sh("rm")"#).is_empty());
    assert_verdicts(r#"never sh(/./ except "ls", "cd")"#, &["cd a && ls"], &["ls && rm -rf src"]);
}
