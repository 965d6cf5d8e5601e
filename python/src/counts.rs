//! Counts that are made in several processes and added up in one.

use pyo3::prelude::*;
use trajc::bindings;

use crate::TraceError;
use crate::records::ReportRecord;
use crate::spec::Spec;

#[pyclass(module = "trajc._native")]
pub struct Part(bindings::Part);

#[pymethods]
impl Part {
    #[new]
    fn new(spec: &Spec, each_case: bool) -> Self {
        Self(bindings::Part::new(&spec.0, each_case))
    }

    fn add(&mut self, py: Python, text: &[u8], name: &str) {
        py.detach(|| self.0.add(text, name));
    }

    fn save(&self, py: Python) -> PyResult<String> {
        py.detach(|| self.0.save()).map_err(TraceError::new_err)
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
    let (py, mut total) = (parts.py(), bindings::Total::new(&spec.0, each_case));
    for part in parts.try_iter()? {
        let part: String = part?.extract()?;
        py.detach(|| total.merge(&part)).map_err(TraceError::new_err)?;
    }
    py.detach(|| total.finish(threshold, each_case))
        .map(ReportRecord::from)
        .map_err(TraceError::new_err)
}
