//! No command writes to a file that it reads, under any of the file's names.

#![cfg(unix)]

use crate::support::{Output, folder, read};

const RUN: &str = r#"{"case_id": "c", "grade": "pass", "trajectory": ["a"]}"#;
const FILES: [(&str, &str); 6] = [
    ("runs.jsonl", RUN),
    ("logs/a.jsonl", RUN),
    ("logs/b.log", RUN),
    ("elsewhere/c.jsonl", RUN),
    ("spec.traj", "called a"),
    ("tools.json", r#"[{"name": "a"}]"#),
];

/// Runs a shell script among the files, and asserts that it left them as they were.
fn shell(script: &str) -> Output {
    let files = folder(&FILES.map(|(name, text)| (name, text.as_bytes())));
    let output = std::process::Command::new("sh")
        .args(["-c", &format!("trajc() {{ \"$0\" \"$@\"; }}; {script}")])
        .arg(env!("CARGO_BIN_EXE_trajc"))
        .current_dir(files.path())
        .output()
        .unwrap();
    for (name, text) in FILES {
        assert_eq!(read(files.path().join(name)), text, "{script}");
    }
    let [stdout, stderr] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    Output { status: output.status.code().unwrap(), stdout, stderr }
}

#[test]
fn an_input_is_not_overwritten() {
    for script in [
        "trajc check spec.traj - -o json=runs.jsonl < runs.jsonl",
        "trajc check spec.traj /dev/stdin -o json=runs.jsonl < runs.jsonl",
        "ln runs.jsonl x; trajc check spec.traj runs.jsonl -o text=x",
        "ln -s runs.jsonl x; trajc check spec.traj runs.jsonl -o text=x",
        "trajc check spec.traj runs.jsonl -o json=new/../runs.jsonl",
        "trajc check spec.traj runs.jsonl -o text=new/../spec.traj",
        "trajc check spec.traj runs.jsonl --tools tools.json -o json=new/../tools.json",
        "trajc check spec.traj runs.jsonl >> spec.traj",
        "trajc diff logs - --json runs.jsonl < runs.jsonl",
        "ln spec.traj x; trajc diff logs logs --spec spec.traj --json x",
        "ln spec.traj x; trajc run spec.traj --save x -- cat runs.jsonl",
        "trajc run spec.traj --tools tools.json --save tools.json -- cat runs.jsonl",
        "trajc run spec.traj --save runs.jsonl -o json=new/../runs.jsonl -- true",
        "trajc show runs.jsonl --format jsonl >> runs.jsonl",
        "trajc infer - < runs.jsonl >> runs.jsonl",
    ] {
        shell(script).assert_refused(&["will not be overwritten"]);
    }
}

#[test]
fn two_outputs_are_not_one_file() {
    for outputs in ["-o json=x -o text=new/../x", "-o json=x > x"] {
        shell(&format!("trajc check spec.traj logs {outputs}")).assert_refused(&["same file as"]);
    }
}

#[test]
fn nothing_is_written_among_a_folders_traces() {
    for script in [
        "trajc check spec.traj logs -o text=logs/b.log",
        "trajc check spec.traj logs -o json=new/../logs/a.jsonl",
        "ln logs/a.jsonl x; trajc check spec.traj logs -o text=x",
        "ln -s ../elsewhere logs/more; trajc check spec.traj logs -o json=elsewhere/c.jsonl",
        "ln -s logs/z.jsonl x; trajc check spec.traj logs -o jsonl=x",
        "trajc show logs --format jsonl > logs/x.jsonl",
        "trajc check spec.traj logs --format jsonl >> logs/b.log",
        "trajc infer logs >> logs/a.jsonl",
    ] {
        shell(script).assert_refused(&["among the traces in logs"]);
    }
    let listing = shell("trajc check spec.traj logs -o json=logs/x.json; ls logs").stdout;
    assert_eq!(listing, "a.jsonl\nb.log\n");
}

#[test]
fn other_reports_may_lie_beside_the_traces_and_are_not_read() {
    for (script, lines) in [
        ("trajc show logs -j1 --format jsonl > logs/z.txt; cat logs/z.txt", 2),
        ("trajc check spec.traj logs -j1 -o jsonl=logs/z.txt > /dev/null; cat logs/z.txt", 2),
        ("for i in 1 2; do trajc check spec.traj logs -o markdown=logs/r.md > x; done", 0),
        ("trajc check spec.traj logs -o json=/dev/null -o text=/dev/null > /dev/null", 0),
    ] {
        let output = shell(&format!("set -e; {script}"));
        assert_eq!((output.status, output.stdout.lines().count()), (0, lines), "{output}");
    }
}
