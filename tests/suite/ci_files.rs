//! The GitHub Action's script and the pre-commit hooks, run as their hosts run them.

#![cfg(unix)]

use std::process::Command;

use crate::support::{folder, read, root, trajc_in};

#[test]
fn the_action_gates_and_takes_its_inputs_as_text() {
    let project = folder(&[("a b.jsonl", b"[\"refund\"]"), ("$(c).jsonl", b"[\"lookup\"]")]);
    let programs = std::path::Path::new(env!("CARGO_BIN_EXE_trajc")).parent().unwrap();
    let run = |rules: &str, flags, strict| {
        std::fs::write(project.path().join("-rules.traj"), rules).unwrap();
        let mut action = Command::new(root().join(".github/action/check"));
        action.env("PATH", format!("{}:{}", programs.display(), std::env::var("PATH").unwrap()));
        action.envs([
            ("GITHUB_STEP_SUMMARY", "summary.md"),
            ("TRAJC_SPEC", "-rules.traj"),
            ("TRAJC_INPUTS", "a b.jsonl\r\n\n$(c).jsonl\n"),
            ("TRAJC_FLAGS", flags),
            ("TRAJC_STRICT", strict),
        ]);
        action.current_dir(project.path()).output().unwrap().status.code().unwrap()
    };
    assert_eq!([run("never refnud", "", "true"), run("never refnud", "", "false")], [3, 0]);
    assert_eq!(run("never refund", "--threshold=0.5\n--output=html=r.html", "true"), 0);
    assert_eq!(run("never refund", "", "true"), 1);
    assert!(read(project.path().join("summary.md")).contains("1/2"));
}

#[test]
fn each_hook_takes_several_specs() {
    let good = b"x: a < b\ntest x fails b\n";
    let project = folder(&[
        ("a.traj", good),
        ("b.traj", good),
        ("c.traj", b"x: called a; never a\ntest x passes b\n"),
    ]);
    let hooks = read(".pre-commit-hooks.yaml");
    let statuses =
        hooks.lines().filter_map(|line| line.strip_prefix("  entry: trajc ")).map(|entry| {
            [["a.traj", "b.traj"], ["c.traj", "a.traj"]].map(|specs| {
                trajc_in(project.path(), &Vec::from_iter(entry.split(' ').chain(specs)), "").status
            })
        });
    assert_eq!(Vec::from_iter(statuses), [[0, 0], [0, 1], [0, 1]]);
}
