//! A guard that threads can share. Events come as native JSON.

use std::sync::Mutex;

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use trajc::{CallId, Event, Objection, ReadOptions};

use crate::errors::TraceError;
use crate::spec::Spec;
use crate::traces::only_run_with;

#[pyclass(frozen, module = "trajc._native")]
pub struct Guard(Mutex<trajc::Guard>);

#[pyclass(frozen, module = "trajc._native")]
pub struct Call(CallId);

#[derive(IntoPyObject)]
struct ObjectionRecord {
    rule: String,
    reason: String,
    advice: Option<String>,
    remedy: Option<String>,
    warn: bool,
    unjudged: bool,
    question: bool,
}

type Objections = Vec<ObjectionRecord>;

#[pymethods]
impl Guard {
    #[new]
    fn new(py: Python, spec: &Spec) -> Self {
        Self(Mutex::new(py.detach(|| spec.0.guard())))
    }

    fn ask(
        &self,
        py: Python,
        step: &[u8],
        approved: Vec<String>,
    ) -> PyResult<(Option<Call>, Objections, Objections)> {
        let approved = Vec::from_iter(approved.iter().map(String::as_str));
        let decision = self.with(py, |guard| Ok(guard.approve(only_event(step)?, &approved)))?;
        Ok((decision.call().map(Call), records(decision.denials()), records(decision.warnings())))
    }

    fn record(&self, py: Python, call: &Call, outcome: &[u8]) -> PyResult<Objections> {
        self.with(py, |guard| {
            let outcome = only_event(outcome)?;
            Ok(records(&guard.record(call.0, |_| outcome)))
        })
    }

    fn observe(&self, py: Python, event: &[u8]) -> PyResult<Objections> {
        self.with(py, |guard| Ok(records(&guard.observe(only_event(event)?))))
    }

    fn take_unjudged(&self, py: Python) -> PyResult<Vec<String>> {
        self.with(py, |guard| Ok(guard.take_unjudged().iter().map(ToString::to_string).collect()))
    }

    fn owed(&self, py: Python) -> PyResult<Objections> {
        self.with(py, |guard| Ok(records(&guard.owed())))
    }

    fn run(&self, py: Python) -> PyResult<String> {
        self.with(py, |guard| Ok(guard.run().to_json()))
    }
}

impl Guard {
    /// The lock is taken without the GIL, so neither can wait for the other.
    fn with<T: Send>(
        &self,
        py: Python,
        action: impl FnOnce(&mut trajc::Guard) -> PyResult<T> + Send,
    ) -> PyResult<T> {
        py.detach(|| match self.0.lock() {
            Ok(mut guard) => action(&mut guard),
            Err(_) => Err(PyRuntimeError::new_err("the guard failed earlier, and cannot go on")),
        })
    }
}

fn only_event(text: &[u8]) -> PyResult<Event<'static>> {
    // A call's outcome may be the denial of another guard, such as a proxy's.
    match only_run_with(ReadOptions::new().attempts(true), text)?.events() {
        [event] => Ok(event.clone()),
        events => {
            Err(TraceError::new_err(format!("expected one event, but found {}", events.len())))
        }
    }
}

fn records(objections: &[Objection]) -> Objections {
    let record = |objection: &Objection| ObjectionRecord {
        rule: objection.rule().to_owned(),
        reason: objection.reason().to_owned(),
        advice: objection.advice().map(str::to_owned),
        remedy: objection.remedy().map(str::to_owned),
        warn: objection.is_warning(),
        unjudged: objection.is_unjudged(),
        question: objection.is_question(),
    };
    objections.iter().map(record).collect()
}
