//! A long job that reads traces without the GIL. Ctrl-C stops it, and its warnings are kept.

use std::ops::ControlFlow;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, ThreadId};
use std::time::{Duration, Instant};

use pyo3::prelude::*;
use trajc::{Error, Traces};

use crate::errors::{trace_error_with, warning_text};

/// Each look for a signal takes the GIL, which may mean waiting for another thread.
pub const BETWEEN_LOOKS: Duration = Duration::from_millis(100);

#[derive(Clone)]
pub struct Job(Arc<Mutex<State>>);

struct State {
    caller: ThreadId,
    last_look: Instant,
    raised: Option<PyErr>,
    warnings: Vec<String>,
}

impl Job {
    /// Returns the outcome of `work`, and the warnings that reading gave beside it.
    pub fn run<T: Send>(
        py: Python,
        work: impl FnOnce(&Self) -> Result<T, Error> + Send,
    ) -> PyResult<(T, Vec<String>)> {
        let (caller, last_look) = (thread::current().id(), Instant::now());
        let state = State { caller, last_look, raised: None, warnings: Vec::new() };
        let job = Self(Arc::new(Mutex::new(state)));
        let outcome = py.detach(|| work(&job));
        let mut state = job.state();
        let warnings = std::mem::take(&mut state.warnings);
        match (state.raised.take(), outcome) {
            (Some(error), _) => Err(error),
            (None, Ok(outcome)) => Ok((outcome, warnings)),
            (None, Err(error)) => Err(trace_error_with(error, &warnings)),
        }
    }

    /// Makes `traces` report to this job.
    pub fn watch(&self, traces: Traces) -> Traces {
        let (for_signals, for_warnings) = (self.clone(), self.clone());
        traces
            .on_progress(move |_| for_signals.look_for_signal())
            .on_warning(move |warning| for_warnings.state().warnings.extend(warning_text(warning)))
    }

    fn look_for_signal(&self) -> ControlFlow<()> {
        let mut state = self.state();
        // Python runs signal handlers on its main thread alone.
        if thread::current().id() == state.caller
            && state.raised.is_none()
            && state.last_look.elapsed() >= BETWEEN_LOOKS
        {
            state.raised = Python::attach(|py| py.check_signals()).err();
            state.last_look = Instant::now();
        }
        if state.raised.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
