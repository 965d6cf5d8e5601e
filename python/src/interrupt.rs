//! Lets Ctrl-C stop a long job that has released the GIL.

use std::sync::{Mutex, OnceLock};
use std::thread;
use std::time::{Duration, Instant};

use pyo3::prelude::*;
use trajc::bindings::{Manner, Report};

use crate::TraceError;
use crate::records::ReportRecord;

/// Each look takes the GIL, which may mean waiting for another thread.
const BETWEEN_LOOKS: Duration = Duration::from_millis(100);

pub fn interruptibly(
    py: Python,
    skip_bad: bool,
    attempts: bool,
    by_conversation: bool,
    job: impl FnOnce(Manner) -> Result<Report, String> + Send,
) -> PyResult<ReportRecord> {
    let (caller, raised) = (thread::current().id(), OnceLock::new());
    let last_look = Mutex::new(Instant::now());
    let is_interrupted = || {
        // Python runs signal handlers on its main thread alone.
        if thread::current().id() == caller
            && let Ok(mut last_look) = last_look.lock()
            && last_look.elapsed() >= BETWEEN_LOOKS
        {
            if let Err(error) = Python::attach(|py| py.check_signals()) {
                raised.get_or_init(|| error);
            }
            *last_look = Instant::now();
        }
        raised.get().is_some()
    };
    let outcome = py.detach(|| {
        job(Manner { skip_bad, attempts, by_conversation, is_interrupted: &is_interrupted })
    });
    match raised.into_inner() {
        Some(error) => Err(error),
        None => outcome.map(ReportRecord::from).map_err(TraceError::new_err),
    }
}
