//! Writes a spec's tokens and comments out again in one style.

use super::layout::{self, closer};
use super::lexer::{Lexeme, Token, lex};
use super::{read, spacing};
use crate::diagnostic::{Code, CompileError, Fault, FileId, Span, line_ends};
use crate::limits;

const INDENT: &str = "    ";

/// Formats a spec: one statement to a line, even spacing, and every comment kept.
///
/// Line breaks inside a statement stay, as do a byte-order mark and the first line's kind of line
/// ending. A rule with no label is named by its text, so its name takes the new spacing.
///
/// ```
/// let formatted = trajc::format("lookup<refund;steps<=5  # be brief")?;
/// assert_eq!(formatted, "lookup < refund\nsteps <= 5 # be brief\n");
/// # Ok::<(), trajc::CompileError>(())
/// ```
///
/// # Errors
///
/// If the spec does not parse, or is too large. It need not compile.
pub fn format(source: &str) -> Result<String, CompileError> {
    format_named("<spec>", source)
}

/// Like [`format()`], with a file name for diagnostics to show.
pub fn format_named(name: &str, text: &str) -> Result<String, CompileError> {
    let sources = read::sources(name, text)?;
    let (_, faults) = read::parse(&sources, FileId::ROOT);
    if !faults.is_empty() {
        return Err(CompileError::new(faults, &sources));
    }
    let tokens = lex(&sources.root().text);
    let formatted = Formatter::like(text).write(&tokens);
    match unsafe_change(&tokens, &formatted) {
        Some(fault) => Err(CompileError::new(vec![fault], &sources)),
        None => Ok(formatted),
    }
}

/// The formatted text so far, and what is still to be written.
struct Formatter<'t, 's> {
    text: String,
    line_ending: &'static str,
    is_blank: bool,
    /// How many levels the last line is indented.
    level: usize,
    /// Line breaks that the source has had since the last thing written.
    breaks: usize,
    /// The source's tokens, with comments and line breaks, that are still to come.
    rest: &'t [Lexeme<'s>],
}

impl<'t, 's> Formatter<'t, 's> {
    /// Starts with the byte-order mark and the kind of line ending that `original` has.
    fn like(original: &str) -> Self {
        let line_ending = match line_ends(original).next().map(|end| &original[end]) {
            Some("\r\n" | "\r\r\n") => "\r\n",
            Some("\r") => "\r",
            _ => "\n",
        };
        Self {
            text: original.chars().take(1).filter(|&first| first == '\u{feff}').collect(),
            line_ending,
            is_blank: true,
            level: 0,
            breaks: 0,
            rest: &[],
        }
    }

    fn write(mut self, tokens: &'t [Lexeme<'s>]) -> String {
        self.rest = tokens;
        let (statements, _) = layout::statements(tokens);
        statements.split(|(token, _)| *token == Token::End).for_each(|each| self.statement(each));
        self.comments(0);
        if !self.is_blank {
            self.text += self.line_ending;
        }
        self.text
    }

    fn statement(&mut self, statement: &[Lexeme]) {
        let Some((last, _)) = statement.last() else { return };
        // The level of the line on which each open bracket stands.
        let mut open = Vec::new();
        for (at, ((token, _), space)) in
            statement.iter().zip(spacing::spaces(statement)).enumerate()
        {
            let inner = if at == 0 { 0 } else { open.last().map_or(1, |level| level + 1) };
            // A `;` that is part of a statement follows on the same line, before a test's fact.
            if *token != Token::Symbol(";") {
                self.comments(inner);
            }
            self.breaks = self.breaks.max(usize::from(at == 0));
            let opener = if matches!(token.text(), ")" | "]" | "}") { open.pop() } else { None };
            self.put(token.text(), space, opener.unwrap_or(inner));
            self.rest = self.rest.get(1..).unwrap_or_default();
            open.extend(closer(*token).map(|_| self.level));
        }
        // After `per then`, for one, a line break alone would not end the statement.
        let next = self.rest.iter().position(|(token, _)| !is_filler(*token));
        if next.is_some_and(|next| layout::joins(*last, &self.rest[next..])) {
            self.text.push(';');
        }
    }

    /// Writes the comments up to the next token of a statement.
    fn comments(&mut self, level: usize) {
        while let Some(((token, _), rest)) = self.rest.split_first()
            && is_filler(*token)
        {
            match token {
                Token::Comment(comment) => self.put(comment.trim_end(), true, level),
                Token::LineBreak => self.breaks += 1,
                _ => {}
            }
            self.rest = rest;
        }
    }

    /// Adds `text` to the last line, or at `level` to a new one if a line break is due.
    fn put(&mut self, text: &str, space: bool, level: usize) {
        let breaks = std::mem::take(&mut self.breaks);
        if std::mem::take(&mut self.is_blank) {
            self.level = 0;
        } else if breaks > 0 {
            self.text += &self.line_ending.repeat(breaks.min(2));
            self.text += &INDENT.repeat(level);
            self.level = level;
        } else if space {
            self.text.push(' ');
        }
        self.text += text;
    }
}

fn is_filler(token: Token) -> bool {
    matches!(token, Token::Comment(_) | Token::LineBreak | Token::Symbol(";"))
}

/// Why `formatted` must not replace the spec, if it must not.
fn unsafe_change(original: &[Lexeme], formatted: &str) -> Option<Fault> {
    if formatted.len() > limits::SPEC_BYTES {
        let limit = limits::SPEC_BYTES;
        let message =
            format!("formatted, the spec would be larger than the limit of {limit} bytes");
        return Some(Fault::new(Code::LimitExceeded, message, Span::START, "it is left as it is"));
    }
    let span = first_difference(&content(original), &content(&lex(formatted)))?;
    let fault = Fault::new(
        Code::FormatterBug,
        "formatting would change what the spec says",
        span,
        "from here on",
    );
    Some(fault.hint("this is a bug in trajc; please report it"))
}

/// All that formatting has to keep: the statements with their ends, and then the comments.
fn content<'s>(tokens: &[Lexeme<'s>]) -> Vec<Lexeme<'s>> {
    let (mut content, _) = layout::statements(tokens);
    content.extend(tokens.iter().filter_map(|(token, span)| match token {
        Token::Comment(comment) => Some((Token::Comment(comment.trim_end()), *span)),
        _ => None,
    }));
    content
}

fn first_difference(old: &[Lexeme], new: &[Lexeme]) -> Option<Span> {
    let shared = old.iter().zip(new).take_while(|((old, _), (new, _))| old == new).count();
    let differs = shared < old.len().max(new.len());
    differs.then(|| old.get(shared).map_or(Span::START, |(_, span)| *span))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_result_with_other_tokens_statements_or_comments_is_refused() {
        let original = lex("never a; called b # why");
        let refused_at =
            |formatted| unsafe_change(&original, formatted).map(|fault| fault.span.start);
        assert_eq!(refused_at("never a\ncalled b # why\n"), None);
        assert_eq!(refused_at("never a\ncalled c # why\n"), Some(16));
        assert_eq!(refused_at("never a called b # why\n"), Some(7));
        assert_eq!(refused_at("never a\ncalled b\n"), Some(18));
        assert_eq!(refused_at("never a\ncalled b # why\n# more\n"), Some(0));
    }
}
