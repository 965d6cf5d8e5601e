//! Any text compiles or is refused with diagnostics that render, and what compiles can check runs
//! and run its tests.

#![no_main]

use std::sync::LazyLock;

use trajc::{Loader, Outline, Run, Spec};

/// Two files that use each other, and one that stands alone.
struct Used;

impl Loader for Used {
    fn read(&mut self, name: &str) -> std::io::Result<String> {
        match name {
            "a.traj" => Ok("tools a, b, c; let w = a | b; r: c < w; test r fails a at 1".into()),
            "../b.traj" => Ok("use \"c.traj\"".into()),
            "../c.traj" => Ok("use \"b.traj\"".into()),
            _ => Err(std::io::ErrorKind::NotFound.into()),
        }
    }
}

static RUNS: LazyLock<Vec<Run>> = LazyLock::new(|| {
    let runs = trajc::read_runs(&include_bytes!("../../tests/conformance/random-runs.jsonl")[..]);
    runs.flatten().step_by(5).chain([Run::new()]).collect()
});

libfuzzer_sys::fuzz_target!(|text: &str| {
    let diagnostics = match Spec::compile_with("spec", text, &mut Used) {
        Ok(spec) => {
            RUNS.iter().for_each(|run| assert!(!spec.check(run).to_string().is_empty()));
            match spec.test() {
                Ok(report) => assert!(!report.render(false).contains('\x1b')),
                Err(error) => assert!(!error.to_string().contains('\x1b')),
            }
            spec.warnings()
        }
        Err(error) => error.diagnostics().to_vec(),
    };
    if let Ok(outline) = Outline::new("spec", text, &mut Used) {
        let completions = outline.complete(text.len() * 3 / 4, None, None);
        assert!(completions.into_iter().all(|it| text.get(it.span).is_some()));
    }
    for diagnostic in diagnostics.iter().take(3) {
        assert!(!diagnostic.to_string().contains('\x1b'));
    }
});
