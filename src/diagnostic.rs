//! Faults in a spec as plain data, and their rendering.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use ariadne::{Color, Config, IndexType, Label, Report, ReportKind};

use crate::text::{is_control, printable};

/// A range of bytes in a spec's text.
pub type Span = Range<usize>;

/// Where the lines of a spec end. Whatever an editor may show as a new line is one, so that no rule
/// can hide in the comment above it. CR CR LF is a CRLF that was converted twice.
pub fn line_ends(text: &str) -> impl Iterator<Item = Span> {
    const ENDS: [char; 7] = ['\n', '\r', '\x0b', '\x0c', '\u{85}', '\u{2028}', '\u{2029}'];
    let mut next = 0;
    text.match_indices(ENDS).filter_map(move |(at, end)| {
        if at < next {
            return None;
        }
        let long = ["\r\n", "\r\r\n"].into_iter().find(|long| text[at..].starts_with(long));
        next = at + long.unwrap_or(end).len();
        Some(at..next)
    })
}

/// A spec's text, and the name to call it by.
#[derive(Debug)]
pub struct Source {
    pub name: String,
    pub text: String,
    line_starts: Vec<usize>,
}

impl Source {
    pub fn new(name: &str, text: &str) -> Arc<Self> {
        let breaks = line_ends(text).map(|end| end.end);
        let line_starts = [0].into_iter().chain(breaks).collect();
        Arc::new(Self { name: name.to_owned(), text: text.to_owned(), line_starts })
    }

    /// The line of a byte, from 1.
    pub fn line(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|&start| start <= offset)
    }

    fn column(&self, offset: usize) -> usize {
        let start = self.line_starts[self.line(offset) - 1];
        self.text.get(start..offset).map_or(0, |before| before.chars().count()) + 1
    }

    /// The text with nothing that acts on a terminal, and every byte in its place.
    fn harmless_text(&self) -> String {
        let mut shown = String::with_capacity(self.text.len());
        let mut ends = line_ends(&self.text).peekable();
        for (at, c) in self.text.char_indices() {
            let ends_line = ends.next_if(|end| end.end == at + c.len_utf8()).is_some();
            match c {
                _ if ends_line => shown.extend([&" ".repeat(c.len_utf8() - 1), "\n"]),
                '\t' => shown.push(c),
                '\r' | '\u{feff}' => shown.push_str(&" ".repeat(c.len_utf8())),
                _ if is_control(c) => shown.push_str(&"?".repeat(c.len_utf8())),
                _ => shown.push(c),
            }
        }
        shown
    }
}

/// What is wrong and where, before it is tied to a [`Source`].
#[derive(Clone, Debug)]
pub struct Fault {
    pub message: String,
    pub span: Span,
    label: String,
    others: Vec<(Span, String)>,
    hint: Option<String>,
}

impl Fault {
    pub fn new(message: impl Into<String>, span: Span, label: impl Into<String>) -> Self {
        Self { message: message.into(), span, label: label.into(), others: Vec::new(), hint: None }
    }

    pub fn also(mut self, span: Span, label: impl Into<String>) -> Self {
        self.others.push((span, label.into()));
        self
    }

    pub fn hint(mut self, hint: impl Into<String>) -> Self {
        self.hint = Some(hint.into());
        self
    }

    /// Hints at `meant`, if there is such a word.
    pub fn suggest(self, meant: Option<&str>) -> Self {
        match meant {
            Some(meant) => self.hint(format!("did you mean `{meant}`?")),
            None => self,
        }
    }

    pub fn error(self, source: &Arc<Source>) -> Diagnostic {
        Diagnostic { fault: self, is_error: true, source: Arc::clone(source) }
    }

    pub fn warning(self, source: &Arc<Source>) -> Diagnostic {
        Diagnostic { fault: self, is_error: false, source: Arc::clone(source) }
    }
}

/// An error or a warning that points into a spec. `Display` draws it with the spec's text.
///
/// ```
/// let error = trajc::Spec::compile("never a\nnevr b").unwrap_err();
/// let diagnostic = &error.diagnostics()[0];
/// assert_eq!((diagnostic.line(), diagnostic.column()), (2, 1));
/// assert_eq!(diagnostic.hint(), Some("write `never b`"));
/// ```
#[derive(Clone, Debug)]
pub struct Diagnostic {
    fault: Fault,
    is_error: bool,
    source: Arc<Source>,
}

impl Diagnostic {
    /// What is wrong, in one line.
    pub fn message(&self) -> &str {
        &self.fault.message
    }

    /// How to put it right.
    pub fn hint(&self) -> Option<&str> {
        self.fault.hint.as_deref()
    }

    /// The bytes of the spec that it points at.
    pub fn span(&self) -> Range<usize> {
        self.fault.span.clone()
    }

    /// The line where the span starts, from 1.
    pub fn line(&self) -> usize {
        self.source.line(self.fault.span.start)
    }

    /// The character in that line where the span starts, from 1.
    pub fn column(&self) -> usize {
        self.source.column(self.fault.span.start)
    }

    /// Draws it with the spec's text, in a terminal's colours if `color` is set.
    pub fn render(&self, color: bool) -> String {
        let (kind, accent) = if self.is_error {
            (ReportKind::Custom("error", Color::Red), Color::Red)
        } else {
            (ReportKind::Custom("warning", Color::Yellow), Color::Yellow)
        };
        let kind = match (color, self.is_error) {
            (true, _) => kind,
            // ariadne colours a custom title whatever its settings say.
            (false, true) => ReportKind::Error,
            (false, false) => ReportKind::Warning,
        };
        let name = printable(&self.source.name).into_owned();
        let label = |span: &Span, text: &str, color: Color| {
            Label::new((name.clone(), span.clone())).with_message(printable(text)).with_color(color)
        };
        let mut labels = vec![(&self.fault.span, &self.fault.label, accent)];
        labels.extend(self.fault.others.iter().map(|(span, text)| (span, text, Color::Blue)));
        labels.sort_by_key(|(span, ..)| span.start);
        let mut report = Report::build(kind, (name.clone(), self.span()))
            .with_config(Config::new().with_color(color).with_index_type(IndexType::Byte))
            .with_message(printable(self.message()))
            .with_labels(labels.into_iter().map(|(span, text, color)| label(span, text, color)));
        report.with_helps(self.hint().map(printable));
        let text = ariadne::Source::from(self.source.harmless_text());
        let mut drawn = Vec::new();
        // Writing to memory cannot fail.
        let _ = report.finish().write((name.clone(), text), &mut drawn);
        let mut drawn = String::from_utf8_lossy(&drawn).into_owned();
        if let Some(initial) = drawn.get_mut(..1) {
            initial.make_ascii_lowercase();
        }
        drawn.lines().flat_map(|line| [line.trim_end(), "\n"]).collect()
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(false))
    }
}

/// Why a spec does not compile: one [`Diagnostic`] for each broken statement.
#[derive(Clone)]
pub struct CompileError {
    diagnostics: Vec<Diagnostic>,
}

impl CompileError {
    pub(crate) fn new(mut faults: Vec<Fault>, source: &Arc<Source>) -> Self {
        faults.sort_by_key(|fault| fault.span.start);
        faults.truncate(crate::limits::DIAGNOSTICS);
        Self { diagnostics: faults.into_iter().map(|fault| fault.error(source)).collect() }
    }

    /// The errors, in the order of the spec. There is at least one.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }
}

impl fmt::Display for CompileError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.diagnostics.iter().try_for_each(|diagnostic| diagnostic.fmt(f))
    }
}

/// The same as `Display`, so that `?` in `main` and `unwrap` show the drawing.
impl fmt::Debug for CompileError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the spec does not compile\n{self}")
    }
}

impl std::error::Error for CompileError {}
