//! Traces on their way in from JavaScript.

use std::sync::mpsc::{self, Receiver};

use serde_json::{Value, json};
use trajc::{Cases, CompileError, Error, Filter, ReadOptions, Run, RunBy};
use wasm_bindgen::prelude::*;

use crate::failure::Failure;
use crate::records;

/// What one job reads.
#[wasm_bindgen]
pub struct Traces {
    traces: trajc::Traces,
    warnings: Receiver<Value>,
}

#[wasm_bindgen]
impl Traces {
    #[wasm_bindgen(constructor)]
    pub fn new(skip_bad: bool, attempts: bool, by_conversation: bool) -> Self {
        let run_by = if by_conversation { RunBy::Conversation } else { RunBy::Trace };
        let (sender, warnings) = mpsc::channel();
        let traces = trajc::Traces::new()
            .options(ReadOptions::new().attempts(attempts).run_by(run_by))
            .skip_bad(skip_bad)
            .on_warning(move |warning| drop(sender.send(records::warning(warning))));
        Self { traces, warnings }
    }

    pub fn add(&mut self, name: String, content: Vec<u8>) {
        self.traces = self.take().text(name, content);
    }

    pub fn set_cases(&mut self, name: &str, content: Vec<u8>) -> Result<(), Failure> {
        let cases = Cases::parse(name, content).map_err(Failure::trace)?;
        self.traces = self.take().cases(cases);
        Ok(())
    }

    /// Returns the filter's warnings.
    pub fn add_filter(&mut self, text: &str) -> Result<String, Failure> {
        self.add_compiled(Filter::compile(text))
    }
}

impl Traces {
    pub fn add_compiled(
        &mut self,
        filter: Result<Filter, CompileError>,
    ) -> Result<String, Failure> {
        let filter = filter.map_err(|it| Failure::compile("the filter does not compile", &it))?;
        let warnings = records::spec_warnings(&filter.warnings());
        self.traces = self.take().filter(filter);
        Ok(warnings)
    }

    pub fn take(&mut self) -> trajc::Traces {
        std::mem::take(&mut self.traces)
    }

    /// They are known once reading has ended.
    pub fn warnings(&self) -> Vec<Value> {
        self.warnings.try_iter().collect()
    }

    pub fn failure(&self, error: &Error) -> Failure {
        Failure::reading(error, self.warnings(), true)
    }
}

/// The one run in a trace, as native JSON, and what was left unread.
#[wasm_bindgen]
pub fn read_run(content: &[u8]) -> Result<String, Failure> {
    let run = only_run(ReadOptions::new(), content)?;
    let warnings = Value::from_iter(records::unread(&run));
    Ok(json!({"run": run.to_json(), "warnings": warnings}).to_string())
}

pub fn only_run(options: ReadOptions, content: &[u8]) -> Result<Run<'static>, Failure> {
    let mut runs = options.read(content).map(|run| run.map_err(Error::Trace));
    match (runs.next().transpose()?, runs.next().transpose()?) {
        (Some(run), None) => Ok(run),
        (None, _) => Err(Failure::trace("expected one run, but found none")),
        (Some(_), Some(_)) => {
            Err(Failure::trace(format!("expected one run, but found {}", 2 + runs.count())))
        }
    }
}
