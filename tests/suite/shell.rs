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
