//! A compiled spec.

use std::path::PathBuf;

use pyo3::prelude::*;
use trajc::bindings;

use crate::SpecError;
use crate::interrupt::interruptibly;
use crate::records::{ReportRecord, VerdictRecord};
use crate::traces::{Source, only_run};

#[pyclass(frozen, module = "trajc._native")]
pub struct Spec(pub trajc::Spec);

#[derive(IntoPyObject)]
enum VerdictOrError {
    Verdict(VerdictRecord),
    Error(String),
}

#[pymethods]
impl Spec {
    #[new]
    fn new(py: Python, text: &str, name: &str) -> PyResult<Self> {
        py.detach(|| trajc::Spec::compile_named(name, text))
            .map(Self)
            .map_err(|error| SpecError::new_err(format!("the spec does not compile\n{error}")))
    }

    fn rules(&self) -> Vec<&str> {
        self.0.rules().collect()
    }

    fn thresholds(&self) -> Vec<Option<f64>> {
        bindings::thresholds(&self.0)
    }

    fn warnings(&self) -> Vec<String> {
        self.0.warnings().iter().map(ToString::to_string).collect()
    }

    fn check(&self, py: Python, text: &[u8]) -> PyResult<VerdictRecord> {
        py.detach(|| only_run(text).map(|run| VerdictRecord::new(&self.0.check(&run), &run)))
    }

    fn check_each(&self, py: Python, text: &[u8]) -> Vec<VerdictOrError> {
        let judge = |run: Result<trajc::Run, trajc::ReadError>| match run {
            Ok(run) => VerdictOrError::Verdict(VerdictRecord::new(&self.0.check(&run), &run)),
            Err(error) => VerdictOrError::Error(error.to_string()),
        };
        py.detach(|| trajc::read_runs(text).map(judge).collect())
    }

    fn summarize(
        &self,
        py: Python,
        source: Source,
        threshold: f64,
        each_case: bool,
        skip_bad: bool,
        attempts: bool,
        by_conversation: bool,
    ) -> PyResult<ReportRecord> {
        let traces = source.into();
        interruptibly(py, skip_bad, attempts, by_conversation, |manner| {
            bindings::check(&self.0, &traces, manner, threshold, each_case)
        })
    }
}

#[pyfunction]
pub fn read_spec(py: Python, path: PathBuf) -> PyResult<String> {
    py.detach(|| bindings::read_spec(&path)).map_err(SpecError::new_err)
}
