//! What is known of a message before it is read.

use std::borrow::Cow;

use crate::trace::format::Format;

/// What a reader knows of a message from outside it.
pub struct Turn<'a> {
    /// The format so far. A dialect's mark makes it more exact.
    pub format: Format,
    /// Calls in several messages with this label are one batch. Without it, each message is one.
    pub batch: Option<Cow<'a, str>>,
    /// Tells text that a program put in a user message from what a person said.
    pub is_injected: fn(&str) -> bool,
    pub counts_tokens: bool,
}

impl Turn<'_> {
    pub fn new(format: Format) -> Self {
        Self { format, batch: None, is_injected: |_| false, counts_tokens: true }
    }

    pub fn notice(&mut self, dialect: Format) {
        if matches!(self.format, Format::Native | Format::OpenAi) {
            self.format = dialect;
        }
    }
}
