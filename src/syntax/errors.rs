//! Says in the user's words why a statement does not parse.

use super::fixes::{self, BrokenStatement};
use super::layout::{closer, pair_brackets};
use super::lexer::{Lexeme, Token};
use super::parser::{END, Expected, ParseError, RULE};
use crate::diagnostic::{Code, Fault};
use crate::text::{list, shorten};

/// Tokens that could make the thing before them longer. Listing them would bury what is missing.
const CONTINUATIONS: &[&str] = &[
    "(", "[", "{", ".", "|", "?", "+", "-", "*", "/", "~", "!~", "and", "or", "except", "contains",
    "in", ":",
];

pub fn describe(error: &ParseError, tokens: &[Lexeme], text: &str) -> Fault {
    let is_end = |(token, _): &Lexeme| *token == Token::End;
    let start = tokens[..error.at].iter().rposition(is_end).map_or(0, |end| end + 1);
    let length = tokens[start..].iter().position(is_end).unwrap_or(0);
    let broken = BrokenStatement {
        text,
        tokens: &tokens[start..=start + length],
        at: (error.at - start).min(length),
        expected: &error.expected,
    };
    let fault =
        unreadable(&broken).or_else(|| unclosed(&broken)).unwrap_or_else(|| unexpected(&broken));
    fixes::improve(fault, &broken)
}

fn unreadable(broken: &BrokenStatement) -> Option<Fault> {
    let (Token::Unreadable(text), span) = broken.tokens[broken.at] else { return None };
    Some(match text.chars().next()? {
        '"' => Fault::new(
            Code::UnreadableText,
            "this string has no closing quote",
            span,
            "it starts here",
        ),
        '/' => Fault::new(
            Code::UnreadableText,
            "this regex has no closing `/`",
            span,
            "it starts here",
        ),
        '$' => {
            Fault::new(Code::UnreadableText, "expected a name after `$`", span, "as in `$limit`")
        }
        c => Fault::new(
            Code::UnreadableText,
            format!("`{c}` has no meaning in a spec"),
            span,
            "not part of the language",
        ),
    })
}

fn unclosed(broken: &BrokenStatement) -> Option<Fault> {
    let (found, span) = broken.tokens[broken.at];
    let (opener, opened) = broken.tokens[*pair_brackets(&broken.tokens[..broken.at]).1.last()?];
    let closer = closer(opener).filter(|closer| found == Token::End && broken.expects(closer))?;
    let message = format!("this `{}` is never closed", opener.text());
    let fault = Fault::new(Code::UnclosedBracket, message, opened, "opened here");
    Some(fault.also(span, format!("expected `{closer}`")))
}

fn unexpected(broken: &BrokenStatement) -> Fault {
    let (found, span) = broken.tokens[broken.at];
    let expected = expectation(broken);
    let previous = broken.at.checked_sub(1).map(|index| broken.tokens[index]);
    if let (Token::End, Some((last, span))) = (found, previous) {
        let message = format!("expected {expected} after `{}`", shorten(last.text(), 40));
        return Fault::new(Code::UnexpectedToken, message, span, "the statement ends here");
    }
    let message = format!("expected {expected}, found `{}`", shorten(found.text(), 40));
    let fault = Fault::new(Code::UnexpectedToken, message, span, format!("expected {expected}"));
    match previous.filter(|_| broken.starts_a_line()) {
        Some((_, span)) => fault.also(span, "the statement goes on after this"),
        None => fault,
    }
}

fn expectation(broken: &BrokenStatement) -> String {
    if let Some(whole) = [END, RULE].into_iter().find(|whole| broken.expects(whole)) {
        return whole.to_owned();
    }
    if broken.expects("std") {
        return "a quoted path, or a pack such as `std.git`".to_owned();
    }
    let mut expected = broken.expected.to_vec();
    let is_essential = |expected: &Expected| match expected {
        Expected::Token(token) if token == ":" => !broken.expects("<"),
        Expected::Token(token) => !CONTINUATIONS.contains(&token.as_str()),
        Expected::Thing(_) => true,
    };
    if expected.iter().any(is_essential) {
        expected.retain(is_essential);
    }
    // Descriptions come before tokens, short before long, and `->` last.
    expected.sort_by_key(|expected| match expected.clone() {
        Expected::Thing(thing) => (0, thing.len(), thing),
        Expected::Token(token) => (1 + usize::from(token == "->"), token.len(), token),
    });
    expected.dedup();
    let words = expected.into_iter().map(|expected| match expected {
        Expected::Token(token) => format!("`{token}`"),
        Expected::Thing(thing) => thing,
    });
    list(words, "or")
}
