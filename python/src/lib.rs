//! `trajc._native`, which `trajc/_native.pyi` describes. All work is done with the GIL released.

mod counts;
mod diff;
mod errors;
mod filter;
mod guard;
mod infer;
mod job;
mod loaded;
mod records;
mod runs;
mod spec;
mod traces;

use std::ffi::OsString;

use pyo3::prelude::*;

/// Runs the `trajc` command, and returns its exit status.
#[pyfunction]
fn main(py: Python, arguments: Vec<OsString>) -> u8 {
    py.detach(|| trajc::cli::main(arguments))
}

#[pyfunction]
fn printable(text: &Bound<pyo3::types::PyString>) -> String {
    trajc::printable(&text.to_string_lossy()).into_owned()
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::counts::{Part, merge};
    #[pymodule_export]
    use super::diff::diff;
    #[pymodule_export]
    use super::filter::Filter;
    #[pymodule_export]
    use super::guard::Guard;
    #[pymodule_export]
    use super::infer::infer;
    #[pymodule_export]
    use super::loaded::{read_spec, read_used};
    #[pymodule_export]
    use super::runs::{Runs, to_native};
    #[pymodule_export]
    use super::spec::Spec;
    #[pymodule_export]
    use super::{main, printable};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
