//! What several test files need.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::{Value, json};
use trajc::{RuleResult, Run, Spec, Verdict};

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

pub fn read(path: impl AsRef<Path>) -> String {
    let path: PathBuf = root().join(path);
    std::fs::read_to_string(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

pub fn json_lines(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

pub fn parse_run(json: impl ToString) -> Run<'static> {
    let json = json.to_string();
    let mut runs: Vec<_> = trajc::read_runs(json.as_bytes()).map(Result::unwrap).collect();
    assert_eq!(runs.len(), 1, "{json}");
    runs.remove(0)
}

pub fn check(spec: &str, run: impl ToString) -> Verdict {
    Spec::compile(spec).unwrap().check(&parse_run(run))
}

/// `"pass"`, the witness's step, or `"end"`, as the conformance cases write it.
pub fn answer(result: &RuleResult) -> Value {
    result
        .witness()
        .map_or(json!("pass"), |witness| witness.step().map_or(json!("end"), Value::from))
}

pub struct Output {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Output {
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("{self}"))
    }

    pub fn lines(&self) -> Vec<serde_json::Value> {
        json_lines(&self.stdout)
    }

    /// Asserts exit status 3, with each of `words` in the error.
    #[track_caller]
    pub fn assert_refused(&self, words: &[&str]) {
        assert!(
            self.status == 3 && words.iter().all(|word| self.stderr.contains(word)),
            "{words:?}\n{self}"
        );
    }
}

impl std::fmt::Display for Output {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}{}[exit status {}]", self.stderr, self.stdout, self.status)
    }
}

pub fn command(folder: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_trajc"));
    command
        .current_dir(folder)
        .env_remove("CLICOLOR_FORCE")
        .env_remove("NO_COLOR")
        .env_remove("COLUMNS");
    command
}

/// Runs the binary in the project's root, with `input` as its standard input.
pub fn trajc(arguments: &[&str], input: impl AsRef<[u8]>) -> Output {
    trajc_in(root(), arguments, input)
}

pub fn trajc_in(folder: &Path, arguments: &[&str], input: impl AsRef<[u8]>) -> Output {
    let mut command = command(folder);
    command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    let (mut stdin, input) = (child.stdin.take().unwrap(), input.as_ref().to_vec());
    // The command may rightly stop reading early.
    let writer = std::thread::spawn(move || drop(stdin.write_all(&input)));
    let output = child.wait_with_output().unwrap();
    writer.join().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Output {
        status: output.status.code().unwrap(),
        stdout: text(output.stdout),
        stderr: text(output.stderr),
    }
}

/// Rules that between them read all that a trace can record.
const PROBING_RULES: &str = "
        error when @result ~ /^Error/
        no errors; only ok any; steps <= 3; no loop[2]; no repeat[2] by @name, @args, @result
        never any(@batch_size > 1); any << any or never user; never any(@depth > 0); never any(@agent)
        never any(@type != \"tool\"); never any(@code); never any(@message); never any(@duration > 10ms)
        never assistant(@depth > 0); never failed span; count(span) <= 5; count(assistant) <= 1
        user(@text ~ /e/) < any since assistant; any.@args[*] from any | user; count(any) <= 1 per @name
        never any(len(@result) > 50); never sh(\"python\", \"cargo test\"); surfaced errors
        cost < 0; tokens < 0; duration < 0; output == 0; input == 0; case == 0; meta.model == 0; not grade == \"fail\"
    ";

/// Asserts that a trace's native form gets the verdicts, witnesses and reasons that it does.
pub fn assert_round_trip(trace: &str) {
    let results = |trace: &str, input: &str| {
        let output = trajc(&["check", "-e", PROBING_RULES, "--format", "jsonl", trace], input);
        assert_eq!(output.status, 1, "{trace}: {output}");
        output
            .lines()
            .iter()
            .map(|line| (line["trial"].clone(), line["results"].clone()))
            .collect::<Vec<_>>()
    };
    let native = trajc(&["show", "--format", "jsonl", trace], "").stdout;
    assert_eq!(results(trace, ""), results("-", &native), "{trace}");
    assert_eq!(trajc(&["show", "--format", "jsonl", "-"], &native).stdout, native, "{trace}");
}

/// A scratch folder with these files in it.
pub fn folder(files: &[(&str, &[u8])]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, bytes).unwrap();
    }
    folder
}
