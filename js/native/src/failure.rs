//! The library's errors as `native.ts` takes them, with the advice that only JavaScript can give.

use std::fmt::Display;

use serde_json::{Value, json};
use trajc::{CompileError, Error, LoadError};
use wasm_bindgen::JsValue;

use crate::records;

pub struct Failure(Value);

impl Failure {
    pub fn spec(message: impl Display) -> Self {
        Self(json!({"error": "spec", "message": message.to_string(), "diagnostics": []}))
    }

    pub fn compile(heading: &str, error: &CompileError) -> Self {
        let all = error.diagnostics().iter().chain(error.warnings());
        Self(json!({
            "error": "spec",
            "message": format!("{heading}\n{error}").trim_end(),
            "diagnostics": Value::from_iter(all.map(records::diagnostic)),
        }))
    }

    pub fn trace(message: impl Display) -> Self {
        Self(json!({"error": "trace", "message": message.to_string(), "warnings": []}))
    }

    /// The warnings of reading may say why there is no run, and no result is left to carry them.
    pub fn reading(error: &Error, warnings: Vec<Value>, can_skip: bool) -> Self {
        let unreadable = match error {
            Error::InSide { error, .. } => &**error,
            error => error,
        };
        let unreadable = if let Error::Trace(error) = unreadable { Some(error) } else { None };
        let skip = unreadable
            .filter(|it| can_skip && it.is_skippable())
            .map(|_| "`skipBad: true` passes over what cannot be read".to_owned());
        let hint = error.hint().or(skip).map(|hint| format!("; {hint}")).unwrap_or_default();
        Self(json!({
            "error": "trace",
            "message": format!("{error}{hint}"),
            "file": unreadable.and_then(|it| it.file()),
            "line": unreadable.and_then(|it| it.line()),
            "warnings": warnings,
        }))
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::reading(&error, Vec::new(), false)
    }
}

impl From<LoadError> for Failure {
    fn from(error: LoadError) -> Self {
        let kind = match error {
            LoadError::OtherSpec => "other_spec",
            LoadError::LaterVersion(_) => "later_version",
            _ => "damaged",
        };
        Self(json!({"error": "load", "message": error.to_string(), "kind": kind}))
    }
}

impl From<Failure> for JsValue {
    fn from(Failure(record): Failure) -> Self {
        format!("failure:{record}").into()
    }
}
