//! `use`, of files and of packs.

use serde_json::json;
use trajc::{Files, Spec};

use crate::support::{folder, read, root, trajc, trajc_in};

const SHARED: &[(&str, &[u8])] = &[
    ("specs/agent.traj", b"use \"../shared/company.traj\"\nuse std.git\nlooked_up: lookup < write\n"),
    ("shared/company.traj", b"use \"names.traj\"\n\nkept: never wipe(amount > 1)\n"),
    ("shared/names.traj", b"let write = refund | wipe\n"),
    ("runs.jsonl", br#"[{"tool": "wipe", "args": {"amount": 2}}, {"tool": "wipe", "args": {"amount": "x"}}, {"tool": "bash", "args": {"command": "git push -f"}}]"#),
];

fn errors(files: &[(&str, &[u8])]) -> String {
    let output = trajc_in(folder(files).path(), &["explain", files[0].0], "");
    assert_eq!(output.status, 3, "{output}");
    output.stderr
}

#[cfg(unix)]
#[test]
fn every_report_names_the_file_that_a_rule_is_in() {
    let folder = folder(SHARED);
    for (format, places) in [
        (
            "text",
            &[
                "(shared/company.traj:3)",
                "std.git.force_push  (std.git:3)",
                "a call that the rule forbids",
                "(specs/agent.traj:3)",
            ][..],
        ),
        ("json", &[r#""file": "shared/company.traj""#, r#""file": "std.git""#]),
        (
            "junit",
            &[r#"file="shared/company.traj" line="3""#, r#"file="specs/agent.traj" line="2""#],
        ),
        (
            "github",
            &[
                "::error file=shared/company.traj,line=3,title=kept",
                "::error file=specs/agent.traj,line=2,title=std.git.force_push",
                "::warning file=shared/company.traj,line=3",
            ],
        ),
        ("markdown", &["`kept` (`shared/company.traj:3`)"]),
        ("html", &[r#""place":"shared/company.traj:3""#]),
    ] {
        let arguments = ["check", "specs/agent.traj", "runs.jsonl", "--format", format];
        let output = trajc_in(folder.path(), &arguments, "");
        assert!(
            output.status == 1 && places.iter().all(|it| output.stdout.contains(it)),
            "{output}"
        );
    }
}

#[cfg(unix)]
#[test]
fn a_file_counts_once_by_any_path_and_its_paths_start_at_its_real_folder() {
    let folder = folder(SHARED);
    let at = |name| folder.path().join(name);
    std::os::unix::fs::symlink(at("shared/company.traj"), at("link.traj")).unwrap();
    std::fs::hard_link(at("shared/company.traj"), at("hard.traj")).unwrap();
    let text = r#"use "link.traj"; use "hard.traj"; use "./specs/../shared/company.traj""#;
    std::fs::write(at("all.traj"), format!("{text}; use std.loops; use std.loops")).unwrap();
    let spec = Spec::from_file(at("all.traj")).unwrap();
    let loops = ["std.loops.stuck", "std.loops.runaway", "std.loops.repeats"];
    assert_eq!(Vec::from_iter(spec.rules()), [&["kept"][..], &loops].concat());
}

#[cfg(unix)]
#[test]
fn faults_are_shown_at_the_use_or_in_both_files() {
    let shown = [
        errors(&[("a.traj", b"use \"b.traj\"\nnever x"), ("b.traj", b"use \"./a.traj\"")]),
        errors(&[("a.traj", b"use \"b\"\nuse \"gone.traj\"\nuse \".\""), ("b.traj", b"never x")]),
        errors(&[
            ("a.traj", b"use \"b.traj\"\nuse \"c.json\""),
            ("b.traj", b"nevr x"),
            ("c.json", b"[]"),
        ]),
        errors(&[
            ("a.traj", b"use \"b.traj\"\nlet w = y\nkept: never w"),
            ("b.traj", b"let w = x\nkept: never w"),
        ]),
        errors(&[(
            "a.traj",
            b"use std.secret\nuse std.cloud\nuse \"std.git\"\nuse git\nimport b.traj",
        )]),
    ];
    insta::assert_snapshot!(shown.concat());
}

#[test]
fn depth_number_and_size_are_limited() {
    let check = |files: Vec<(String, String)>, limit: &str| {
        let files = Vec::from_iter(files.iter().map(|(name, text)| (&**name, text.as_bytes())));
        assert!(errors(&files).contains(limit), "{limit}");
    };
    let using = |at: usize| format!("use \"{at}\"\n");
    check((0..40).map(|at| (at.to_string(), using(at + 1))).collect(), "32 levels of `use`");
    let wide = |at: usize| if at == 0 { (1..=200).map(using).collect() } else { String::new() };
    check((0..=200).map(|at| (at.to_string(), wide(at))).collect(), "200 files");
    let large = |at: usize| using(at + 1) + &"#".repeat(600_000);
    check((0..2).map(|at| (at.to_string(), large(at))).collect(), "1048576 bytes");
}

#[test]
fn text_alone_reads_no_file() {
    let text = r#"use "examples/refund/refund.traj""#;
    assert_eq!(Spec::compile(text).unwrap_err().diagnostics()[0].code(), "unreadable-file");
    assert!(Spec::compile_with("<rules>", text, &mut Files::new()).is_ok());
    assert_eq!(trajc(&["check", "-e", text, "-"], r#"["refund"]"#).status, 1);
    trajc(&["guard", "hook", "-e", text, "--print-settings"], "").assert_refused(&["full path"]);
}

#[test]
fn no_command_writes_to_a_used_file() {
    let folder =
        folder(&[("a.traj", b"use \"b.traj\"\nnever  x"), ("b.traj", b"nevr  y"), SHARED[3]]);
    for arguments in [
        &["check", "a.traj", "runs.jsonl", "-o", "json=b.traj"][..],
        &["check", "-e", "use \"a.traj\"", "runs.jsonl", "-o", "json=b.traj"],
        &["diff", "runs.jsonl", "runs.jsonl", "--spec", "a.traj", "--json", "b.traj"],
        &["run", "a.traj", "--save", "b.traj", "--", "true"],
        &["run", "a.traj", "-o", "json=b.traj", "--", "true"],
    ] {
        trajc_in(folder.path(), arguments, "").assert_refused(&["will not be overwritten"]);
    }
    assert_eq!(trajc_in(folder.path(), &["fmt", "a.traj"], "").status, 0);
    assert_eq!(read(folder.path().join("b.traj")), "nevr  y");
}

#[test]
fn tools_binds_the_files_above_it_and_catches_slips_below() {
    let compiles = |main: &str, used: &str| {
        let main = format!("use \"b.traj\"\n{main}");
        let folder = folder(&[("a.traj", main.as_bytes()), ("b.traj", used.as_bytes())]);
        Spec::from_file(folder.path().join("a.traj")).is_ok()
    };
    assert!(compiles("never refund", "tools refund"));
    assert!(!compiles("never wipe", "tools refund"));
    assert!(compiles("tools wipe; never wipe | refund", "tools refund"));
    assert!(compiles("tools refund", "never wipe"));
    assert!(!compiles("tools refund; called wipe", "never wipe"));
    assert!(!compiles("tools refund", "never refnud"));
}

#[test]
fn statuses_are_filled_in_for_the_whole_spec() {
    let settings = b"error when @result == \"no\"; unset is ok";
    let folder = folder(&[
        ("a.traj", b"called ok a and called failed b; use \"b.traj\""),
        ("b.traj", settings),
    ]);
    let run = json!(["a", {"tool": "b", "result": "no"}]).to_string();
    assert_eq!(trajc_in(folder.path(), &["check", "a.traj", "-"], run).status, 0);
}

#[test]
fn counts_of_another_used_text_do_not_merge() {
    let tally = |used: &[u8]| {
        let folder = folder(&[("a.traj", b"use \"b.traj\""), ("b.traj", used)]);
        Spec::from_file(folder.path().join("a.traj")).unwrap().tally(trajc::CheckOptions::new())
    };
    assert!(tally(b"never x").merge(tally(b"never x")).is_ok());
    assert!(tally(b"never x").merge(tally(b"never y")).is_err());
}

#[test]
fn each_pack_is_formatted_tested_advised_and_in_the_manual() {
    let manual = read("docs/reuse.md");
    for file in std::fs::read_dir(root().join("packs")).unwrap().map(|it| it.unwrap().path()) {
        let (pack, text) = (file.file_stem().unwrap().to_str().unwrap(), read(&file));
        assert_eq!(trajc::format(&text).unwrap(), text, "{pack}");
        let defines = ["let ", "use ", "tools ", "error ", "unset "];
        assert!(!text.lines().any(|line| defines.iter().any(|it| line.starts_with(it))), "{pack}");

        let spec = Spec::compile(&format!("use std.{pack}")).unwrap();
        let report = spec.test().unwrap();
        assert!(report.passed && report.untested.is_empty(), "{}", report.render(false));
        assert!(report.warnings.is_empty() && spec.warnings().is_empty(), "{pack}");
        for result in spec.check(&trajc::Run::new()).results() {
            let label = result.rule().rsplit('.').next().unwrap();
            assert!(result.advice().is_some() && text.contains(&format!("test {label} passes")));
            assert!(manual.contains(&format!("| `{label}`")), "{label}");
        }
    }
}

#[test]
fn a_pack_says_once_at_its_use_that_it_is_blind() {
    let warnings = |rules: &str, run: serde_json::Value| {
        let report =
            trajc(&["check", "-e", rules, "-", "--format", "json"], run.to_string()).json();
        let all = report["warnings"].as_array().unwrap().iter();
        Vec::from_iter(all.map(|it| (it["kind"].clone(), it["file"].clone(), it["line"].clone())))
    };
    let at = |kind: &str, line: u8| (json!(kind), json!("<rules>"), json!(line));
    let all = "use std.loops\nuse std.git\nuse std.secrets";
    assert_eq!(warnings(all, json!(["refund"])), [at("never_seen", 2), at("never_seen", 3)]);
    assert_eq!(warnings(all, json!([{"tool": "bash", "args": {"command": "ls"}}])), []);
    let hidden = json!([{"tool": "bash", "args": {"command": {"run": "git push -f"}}}]);
    assert_eq!(warnings(all, hidden), [at("unjudged", 2), at("unjudged", 3)]);
}

#[test]
fn a_spec_may_have_the_labels_of_a_pack_and_test_its_rules() {
    let text = r#"use std.git; tools a; history: never a
        test history fails a; test std.git.history fails sh("git filter-repo")"#;
    assert!(Spec::compile(text).unwrap().test().unwrap().passed);
}
