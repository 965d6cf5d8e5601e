//! `trajc._native`, which `trajc/_native.pyi` describes. All work is done with the GIL released.

mod counts;
mod guard;
mod interrupt;
mod records;
mod spec;
mod traces;

use std::ffi::OsString;

use pyo3::prelude::*;

pyo3::import_exception!(trajc._errors, SpecError);
pyo3::import_exception!(trajc._errors, TraceError);

/// Runs the `trajc` command, and returns its exit status.
#[pyfunction]
fn main(py: Python, arguments: Vec<OsString>) -> u8 {
    py.detach(|| trajc::cli::main(arguments))
}

#[pyfunction]
fn printable(text: &Bound<pyo3::types::PyString>) -> String {
    trajc::bindings::printable(&text.to_string_lossy())
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::counts::{Part, merge};
    #[pymodule_export]
    use super::guard::{Call, Guard};
    #[pymodule_export]
    use super::spec::{Spec, read_spec};
    #[pymodule_export]
    use super::traces::{diff, to_native, with_sub_agents};
    #[pymodule_export]
    use super::{main, printable};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
