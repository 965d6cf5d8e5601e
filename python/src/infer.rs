//! A first spec from runs.

use pyo3::prelude::*;

use crate::job::Job;
use crate::traces::{Reading, Source};

/// The spec's text, and the warnings of reading.
#[pyfunction]
pub fn infer(
    py: Python,
    sources: Vec<Source>,
    reading: Reading,
) -> PyResult<(String, Vec<String>)> {
    Job::run(py, |job| job.watch(reading.traces(&sources)?).infer())
}
