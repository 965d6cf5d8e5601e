//! A compiled spec.

use std::ops::ControlFlow;

use serde_json::Value;
use trajc::{CheckOptions, ReadOptions, Run, ToolList};
use wasm_bindgen::prelude::*;

use crate::failure::Failure;
use crate::loader::JsLoader;
use crate::records;
use crate::report::Report;
use crate::traces::{Traces, only_run};

#[wasm_bindgen]
pub struct Spec(trajc::Spec);

#[wasm_bindgen]
impl Spec {
    #[wasm_bindgen(constructor)]
    pub fn new(name: &str, text: &str, loader: Option<JsLoader>) -> Result<Self, Failure> {
        let compiled = match loader {
            Some(mut loader) => trajc::Spec::compile_with(name, text, &mut loader),
            None => trajc::Spec::compile_named(name, text),
        };
        compiled.map(Self).map_err(|it| Failure::compile("the spec does not compile", &it))
    }

    /// For an optional argument, which cannot be borrowed.
    pub fn copy(&self) -> Self {
        Self(self.0.clone())
    }

    pub fn rules(&self) -> Vec<String> {
        self.0.rules().map(str::to_owned).collect()
    }

    pub fn warnings(&self) -> String {
        records::spec_warnings(&self.0.warnings())
    }

    /// Like [`Traces::add_filter`], for a filter that may use this spec's names.
    pub fn add_filter(&self, traces: &mut Traces, text: &str) -> Result<String, Failure> {
        traces.add_compiled(self.0.filter(text))
    }

    pub fn check(&self, name: &str, content: &[u8]) -> Result<String, Failure> {
        Ok(self.verdict(&only_run(ReadOptions::new(), content)?, name))
    }

    pub fn check_each(&self, traces: &mut Traces) -> Result<String, Failure> {
        let mut verdicts = Vec::new();
        let keep = |verdict| {
            verdicts.push(verdict);
            ControlFlow::Continue(())
        };
        let outcome = traces.take().for_each(|run, file| self.verdict(run, file), keep);
        outcome.map_err(|error| traces.failure(&error))?;
        let (verdicts, warnings) = (verdicts.join(","), Value::from(traces.warnings()));
        Ok(format!(r#"{{"verdicts": [{verdicts}], "warnings": {warnings}}}"#))
    }

    pub fn summarize(
        &self,
        traces: &mut Traces,
        threshold: f64,
        each_case: bool,
        by: Option<String>,
        redact: bool,
        detailed: bool,
    ) -> Result<Report, Failure> {
        let options = CheckOptions::new().threshold(threshold).each_case(each_case);
        let options = options.redact(redact).detailed(detailed);
        let by = by.as_deref().map(str::parse).transpose()?;
        let mut tally = self.0.tally(by.into_iter().fold(options, CheckOptions::by));
        let outcome = tally.read(traces.take()).and_then(|()| tally.finish());
        let summary = outcome.map_err(|error| traces.failure(&error))?;
        Ok(Report::of_summary(summary, traces.warnings()))
    }

    /// `tools` is a list of tools, as JSON.
    pub fn lint(&self, tools: Option<String>) -> Result<String, Failure> {
        let tools = tools.as_deref().map(ToolList::parse).transpose();
        let tools = tools.map_err(|it| Failure::spec(format!("cannot use the tool list: {it}")))?;
        let lint = tools.map_or_else(|| self.0.lint(), |tools| self.0.lint_with(&tools));
        let mut record = records::report(lint.to_json(), |color| lint.render(color));
        record["diagnostics"] =
            lint.findings().iter().map(|it| records::diagnostic(it.diagnostic())).collect();
        Ok(record.to_string())
    }

    pub fn explain(&self) -> String {
        Value::from_iter(self.0.explain().iter().map(records::explanation)).to_string()
    }

    pub fn test(&self) -> Result<String, Failure> {
        let failure = |error| Failure::compile("the spec's tests cannot be run", &error);
        let report = self.0.test().map_err(failure)?;
        let mut record = records::report(report.to_json(), |color| report.render(color));
        record["warnings"] = report.warnings.iter().map(records::warning).collect();
        Ok(record.to_string())
    }

    pub fn compare(&self, next: &Spec) -> String {
        let comparison = self.0.compare(&next.0);
        records::report(comparison.to_json(), |color| comparison.render(color)).to_string()
    }
}

impl Spec {
    pub fn compiled(&self) -> &trajc::Spec {
        &self.0
    }

    fn verdict(&self, run: &Run, file: &str) -> String {
        records::verdict(&self.0.check(run), run, file).to_string()
    }
}
