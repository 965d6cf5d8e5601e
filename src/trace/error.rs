//! Why part of a trace could not be read.

use std::fmt;
use std::sync::Arc;

use super::text::Position;
use crate::json::{Kind, Node};
use crate::text::{list, printable, shorten};

/// A run, a line or a whole trace that could not be read. [`read_runs`](crate::read_runs) has an
/// example.
#[derive(Clone, Debug)]
pub struct ReadError {
    pub(crate) position: Option<Position>,
    /// Where it is not the file that the run goes by.
    file: Option<Arc<str>>,
    cause: String,
    pub(crate) input: InputKind,
    /// The input could not be opened or read, so what it holds is unknown.
    pub(crate) is_io: bool,
}

/// Whether the input was meant to be a trace at all. A folder's other files are passed over.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InputKind {
    /// It is a trace, and this part of it is broken.
    Trace,
    /// It is empty, or starts like JSON and is not.
    Unclear,
    /// It has calls, in a way that trajc does not read.
    Unsupported,
    /// It is JSON or an archive, with no sign of a call.
    OtherJson,
    /// It is something else.
    NotJson,
}

impl ReadError {
    pub(crate) fn new(position: Option<Position>, cause: impl Into<String>) -> Self {
        Self { position, file: None, cause: cause.into(), input: InputKind::Trace, is_io: false }
    }

    pub(crate) fn in_input(self, input: InputKind) -> Self {
        Self { input, ..self }
    }

    pub(crate) fn in_part(self, file: Option<&Arc<str>>) -> Self {
        Self { file: file.cloned(), ..self }
    }

    /// The line at fault, from 1, unless the fault is with the trace as a whole.
    pub fn line(&self) -> Option<usize> {
        self.position.map(|position| position.line)
    }

    /// What was found there.
    pub fn cause(&self) -> &str {
        &self.cause
    }

    /// The name of the file, if it was read through [`Traces`](crate::Traces).
    pub fn file(&self) -> Option<&str> {
        self.file.as_deref()
    }

    /// Whether it is one broken run or line in a trace that can be read otherwise.
    pub fn is_skippable(&self) -> bool {
        self.input == InputKind::Trace && self.position.is_some()
    }

    pub(crate) fn or_in_file(self, file: &str) -> Self {
        Self { file: self.file.or_else(|| Some(file.into())), ..self }
    }
}

impl fmt::Display for ReadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.file().map(printable), self.position) {
            (Some(file), Some(position)) => write!(f, "{file}:{position}: ")?,
            (Some(file), None) => write!(f, "{file}: ")?,
            (None, Some(Position { line, column })) => write!(f, "line {line}, column {column}: ")?,
            (None, None) => {}
        }
        f.write_str(&printable(&self.cause))
    }
}

impl std::error::Error for ReadError {}

impl From<std::io::Error> for ReadError {
    fn from(error: std::io::Error) -> Self {
        use std::io::ErrorKind::{InvalidData, InvalidInput, UnexpectedEof};
        match error.kind() {
            InvalidData | InvalidInput | UnexpectedEof => {
                Self::new(None, format!("the compressed data is cut off or damaged: {error}"))
            }
            _ => Self { is_io: true, ..Self::new(None, format!("cannot read it: {error}")) },
        }
    }
}

/// A reader's complaint about a byte of the text in hand.
#[derive(Debug)]
pub struct Problem {
    pub offset: usize,
    pub cause: String,
}

pub type ReadResult<T = ()> = Result<T, Problem>;

impl Problem {
    #[cold]
    pub fn at(node: Node, cause: impl Into<String>) -> Self {
        Self { offset: node.offset(), cause: cause.into() }
    }

    /// "expected a step, but found the number 7"
    #[cold]
    pub fn expected(wanted: &str, found: Node) -> Self {
        Self::at(found, format!("expected {wanted}, but found {}", describe(found)))
    }
}

fn describe(node: Node) -> String {
    let brief = || shorten(node.raw(), 40);
    match node.kind() {
        Kind::Object if node.children().next().is_some() => {
            let mut keys: Vec<_> = node
                .members()
                .take(9)
                .map(|member| format!("`{}`", shorten(&member.key(), 30)))
                .collect();
            if let Some(last) = keys.get_mut(8) {
                *last = "more".to_owned();
            }
            format!("an object with {}", list(keys, "and"))
        }
        Kind::Object => "an empty object".to_owned(),
        Kind::Array => "a list".to_owned(),
        Kind::Number => format!("the number {}", brief()),
        Kind::String => format!("the text {}", brief()),
        Kind::Bool | Kind::Null => format!("`{}`", brief()),
    }
}
