//! Traces on their way in from Python.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use trajc::{Cases, Error, ReadOptions, Run, RunBy, Traces};

use crate::errors::TraceError;
use crate::filter::Filter;

#[derive(FromPyObject)]
pub enum Source {
    Text(PyBackedBytes),
    Path(PathBuf),
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Reading {
    skip_bad: bool,
    attempts: bool,
    by_conversation: bool,
    cases: Option<Source>,
    filters: Vec<Filter>,
}

impl Reading {
    pub fn traces(&self, sources: &[Source]) -> Result<Traces, Error> {
        let run_by = if self.by_conversation { RunBy::Conversation } else { RunBy::Trace };
        let options = ReadOptions::new().attempts(self.attempts).run_by(run_by);
        let empty = Traces::new().options(options).skip_bad(self.skip_bad);
        let empty = match &self.cases {
            Some(Source::Text(text)) => empty.cases(Cases::parse("cases", &text[..])?),
            Some(Source::Path(path)) => empty.cases(Cases::from_file(path)?),
            None => empty,
        };
        let empty = self.filters.iter().map(|it| it.0.clone()).fold(empty, Traces::filter);
        Ok(sources.iter().enumerate().fold(empty, |traces, (index, source)| match source {
            Source::Text(text) => traces.text(format!("runs[{index}]"), &text[..]),
            Source::Path(path) => traces.path(path),
        }))
    }
}

impl Source {
    pub fn only_run(&self) -> PyResult<Run<'static>> {
        match self {
            Self::Text(text) => only_run(text),
            Self::Path(path) => only_run_at(path),
        }
    }
}

pub fn only_run(text: &[u8]) -> PyResult<Run<'static>> {
    only_run_with(ReadOptions::new(), text)
}

pub fn only_run_with(options: ReadOptions, text: &[u8]) -> PyResult<Run<'static>> {
    let mut runs = options.read(text).map(|run| run.map_err(unreadable));
    match (runs.next().transpose()?, runs.next().transpose()?) {
        (Some(run), None) => Ok(run),
        (None, _) => Err(not_one_run("none")),
        (Some(_), Some(_)) => Err(not_one_run(2 + runs.count())),
    }
}

fn only_run_at(path: &Path) -> PyResult<Run<'static>> {
    let (mut first, mut count) = (None, 0_usize);
    let take = |run| {
        first.get_or_insert(run);
        count += 1;
        ControlFlow::Continue(())
    };
    match Traces::new().path(path).for_each(|run, _| run.clone().into_owned(), take) {
        Ok(()) => first.filter(|_| count == 1).ok_or_else(|| not_one_run(count)),
        Err(Error::NoRuns) => Err(not_one_run("none")),
        Err(error) => Err(unreadable(error)),
    }
}

fn unreadable(cause: impl std::fmt::Display) -> PyErr {
    TraceError::new_err(format!("cannot read the run: {cause}"))
}

fn not_one_run(found: impl std::fmt::Display) -> PyErr {
    TraceError::new_err(format!("expected one run, but found {found}"))
}
