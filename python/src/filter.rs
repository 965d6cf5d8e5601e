//! A compiled filter.

use pyo3::prelude::*;

use crate::errors::SpecError;
use crate::spec::Spec;

#[derive(Clone)]
#[pyclass(frozen, from_py_object, module = "trajc._native")]
pub struct Filter(pub trajc::Filter);

#[pymethods]
impl Filter {
    #[new]
    fn new(py: Python, text: &str, spec: Option<&Spec>) -> PyResult<Self> {
        let compile = || spec.map_or_else(|| trajc::Filter::compile(text), |it| it.0.filter(text));
        let failed = |error| SpecError::new_err(format!("the filter does not compile\n{error}"));
        py.detach(compile).map(Self).map_err(failed)
    }

    fn warnings(&self) -> Vec<String> {
        self.0.warnings().iter().map(ToString::to_string).collect()
    }
}
