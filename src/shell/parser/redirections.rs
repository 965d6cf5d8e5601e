//! Redirections, and the here-documents that follow a line.

use std::cell::OnceCell;
use std::rc::Rc;

use super::cursor::{HereDocument, Parser};
use crate::shell::tree::{Redirection, Target, Word};

/// Each comes before those that it starts with.
const OPERATORS: &[&str] =
    &["<<<", "<<-", "<<", "<&", "<>", "<", ">>", ">&", ">|", ">", "&>>", "&>"];

impl Parser<'_> {
    /// Reads the redirections that stand here, and the blanks around them.
    pub fn redirections(&mut self, found: &mut Vec<Redirection>) -> Option<()> {
        loop {
            self.skip_blanks();
            let (descriptor, rest) = split_descriptor(self.rest);
            let operator = OPERATORS.iter().find(|operator| rest.starts_with(**operator));
            let is_word = rest.starts_with("<(")
                || rest.starts_with(">(")
                || rest.starts_with('&') && descriptor.is_some();
            let Some(operator) = operator.filter(|_| !is_word) else { return Some(()) };
            self.rest = &rest[operator.len()..];
            let descriptor = descriptor.map(str::to_owned);
            found.push(Redirection { descriptor, target: self.target(operator)? });
        }
    }

    fn target(&mut self, operator: &str) -> Option<Target> {
        self.skip_blanks();
        let (written, word) = (self.rest, self.word()?);
        Some(match operator {
            "<<<" => Target::Text(Rc::new(OnceCell::from(word))),
            "<<" | "<<-" => {
                let text = Rc::default();
                self.pending.push(HereDocument {
                    delimiter: word.text,
                    is_literal: self.since(written).replace("\\\n", "").contains(['\'', '"', '\\']),
                    strips_tabs: operator == "<<-",
                    text: Rc::clone(&text),
                });
                Target::Text(text)
            }
            "<" => Target::Read(word),
            "<&" => Target::Descriptor(word),
            ">&" if word.text.chars().all(|c| c.is_ascii_digit() || c == '-') => {
                Target::Descriptor(word)
            }
            _ => Target::Write(word),
        })
    }

    /// Skips blanks and line ends, and reads the here-documents that wait for one.
    pub fn skip_lines(&mut self) -> Option<()> {
        self.skip_blanks();
        while self.eat("\n") {
            for document in std::mem::take(&mut self.pending) {
                let text = self.lines_of(&document)?;
                let word = match document.is_literal {
                    true => Word { text, ..Word::default() },
                    false => self.within(&text, |parser| parser.expanded_text())?,
                };
                document.text.set(word).ok()?;
            }
            self.skip_blanks();
        }
        Some(())
    }

    fn lines_of(&mut self, document: &HereDocument) -> Option<String> {
        let mut text = String::new();
        while !self.rest.is_empty() {
            if document.strips_tabs {
                self.rest = self.rest.trim_start_matches('\t');
            }
            let (start, line) = (self.rest, self.line(!document.is_literal));
            let after = self.since(start).strip_prefix(&document.delimiter);
            if self.in_substitution && after.is_some_and(|rest| rest.starts_with(')')) {
                self.rewind(start)?;
                return self.require(&document.delimiter).map(|()| text);
            }
            if line.trim_end_matches('\r') == document.delimiter {
                return Some(text);
            }
            text.extend([&line, "\n"]);
        }
        None
    }

    /// A line without its end. If `joins`, a backslash at the end continues it.
    fn line(&mut self, joins: bool) -> String {
        let mut line = String::new();
        loop {
            let (part, rest) = self.rest.split_once('\n').unwrap_or((self.rest, ""));
            self.rest = rest;
            line.push_str(part);
            if !joins || part.bytes().rev().take_while(|&byte| byte == b'\\').count() % 2 == 0 {
                return line;
            }
            line.pop();
        }
    }
}

/// Takes the `2` or the `{name}` that could be a redirection's from the start of `text`.
fn split_descriptor(text: &str) -> (Option<&str>, &str) {
    let named = text.strip_prefix('{').and_then(|name| {
        name.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_').strip_prefix('}')
    });
    let rest = named.unwrap_or_else(|| text.trim_start_matches(|c: char| c.is_ascii_digit()));
    (Some(&text[..text.len() - rest.len()]).filter(|it| !it.is_empty()), rest)
}
