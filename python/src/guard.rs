//! A guard that threads can share. Events come as native JSON.

use std::sync::Mutex;

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use trajc::{CallId, Event, Objection, ReadOptions};

use crate::errors::{TraceError, load_error, warning_texts};
use crate::spec::Spec;
use crate::traces::{Source, only_run_with};

#[pyclass(frozen, module = "trajc._native")]
pub struct Guard {
    guard: Mutex<trajc::Guard>,
    /// What its history has that looks like a call, and was not read as one.
    #[pyo3(get)]
    unread: Vec<String>,
}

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
    /// `meta` is a run that has the `meta`, with its keys.
    #[new]
    fn new(
        py: Python,
        spec: &Spec,
        history: Option<Source>,
        meta: (Source, Vec<String>),
    ) -> PyResult<Self> {
        py.detach(|| {
            let history = history.map(|it| it.only_run()).transpose()?.unwrap_or_default();
            let (facts, keys) = (meta.0.only_run()?, meta.1);
            let spec = keys.iter().fold(spec.0.clone(), |spec, key| {
                spec.with_guard_meta(key, facts.meta(key).unwrap_or_default())
            });
            let unread = history.unread().iter().map(ToString::to_string).collect();
            Ok(Self { guard: Mutex::new(spec.guard_from(&history)), unread })
        })
    }

    #[staticmethod]
    fn load(py: Python, spec: &Spec, saved: &[u8]) -> PyResult<Self> {
        let guard = py.detach(|| spec.0.load_guard(saved)).map_err(load_error)?;
        Ok(Self { guard: Mutex::new(guard), unread: Vec::new() })
    }

    fn save(&self, py: Python) -> PyResult<Vec<u8>> {
        self.with(py, |guard| Ok(guard.save()))
    }

    fn in_flight(&self, py: Python) -> PyResult<Vec<usize>> {
        self.with(py, |guard| Ok(guard.in_flight().into_iter().map(CallId::index).collect()))
    }

    fn unenforced(&self, py: Python) -> PyResult<Vec<String>> {
        self.with(py, |guard| Ok(warning_texts(&guard.unenforced())))
    }

    fn ask(
        &self,
        py: Python,
        step: &[u8],
        approved: Vec<String>,
    ) -> PyResult<(Option<usize>, Objections, Objections)> {
        let approved = Vec::from_iter(approved.iter().map(String::as_str));
        let decision = self.with(py, |guard| Ok(guard.approve(only_event(step)?, &approved)))?;
        Ok((
            decision.call().map(CallId::index),
            records(decision.denials()),
            records(decision.warnings()),
        ))
    }

    fn record(&self, py: Python, call: usize, outcome: &[u8]) -> PyResult<Objections> {
        self.with(py, |guard| {
            let outcome = only_event(outcome)?;
            Ok(records(&guard.record(CallId::from_index(call), |_| outcome)))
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
        py.detach(|| match self.guard.lock() {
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
