//! The parser's place in a text, and its limits.

use std::cell::OnceCell;
use std::rc::Rc;

use crate::limits;
use crate::shell::tree::Word;

pub struct Parser<'t> {
    /// What is still to be read.
    pub rest: &'t str,
    /// Here-documents whose text starts at the next line end.
    pub pending: Vec<HereDocument>,
    /// Whether a `)` is awaited, which may stand right after a here-document's delimiter.
    pub in_substitution: bool,
    depth: usize,
    /// Bytes that may still be read a second time.
    rereading: usize,
}

pub struct HereDocument {
    pub delimiter: String,
    /// Whether the delimiter has quotes, which turn substitutions off.
    pub is_literal: bool,
    pub strips_tabs: bool,
    pub text: Rc<OnceCell<Word>>,
}

/// Whether `c` ends a word. A `\r` does, so that a script may have Windows line ends.
pub fn is_separator(c: char) -> bool {
    matches!(c, ' ' | '\t' | '\r' | '\n' | ';' | '&' | '|' | '(' | ')' | '<' | '>')
}

impl<'t> Parser<'t> {
    pub fn new(text: &'t str) -> Self {
        let rereading = limits::SHELL_WORK * text.len();
        Self { rest: text, pending: Vec::new(), in_substitution: false, depth: 0, rereading }
    }

    pub fn peek(&self) -> Option<char> {
        self.rest.chars().next()
    }

    pub fn take(&mut self) -> Option<char> {
        let c = self.peek()?;
        self.rest = &self.rest[c.len_utf8()..];
        Some(c)
    }

    pub fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).inspect(|rest| self.rest = rest).is_some()
    }

    pub fn require(&mut self, prefix: &str) -> Option<()> {
        self.eat(prefix).then_some(())
    }

    pub fn at_keyword(&self, keyword: &str) -> bool {
        self.rest.strip_prefix(keyword).is_some_and(|rest| {
            rest.is_empty() || rest.starts_with(is_separator) || rest.starts_with("\\\n")
        })
    }

    pub fn eat_keyword(&mut self, keyword: &str) -> bool {
        self.at_keyword(keyword) && self.eat(keyword)
    }

    pub fn require_keyword(&mut self, keyword: &str) -> Option<()> {
        self.eat_keyword(keyword).then_some(())
    }

    /// What was read since [`rest`](Self::rest) was `start`.
    pub fn since(&self, start: &'t str) -> &'t str {
        &start[..start.len() - self.rest.len()]
    }

    /// Skips a backslash at the end of a line, and that line end.
    pub fn eat_continuation(&mut self) -> bool {
        self.eat("\\\n") || self.eat("\\\r\n")
    }

    pub fn skip_spaces(&mut self) {
        while self.eat(" ") || self.eat("\t") || self.eat("\r") || self.eat_continuation() {}
    }

    /// Skips spaces and a comment, up to the end of the line.
    pub fn skip_blanks(&mut self) {
        self.skip_spaces();
        if self.rest.starts_with('#') {
            self.rest = self.rest.trim_start_matches(|c| c != '\n');
        }
    }

    pub fn rewind(&mut self, start: &'t str) -> Option<()> {
        self.rereading = self.rereading.checked_sub(self.since(start).len())?;
        self.rest = start;
        Some(())
    }

    /// Reads one level further in. Every recursion goes through here.
    pub fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        if self.depth == limits::SHELL_NESTING {
            return None;
        }
        self.depth += 1;
        let value = read(self);
        self.depth -= 1;
        value
    }

    /// Reads another text under the same limits.
    pub fn within<T>(
        &mut self,
        text: &str,
        read: impl FnOnce(&mut Parser) -> Option<T>,
    ) -> Option<T> {
        let mut inner =
            Parser { depth: self.depth, rereading: self.rereading, ..Parser::new(text) };
        let value = inner.nested(read);
        self.rereading = inner.rereading;
        value
    }
}
