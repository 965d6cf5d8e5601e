//! Two sets of runs compared.

use pyo3::prelude::*;
use trajc::{DiffOptions, Repeats};

use crate::errors::warning_texts;
use crate::job::Job;
use crate::records::ReportRecord;
use crate::spec::Spec;
use crate::traces::{Reading, Source};

#[pyfunction]
pub fn diff(
    py: Python,
    baseline: Vec<Source>,
    candidate: Vec<Source>,
    spec: Option<&Spec>,
    reading: Reading,
    repeats_are_trials: bool,
) -> PyResult<ReportRecord> {
    let repeats = if repeats_are_trials { Repeats::Trials } else { Repeats::Last };
    let mut options = DiffOptions::new().repeats(repeats);
    if let Some(Spec(spec)) = spec {
        options = options.spec(spec);
    }
    let (record, of_reading) = Job::run(py, |job| {
        let side = |name, sources| reading.traces(sources).map(|it| job.watch(it.named(name)));
        let (baseline, candidate) = (side("baseline", &baseline)?, side("candidate", &candidate)?);
        let diff = trajc::diff(baseline, candidate, &options)?;
        Ok(ReportRecord::new(diff.to_json(), diff.render(false), warning_texts(diff.warnings())))
    })?;
    Ok(record.after(of_reading))
}
