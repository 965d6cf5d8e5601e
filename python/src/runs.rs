//! Runs on their way out to Python, as native JSON.

use std::ops::ControlFlow;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;

use pyo3::prelude::*;
use trajc::{Error, Warning};

use crate::errors::{trace_error, warning_text};
use crate::job::BETWEEN_LOOKS;
use crate::traces::{Reading, Source};

/// The one run in `trace`, and what was left unread.
#[pyfunction]
pub fn to_native(py: Python, trace: Source) -> PyResult<(String, Vec<String>)> {
    py.detach(|| {
        let run = trace.only_run()?;
        Ok((run.to_json(), run.unread().iter().map(ToString::to_string).collect()))
    })
}

/// An iterator over runs. They come from another thread, so that Ctrl-C can end a long wait.
#[pyclass(frozen, module = "trajc._native")]
pub struct Runs {
    runs: Arc<Mutex<Receiver<Result<String, Error>>>>,
    warnings: Mutex<Receiver<String>>,
}

#[pymethods]
impl Runs {
    #[new]
    fn new(sources: Vec<Source>, reading: Reading) -> PyResult<Self> {
        let ((send_run, runs), (send_warning, warnings)) = (mpsc::sync_channel(1), mpsc::channel());
        let runs = Arc::new(Mutex::new(runs));
        let wanted = Arc::downgrade(&runs);
        let traces = reading
            .traces(&sources)
            .map_err(trace_error)?
            .on_warning(move |warning: &Warning| {
                drop(warning_text(warning).map(|it| send_warning.send(it)))
            })
            .on_progress(move |_| match wanted.strong_count() {
                0 => ControlFlow::Break(()),
                _ => ControlFlow::Continue(()),
            });
        thread::Builder::new().spawn(move || {
            let mut texts = traces.into_runs().map(|run| run.map(|run| run.to_json()));
            texts.all(|text| send_run.send(text).is_ok())
        })?;
        Ok(Self { runs, warnings: Mutex::new(warnings) })
    }

    fn __iter__(this: PyRef<Self>) -> PyRef<Self> {
        this
    }

    fn __next__(&self, py: Python) -> PyResult<Option<String>> {
        let wait =
            || self.runs.lock().unwrap_or_else(PoisonError::into_inner).recv_timeout(BETWEEN_LOOKS);
        loop {
            match py.detach(wait) {
                Ok(run) => return run.map(Some).map_err(trace_error),
                Err(RecvTimeoutError::Timeout) => py.check_signals()?,
                Err(RecvTimeoutError::Disconnected) => return Ok(None),
            }
        }
    }

    /// They are known once the runs have ended.
    fn take_warnings(&self) -> Vec<String> {
        self.warnings.lock().unwrap_or_else(PoisonError::into_inner).try_iter().collect()
    }
}
