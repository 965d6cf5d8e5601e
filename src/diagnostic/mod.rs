//! Errors and warnings about a spec, as data.
//!
//! A stage that finds something makes a [`Fault`]: a [`Code`], words, [`Span`]s and perhaps a fix.
//! With a severity and the [`SourceMap`] it becomes a [`Diagnostic`], which can be drawn or serialised.

mod code;
mod fault;
mod render;
mod source;

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use serde::{Serialize, Serializer};

pub use self::code::Code;
pub use self::fault::{Fault, Replacement};
pub use self::source::{FileId, Place, SourceFile, SourceMap, Span, line_ends};

/// How much a [`Diagnostic`] matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Severity {
    /// The spec does not compile, or cannot be right.
    Error,
    /// The spec probably does not do what was meant.
    Warning,
}

/// A change to the text of a diagnostic's file. [`Diagnostic`] has an example.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Edit {
    span: Range<usize>,
    replacement: String,
}

impl Edit {
    /// The bytes to replace. It is empty for an insertion.
    pub fn span(&self) -> Range<usize> {
        self.span.clone()
    }

    /// What takes their place.
    pub fn replacement(&self) -> &str {
        &self.replacement
    }

    /// The file's text with the change made, or `None` if `text` has no such span.
    pub fn apply(&self, text: &str) -> Option<String> {
        Some([text.get(..self.span.start)?, &self.replacement, text.get(self.span.end..)?].concat())
    }
}

/// An error or a warning that points into a spec. `Display` draws it with the spec's text.
///
/// ```
/// let text = "never a\nnevr b";
/// let error = trajc::Spec::compile(text).unwrap_err();
/// let diagnostic = &error.diagnostics()[0];
/// assert_eq!((diagnostic.code(), diagnostic.line()), ("unknown-keyword", 2));
/// assert_eq!(diagnostic.hint(), Some("write `never b`"));
/// assert_eq!(diagnostic.fix().unwrap().apply(text).unwrap(), "never a\nnever b");
/// ```
#[derive(Clone, Debug)]
pub struct Diagnostic {
    fault: Fault,
    severity: Severity,
    sources: Arc<SourceMap>,
}

impl Fault {
    pub fn error(self, sources: &Arc<SourceMap>) -> Diagnostic {
        Diagnostic { fault: self, severity: Severity::Error, sources: Arc::clone(sources) }
    }

    pub fn warning(self, sources: &Arc<SourceMap>) -> Diagnostic {
        Diagnostic { fault: self, severity: Severity::Warning, sources: Arc::clone(sources) }
    }
}

impl Diagnostic {
    /// Its kind, such as `unknown-keyword`. A code keeps its meaning in every release.
    pub fn code(&self) -> &'static str {
        self.fault.code.name()
    }

    /// Whether it is an error or a warning.
    pub fn severity(&self) -> Severity {
        self.severity
    }

    /// What is wrong, in one line.
    pub fn message(&self) -> &str {
        &self.fault.message
    }

    /// How to put it right.
    pub fn hint(&self) -> Option<&str> {
        self.fault.hint.as_deref()
    }

    /// The change that puts it right, where trajc can tell what was meant.
    pub fn fix(&self) -> Option<Edit> {
        self.fixes().into_iter().next()
    }

    /// An edit for each thing that may have been meant, with [`fix`](Self::fix) first. Apply one.
    ///
    /// ```
    /// let error = trajc::Spec::compile("never book(nonfree > total)").unwrap_err();
    /// let fixes = error.diagnostics()[0].fixes();
    /// assert_eq!([fixes[0].replacement(), fixes[1].replacement()], [".total", "\"total\""]);
    /// ```
    pub fn fixes(&self) -> Vec<Edit> {
        let all =
            self.fault.fixes.iter().flat_map(|it| [&it.likeliest].into_iter().chain(&it.other));
        let edit = |Replacement { span, text }: &Replacement| Edit {
            span: self.sources.original_range(*span),
            replacement: text.clone(),
        };
        all.map(edit).collect()
    }

    /// The name of the file that it points into.
    pub fn file(&self) -> &str {
        &self.sources.file(self.fault.span.file).name
    }

    /// The bytes of that file that it points at.
    pub fn span(&self) -> Range<usize> {
        self.sources.original_range(self.fault.span)
    }

    /// That place and then those that bear on it, each with a few words.
    pub fn places(&self) -> Vec<(Place, &str)> {
        let related = self.fault.related.iter().map(|(span, label)| (*span, &**label));
        let all = [(self.fault.span, &*self.fault.label)].into_iter().chain(related);
        all.map(|(span, label)| (self.sources.place(span), label)).collect()
    }

    /// The line where the span starts, from 1.
    pub fn line(&self) -> usize {
        self.sources.line(self.fault.span)
    }

    /// The character in that line where the span starts, from 1.
    pub fn column(&self) -> usize {
        self.sources.column(self.fault.span)
    }

    /// Draws it with the spec's text, in a terminal's colours if `color` is set.
    pub fn render(&self, color: bool) -> String {
        render::render(&self.fault, self.severity == Severity::Error, &self.sources, color)
    }

    /// For putting diagnostics in the order of the spec.
    pub(crate) fn position(&self) -> (FileId, usize) {
        self.fault.position()
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(false))
    }
}

impl Serialize for Diagnostic {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Place<'d> {
            file: &'d str,
            line: usize,
            column: usize,
            span: Range<usize>,
            label: &'d str,
        }
        #[derive(Serialize)]
        struct Record<'d> {
            code: &'d str,
            severity: Severity,
            message: &'d str,
            #[serde(flatten)]
            place: Place<'d>,
            related: Vec<Place<'d>>,
            hint: Option<&'d str>,
            fix: Option<Edit>,
            #[serde(skip_serializing_if = "Vec::is_empty")]
            other_fixes: Vec<Edit>,
        }
        let place = |span: Span, label| Place {
            file: &self.sources.file(span.file).name,
            line: self.sources.line(span),
            column: self.sources.column(span),
            span: self.sources.original_range(span),
            label,
        };
        let record = Record {
            code: self.code(),
            severity: self.severity,
            message: self.message(),
            place: place(self.fault.span, &*self.fault.label),
            related: self
                .fault
                .related
                .iter()
                .map(|(span, label)| place(*span, &**label))
                .collect(),
            hint: self.hint(),
            fix: self.fix(),
            other_fixes: self.fixes().into_iter().skip(1).collect(),
        };
        record.serialize(serializer)
    }
}

/// Why a spec does not compile: one [`Diagnostic`] for each broken statement.
#[derive(Clone)]
pub struct CompileError {
    errors: Vec<Diagnostic>,
    warnings: Vec<Diagnostic>,
}

impl CompileError {
    pub(crate) fn new(mut faults: Vec<Fault>, sources: &Arc<SourceMap>) -> Self {
        faults.sort_by_key(Fault::position);
        faults.truncate(crate::limits::DIAGNOSTICS);
        let errors = faults.into_iter().map(|fault| fault.error(sources)).collect();
        Self { errors, warnings: Vec::new() }
    }

    pub(crate) fn with_warnings(self, warnings: Vec<Diagnostic>) -> Self {
        Self { warnings, ..self }
    }

    /// The errors, in the order of the spec. There is at least one.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.errors
    }

    /// The warnings that were found as well. `Display` leaves them out.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }
}

impl fmt::Display for CompileError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.errors.iter().try_for_each(|diagnostic| diagnostic.fmt(f))
    }
}

/// The same as `Display`, so that `?` in `main` and `unwrap` show the drawing.
impl fmt::Debug for CompileError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the spec does not compile\n{self}")
    }
}

impl std::error::Error for CompileError {}
