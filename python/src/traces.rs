//! Traces on their way in from Python.

use std::path::PathBuf;

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use trajc::Run;
use trajc::bindings::{self, Traces};

use crate::TraceError;
use crate::interrupt::interruptibly;
use crate::records::ReportRecord;
use crate::spec::Spec;

#[derive(FromPyObject)]
pub enum Source {
    Texts(Vec<PyBackedBytes>),
    Files(Vec<PathBuf>),
}

impl From<Source> for Traces {
    fn from(source: Source) -> Self {
        match source {
            Source::Texts(texts) => Self::Texts(texts.iter().map(|text| text[..].into()).collect()),
            Source::Files(paths) => Self::Files(paths),
        }
    }
}

pub fn only_run(text: &[u8]) -> PyResult<Run<'static>> {
    let mut runs = trajc::read_runs(text).map(|run| {
        run.map_err(|error| TraceError::new_err(format!("cannot read the run: {error}")))
    });
    match (runs.next().transpose()?, runs.next().transpose()?) {
        (Some(run), None) => Ok(run),
        (None, _) => Err(TraceError::new_err("expected one run, but found none")),
        (Some(_), Some(_)) => {
            Err(TraceError::new_err(format!("expected one run, but found {}", 2 + runs.count())))
        }
    }
}

/// The one run in `text` as native JSON, and what was left unread.
#[pyfunction]
pub fn to_native(py: Python, text: &[u8]) -> PyResult<(String, Vec<String>)> {
    py.detach(|| {
        let run = only_run(text)?;
        Ok((bindings::native(&run), run.unread().iter().map(ToString::to_string).collect()))
    })
}

#[pyfunction]
pub fn with_sub_agents(py: Python, path: PathBuf) -> PyResult<Option<Vec<u8>>> {
    py.detach(|| bindings::with_sub_agents(&path)).map_err(TraceError::new_err)
}

#[pyfunction]
pub fn diff(
    py: Python,
    baseline: Source,
    candidate: Source,
    spec: Option<&Spec>,
    skip_bad: bool,
    attempts: bool,
    by_conversation: bool,
    repeats: &str,
) -> PyResult<ReportRecord> {
    let (baseline, candidate) = (baseline.into(), candidate.into());
    interruptibly(py, skip_bad, attempts, by_conversation, |manner| {
        bindings::diff([&baseline, &candidate], spec.map(|spec| &spec.0), manner, repeats)
    })
}
