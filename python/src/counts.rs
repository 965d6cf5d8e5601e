//! Counts that are made in several processes and added up in one.

use std::num::NonZeroUsize;

use pyo3::prelude::*;
use trajc::{CheckOptions, Tally, Traces};

use crate::errors::trace_error;
use crate::records::ReportRecord;
use crate::spec::Spec;

#[pyclass(module = "trajc._native")]
pub struct Part(Tally);

#[pymethods]
impl Part {
    #[new]
    #[pyo3(signature = (spec, each_case, threshold = 1.0))]
    fn new(spec: &Spec, each_case: bool, threshold: f64) -> Self {
        Self(spec.0.tally(CheckOptions::new().threshold(threshold).each_case(each_case)))
    }

    /// Counts the runs in `text`. What cannot be read counts as skipped.
    fn add(&mut self, py: Python, text: &[u8], name: &str) {
        // The caller has a part for each core.
        let traces = Traces::new().text(name, text).skip_bad(true).threads(NonZeroUsize::MIN);
        if py.detach(|| self.0.read(traces)).is_err() {
            self.0.add_skipped(1);
        }
    }

    fn save(&self, py: Python) -> String {
        py.detach(|| self.0.save())
    }
}

/// Takes the parts one at a time, so that they need not all be in memory.
#[pyfunction]
pub fn merge(
    spec: &Spec,
    parts: &Bound<PyAny>,
    threshold: f64,
    each_case: bool,
) -> PyResult<ReportRecord> {
    let (py, Part(mut total)) = (parts.py(), Part::new(spec, each_case, threshold));
    for part in parts.try_iter()? {
        let part: String = part?.extract()?;
        py.detach(|| total.merge_saved(&part)).map_err(trace_error)?;
    }
    py.detach(|| total.finish().map(ReportRecord::from)).map_err(trace_error)
}
