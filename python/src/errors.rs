//! The library's errors and warnings, with the advice that only Python can give.

use pyo3::PyErr;
use trajc::{Error, Warning, WarningKind};

pyo3::import_exception!(trajc._errors, LoadError);
pyo3::import_exception!(trajc._errors, SpecError);
pyo3::import_exception!(trajc._errors, TraceError);

pub fn spec_error(error: impl Into<Error>) -> PyErr {
    SpecError::new_err(match error.into() {
        Error::Compile(error) => format!("the spec does not compile\n{error}"),
        error => error.to_string(),
    })
}

pub fn test_error(error: trajc::CompileError) -> PyErr {
    SpecError::new_err(format!("the spec's tests cannot be run\n{error}"))
}

pub fn load_error(error: trajc::LoadError) -> PyErr {
    let kind = match error {
        trajc::LoadError::OtherSpec => "other_spec",
        trajc::LoadError::LaterVersion(_) => "later_version",
        _ => "damaged",
    };
    LoadError::new_err((error.to_string(), kind))
}

pub fn trace_error(error: Error) -> PyErr {
    trace_error_with(error, &[])
}

/// The warnings of reading may say why there is no run, and no result is left to carry them.
pub fn trace_error_with(error: Error, warnings: &[String]) -> PyErr {
    let advice = error.hint().or_else(|| advice(&error).map(str::to_owned));
    let message = with_advice(error.to_string(), advice.as_deref());
    TraceError::new_err([&[message], warnings].concat().join("\n"))
}

fn advice(error: &Error) -> Option<&'static str> {
    match error {
        Error::InSide { error, .. } => advice(error),
        Error::Trace(error) if error.is_skippable() => {
            Some("`skip_bad=True` passes over what cannot be read")
        }
        _ => None,
    }
}

/// Leaves out the spec's own warnings, which were issued when it was compiled.
pub fn warning_texts(warnings: &[Warning]) -> Vec<String> {
    warnings.iter().filter_map(warning_text).collect()
}

/// That a filter has left out runs is what the caller asked for.
pub fn warning_text(warning: &Warning) -> Option<String> {
    let advice = match warning.kind() {
        WarningKind::Spec | WarningKind::LeftOut => return None,
        WarningKind::MixedModels if warning.rule().is_none() => {
            Some("`where=` keeps one, and a check with `by=\"meta.model\"` shows each")
        }
        WarningKind::Superseded => Some("`repeats=\"trials\"` counts them all"),
        WarningKind::NoGrades => Some("give rules with `spec=`"),
        _ => None,
    };
    let text = warning.diagnostic().map_or_else(|| warning.to_string(), ToString::to_string);
    Some(with_advice(text, advice))
}

fn with_advice(text: String, advice: Option<&str>) -> String {
    match advice {
        Some(advice) => format!("{text}; {advice}"),
        None => text,
    }
}
