//! Any text compiles or is refused with diagnostics that render, and what compiles can check runs.

#![no_main]

use std::sync::LazyLock;

use trajc::{Run, Spec};

static RUNS: LazyLock<Vec<Run>> = LazyLock::new(|| {
    let runs = trajc::read_runs(&include_bytes!("../../tests/conformance/random-runs.jsonl")[..]);
    runs.flatten().step_by(5).chain([Run::new()]).collect()
});

libfuzzer_sys::fuzz_target!(|text: &str| {
    let diagnostics = match Spec::compile(text) {
        Ok(spec) => {
            RUNS.iter().for_each(|run| assert!(!spec.check(run).to_string().is_empty()));
            spec.warnings()
        }
        Err(error) => error.diagnostics().to_vec(),
    };
    for diagnostic in diagnostics.iter().take(3) {
        assert!(!diagnostic.to_string().contains('\x1b'));
    }
});
