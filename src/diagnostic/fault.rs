//! A diagnostic as a stage of the compiler makes it, with no need for the spec's text.

use super::code::Code;
use super::source::{FileId, Span};

/// What is wrong and where. It becomes a `Diagnostic` once it has a severity and a source map.
/// Parts are boxed because it is the error of most functions in the compiler.
#[derive(Clone, Debug)]
pub struct Fault {
    pub code: Code,
    pub message: String,
    pub span: Span,
    pub(super) label: Box<str>,
    pub(super) related: Vec<(Span, String)>,
    pub(super) hint: Option<Box<str>>,
    pub(super) fixes: Option<Box<Fixes>>,
}

#[derive(Clone, Debug)]
pub(super) struct Fixes {
    pub likeliest: Replacement,
    pub other: Option<Replacement>,
}

/// New text for a span, which is in the same file as the fault that it fixes.
#[derive(Clone, Debug)]
pub struct Replacement {
    pub span: Span,
    pub text: String,
}

impl Replacement {
    pub fn new(span: Span, text: impl Into<String>) -> Self {
        Self { span, text: text.into() }
    }
}

impl Fault {
    /// `label` is written under the span.
    pub fn new(
        code: Code,
        message: impl Into<String>,
        span: Span,
        label: impl Into<String>,
    ) -> Self {
        let (message, label) = (message.into(), label.into().into());
        Self { code, message, span, label, related: Vec::new(), hint: None, fixes: None }
    }

    /// Where it starts, for putting faults in the order of the spec.
    pub fn position(&self) -> (FileId, usize) {
        (self.span.file, self.span.start)
    }

    pub fn also(mut self, span: Span, label: impl Into<String>) -> Self {
        self.related.push((span, label.into()));
        self
    }

    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into().into()), ..self }
    }

    pub fn fix(self, fix: impl Into<Option<Replacement>>) -> Self {
        let fixes = fix.into().map(|likeliest| Box::new(Fixes { likeliest, other: None }));
        Self { fixes, ..self }
    }

    /// Offers a second edit, for a less likely meaning than that of its [`fix`](Self::fix).
    pub fn other_fix(mut self, other: Replacement) -> Self {
        self.fixes.iter_mut().for_each(|fixes| fixes.other = Some(other.clone()));
        self
    }

    pub fn with_code(self, code: Code) -> Self {
        Self { code, ..self }
    }

    /// Hints at `meant`, if there is such a word, with the edit that `fix` makes of it.
    pub fn suggest(
        self,
        meant: Option<&str>,
        fix: impl FnOnce(&str) -> Option<Replacement>,
    ) -> Self {
        match meant {
            Some(meant) => self.hint(format!("did you mean `{meant}`?")).fix(fix(meant)),
            None => self,
        }
    }
}
