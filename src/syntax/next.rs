//! What may come next in a statement that is being written. The parser is asked, so it stays true.

use std::ops::Range;

use super::layout;
use super::lexer::{FACTS, Lexeme, Token, lex};
use super::parser::{self, EVENT, Expected, FIELD, LABEL, LIST, OPERAND, PACK, RULE, TOOL};
use crate::diagnostic::Span;

// The parser names each of these groups as a whole.
const STATEMENTS: &[&str] = &["let", "tools", "use", "test", "warn", "error when", "unset is ok"];
const RULES: &[&str] = &[
    "after", "before", "called", "count", "first", "if", "last", "never", "no", "not", "only",
    "path", "steps", "sum", "surfaced",
];
const MATCHERS: &[&str] =
    &["any", "assistant", "failed", "ok", "reads", "sh", "span", "user", "writes"];
const OPERANDS: &[&str] =
    &["abs", "json", "last", "len", "match", "max", "min", "set", "sum", "time"];
const CONSTANTS: &[&str] = &["true", "false", "null"];
const EVENTS: &[&str] = &["assistant", "failed", "ok", "sh", "unfinished", "user"];

/// A kind of name that the grammar has a place for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wanted {
    Tool,
    Matcher,
    Field,
    Value,
    Label,
    Pack,
}

pub struct Next<'s> {
    /// The word at the cursor, which a completion replaces. It may be empty.
    pub typed: Range<usize>,
    /// The statement up to there.
    pub before: Vec<Token<'s>>,
    pub keywords: Vec<String>,
    pub wanted: Vec<Wanted>,
}

/// `None` in a comment or a literal, and after a mistake in the same statement.
pub fn next(text: &str, offset: usize) -> Option<Next<'_>> {
    let mut tokens = lex(text);
    let typed = match tokens.iter().find(|(_, span)| span.start < offset && offset <= span.end) {
        Some((Token::Word(_) | Token::Attribute(_) | Token::Variable(_), span)) => span.range(),
        Some((Token::Unreadable("$"), span)) => span.range(),
        Some((Token::Symbol(_) | Token::LineBreak, _)) | None => offset..offset,
        Some(_) => return None,
    };
    // No production accepts this, so the parser stops at it and says what it would have taken.
    let cursor = (Token::Unreadable(""), Span::START.with(typed.start..typed.start + 1));
    tokens.retain(|(_, span)| typed.is_empty() || span.range() != typed);
    tokens.insert(tokens.partition_point(|(_, span)| span.start < typed.start), cursor);
    let (tokens, _) = layout::statements(&tokens);
    let mut statement = statements(&tokens).find(|it| it.contains(&cursor))?.to_vec();
    let at = statement.iter().position(|token| *token == cursor)?;
    statement.truncate(at + 1);
    statement.push((Token::End, cursor.1.after()));

    let error = parser::parse(&statement).1.into_iter().find(|error| error.at == at)?;
    let before = statement[..at].iter().map(|(token, _)| *token).collect();
    let mut next = Next { typed, before, keywords: Vec::new(), wanted: Vec::new() };
    error.expected.iter().for_each(|expected| next.add(expected));
    next.keywords.sort();
    next.keywords.dedup();
    Some(next)
}

/// The statement that has this byte.
pub fn statement_at(text: &str, offset: usize) -> Option<Span> {
    let (tokens, _) = layout::statements(&lex(text));
    let mut spans = statements(&tokens).filter_map(|it| Some(it.first()?.1.to(it.last()?.1)));
    spans.find(|span| span.range().contains(&offset))
}

fn statements<'t, 's>(tokens: &'t [Lexeme<'s>]) -> impl Iterator<Item = &'t [Lexeme<'s>]> {
    tokens.split_inclusive(|(token, _)| *token == Token::End)
}

impl Next<'_> {
    fn add(&mut self, expected: &Expected) {
        use Wanted::{Field, Label, Matcher, Pack, Tool, Value};
        let thing = match expected {
            Expected::Thing(thing) => thing,
            Expected::Token(word) => {
                return self
                    .keywords
                    .extend(word.starts_with(char::is_alphabetic).then(|| word.clone()));
            }
        };
        let (keywords, wanted): (&[&[&str]], &[Wanted]) = match (&**thing, &self.before[..]) {
            (RULE, []) => (&[STATEMENTS, RULES, FACTS, MATCHERS], &[Tool, Matcher]),
            (RULE, _) => (&[RULES, FACTS, MATCHERS], &[Tool, Matcher]),
            (TOOL, [Token::Word("tools"), ..]) => (&[], &[Tool]),
            (TOOL, _) => (&[MATCHERS], &[Tool, Matcher]),
            (FIELD, [.., Token::Symbol(".")]) => (&[], &[Field]),
            (FIELD, _) => (&[OPERANDS], &[Field, Value]),
            // In a condition, a fact's name is an argument.
            (OPERAND, before) if before.contains(&Token::Symbol("(")) => {
                (&[OPERANDS, CONSTANTS], &[Field, Value])
            }
            (OPERAND, _) => (&[OPERANDS, CONSTANTS, FACTS], &[Value]),
            (LIST, _) => (&[&["meta"]], &[Value]),
            (EVENT, _) => (&[EVENTS], &[Tool]),
            (LABEL, _) => (&[], &[Label]),
            (PACK, _) => (&[], &[Pack]),
            _ => (&[], &[]),
        };
        self.keywords.extend(keywords.concat().into_iter().map(str::to_owned));
        self.wanted.extend(wanted);
    }
}
