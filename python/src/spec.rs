//! A compiled spec.

use pyo3::prelude::*;
use trajc::{CheckOptions, ToolList};

use crate::errors::{SpecError, spec_error, test_error, trace_error};
use crate::job::Job;
use crate::loaded::Loaded;
use crate::records::{ComparisonRecord, ExplanationRecord, ReportRecord, VerdictRecord};
use crate::traces::{Reading, Source};

#[pyclass(frozen, module = "trajc._native")]
pub struct Spec(pub trajc::Spec);

#[derive(IntoPyObject)]
enum VerdictOrError {
    Verdict(VerdictRecord),
    Error(String),
}

#[pymethods]
impl Spec {
    #[new]
    #[pyo3(signature = (text, name, loaded = None))]
    fn new(py: Python, text: &str, name: &str, loaded: Option<Loaded>) -> PyResult<Self> {
        let compile = || match loaded {
            Some(mut loaded) => trajc::Spec::compile_with(name, text, &mut loaded),
            None => trajc::Spec::compile_named(name, text),
        };
        py.detach(compile).map(Self).map_err(spec_error)
    }

    fn rules(&self) -> Vec<&str> {
        self.0.rules().collect()
    }

    fn thresholds(&self) -> Vec<Option<f64>> {
        self.0.thresholds().collect()
    }

    fn of_triggered(&self) -> Vec<bool> {
        self.0.of_triggered().collect()
    }

    fn test(&self, py: Python) -> PyResult<ReportRecord> {
        py.detach(|| self.0.test().map(ReportRecord::from)).map_err(test_error)
    }

    fn warnings(&self) -> Vec<String> {
        self.0.warnings().iter().map(ToString::to_string).collect()
    }

    fn check(&self, py: Python, trace: Source) -> PyResult<VerdictRecord> {
        py.detach(|| trace.only_run().map(|run| VerdictRecord::new(&self.0.check(&run), &run)))
    }

    fn timeline(&self, py: Python, trace: Source, rule: usize) -> PyResult<Option<String>> {
        py.detach(|| trace.only_run().map(|run| self.0.render_failure(&run, rule, false)))
    }

    fn check_each(&self, py: Python, text: &[u8]) -> Vec<VerdictOrError> {
        let judge = |run: Result<trajc::Run, trajc::ReadError>| match run {
            Ok(run) => VerdictOrError::Verdict(VerdictRecord::new(&self.0.check(&run), &run)),
            Err(error) => VerdictOrError::Error(error.to_string()),
        };
        py.detach(|| trajc::read_runs(text).map(judge).collect())
    }

    fn summarize(
        &self,
        py: Python,
        sources: Vec<Source>,
        reading: Reading,
        threshold: f64,
        each_case: bool,
        by: Option<&str>,
    ) -> PyResult<ReportRecord> {
        let options = CheckOptions::new().threshold(threshold).each_case(each_case);
        let by = by.map(str::parse).transpose().map_err(trace_error)?;
        let (record, of_reading) = Job::run(py, |job| {
            let mut tally = self.0.tally(by.into_iter().fold(options, CheckOptions::by));
            tally.read(job.watch(reading.traces(&sources)?))?;
            tally.finish().map(ReportRecord::from)
        })?;
        Ok(record.after(of_reading))
    }

    /// `tools` is a list of tools, as JSON or in a file.
    fn lint(&self, py: Python, tools: Option<Source>) -> PyResult<ReportRecord> {
        py.detach(|| match tools {
            Some(tools) => Ok(self.0.lint_with(&tool_list(&tools)?).into()),
            None => Ok(self.0.lint().into()),
        })
    }

    fn explain(&self, py: Python) -> Vec<ExplanationRecord> {
        py.detach(|| self.0.explain().iter().map(ExplanationRecord::from).collect())
    }

    fn compare(&self, py: Python, new: &Self) -> ComparisonRecord {
        py.detach(|| self.0.compare(&new.0).into())
    }
}

fn tool_list(tools: &Source) -> PyResult<ToolList> {
    match tools {
        Source::Path(path) => ToolList::from_file(path).map_err(spec_error),
        Source::Text(json) => ToolList::parse(&String::from_utf8_lossy(json))
            .map_err(|error| SpecError::new_err(format!("cannot use the tool list: {error}"))),
    }
}
