//! The work that must not hold up typing: reading sample traces, `lint`, and a spec's tests.

use std::collections::HashMap;
use std::path::PathBuf;
use std::thread;

use crossbeam_channel::{Receiver, Sender, unbounded};
use gen_lsp_types::Uri;
use trajc::{Diagnostic, Inventory, Spec, TestResult, ToolList, Traces, Warning};

/// As much as the command's main thread has.
const STACK_BYTES: usize = 8 << 20;

pub struct Job {
    pub file: Uri,
    /// Tells this reading of the file from earlier ones.
    pub revision: u64,
    pub spec: Spec,
}

pub struct Findings {
    pub file: Uri,
    pub revision: u64,
    pub diagnostics: Vec<Diagnostic>,
    pub failed_tests: Vec<TestResult>,
}

pub enum Done {
    Traces(Result<Box<Inventory>, trajc::Error>),
    Findings(Findings),
}

pub fn start(
    tools: Option<ToolList>,
    traces: &[PathBuf],
) -> std::io::Result<(Sender<Job>, Receiver<Done>)> {
    let ((to_do, jobs), (done, results)) = (unbounded::<Job>(), unbounded());
    let builder = || thread::Builder::new().stack_size(STACK_BYTES);
    if !traces.is_empty() {
        let (traces, done) = (traces.iter().fold(Traces::new(), Traces::path), done.clone());
        builder().spawn(move || {
            drop(done.send(Done::Traces(traces.skip_bad(true).inventory().map(Box::new))))
        })?;
    }
    builder().spawn(move || {
        while let Ok(first) = jobs.recv() {
            // Only the latest reading of each file is still on screen.
            let waiting = [first].into_iter().chain(jobs.try_iter());
            let latest: HashMap<Uri, Job> = waiting.map(|job| (job.file.clone(), job)).collect();
            for job in latest.into_values() {
                drop(done.send(Done::Findings(review(job, tools.as_ref()))));
            }
        }
    })?;
    Ok((to_do, results))
}

fn review(Job { file, revision, spec }: Job, tools: Option<&ToolList>) -> Findings {
    let lint = tools.map_or_else(|| spec.lint(), |tools| spec.lint_with(tools));
    let mut diagnostics = Vec::from_iter(lint.findings().iter().map(|it| it.diagnostic().clone()));
    let mut failed_tests = Vec::new();
    match spec.test() {
        Ok(report) => {
            diagnostics.extend(report.warnings.iter().filter_map(Warning::diagnostic).cloned());
            failed_tests.extend(report.tests.into_iter().filter(|test| !test.passed));
        }
        Err(error) => {
            diagnostics
                .extend(error.diagnostics().iter().filter(|it| it.code() != "no-test").cloned());
        }
    }
    Findings { file, revision, diagnostics, failed_tests }
}
