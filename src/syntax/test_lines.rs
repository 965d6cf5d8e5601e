//! `test` statements as they are written, and what the layout and the formatter need to know of them.
//!
//! A test's run is in the notation that `explain` prints, which has JSON in it and a `;` before
//! each fact. So it is spaced by rules of its own, and not every `;` ends it.

use super::ast::{Spanned, Text};
use super::lexer::{FACTS, Lexeme, Token};
use crate::diagnostic::Span;

/// `test looked_up fails refund, lookup at 1`
#[derive(Clone, Debug)]
pub struct RuleTest<'s> {
    /// One word or string, or the parts of a name such as `std.git.force_push`.
    pub label: Spanned<Vec<Text<'s>>>,
    pub passes: bool,
    pub runs: Spanned<TestRuns<'s>>,
    /// A step's number, or `end`.
    pub at: Option<Text<'s>>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum TestRuns<'s> {
    /// `in "runs.jsonl"`
    File(Text<'s>),
    Written {
        events: Vec<WrittenEvent<'s>>,
        facts: Vec<Member<'s>>,
    },
}

/// A key, and where its JSON stands.
pub type Member<'s> = (Text<'s>, Span);

/// `ok lookup {"id": 1} result="found" (same batch) ×2`
#[derive(Clone, Debug)]
pub struct WrittenEvent<'s> {
    pub status: Option<Text<'s>>,
    pub head: EventHead<'s>,
    /// A step's arguments, or a message's text.
    pub value: Option<Span>,
    pub details: Vec<Member<'s>>,
    pub same_batch: Option<Span>,
    pub times: Option<Text<'s>>,
}

#[derive(Clone, Debug)]
pub enum EventHead<'s> {
    Tool(Text<'s>),
    /// `user` or `assistant`
    Message(Text<'s>),
    /// `span="plan"`
    Span(Text<'s>),
    /// `sh("git push")`
    Script(Text<'s>),
}

/// A fact of a run as a spec names it, or as the native format does.
pub fn is_fact(token: Token) -> bool {
    matches!(token, Token::Word(word)
        if FACTS.contains(&word) || ["trial", "case_id", "metadata"].contains(&word))
}

/// `1`, `-0.5`, or the `1e` that starts `1e+9`.
pub fn starts_a_number(token: Token) -> bool {
    match token {
        Token::Word(word) => word.starts_with(|c: char| c.is_ascii_digit()),
        _ => matches!(token, Token::Number(_)),
    }
}

/// The `e-7` of `1.5e-7`, which the lexer takes for a word of its own.
pub fn is_exponent(token: Token) -> bool {
    let digits = |word: &str| word.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-');
    matches!(token, Token::Word(word) if word.strip_prefix(['e', 'E']).is_some_and(digits))
}

/// Whether these tokens start a test, and not a rule about a tool that is called `test`.
pub fn is_test(statement: &[Lexeme]) -> bool {
    let [(Token::Word("test"), _), (label, _), rest @ ..] = statement else { return false };
    let mut rest = rest;
    while let [(Token::Symbol("."), _), _, later @ ..] = rest {
        rest = later;
    }
    !matches!(label, Token::Symbol(_))
        && match rest {
            // `test except fails < deploy` is a rule.
            [(Token::Word("passes" | "fails"), _), (next, _), ..] => {
                !matches!(next, Token::Symbol(_) | Token::Word("except"))
            }
            _ => false,
        }
}

/// Whether `rest` starts with the `;` before a fact of the test that `statement` has begun.
pub fn adds_a_fact(statement: &[Lexeme], rest: &[Lexeme]) -> bool {
    let [(Token::Symbol(";"), _), (name, _), (value, _), ..] = *rest else { return false };
    is_fact(name)
        && (starts_a_number(value) || matches!(value, Token::String(_) | Token::Symbol("{")))
        && is_test(statement)
}

/// For each token of a test, whether a space comes before it on a line.
pub fn spaces(test: &[Lexeme]) -> Vec<bool> {
    let space = |pair: &[Lexeme]| {
        let [(before, first), (token, second)] = *pair else { return false };
        match (before.text(), token.text()) {
            ("(" | "[" | "{" | "=" | "×" | "+" | ".", _) | ("sh", "(") => false,
            (_, ")" | "]" | "}" | "," | ":" | ";" | "=" | "+" | ".") => false,
            _ => !(starts_a_number(before) && first.end == second.start && is_exponent(token)),
        }
    };
    [false].into_iter().chain(test.windows(2).map(space)).collect()
}
