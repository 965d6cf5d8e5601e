//! Decides which line breaks end a statement, and keeps too deep a statement from the parser.

use super::lexer::{Lexeme, Token};
use super::test_lines::adds_a_fact;
use crate::diagnostic::{Code, Fault};
use crate::limits;

const GOES_ON_AFTER: &[&str] = &["<", "<<", "->", "|", "=", ":", ",", "and", "or", "then"];
const GOES_ON_BEFORE: &[&str] = &["|", "and", "or", "then", "per", "else"];

/// Drops comments and line breaks, and closes each statement with [`Token::End`].
pub fn statements<'s>(tokens: &[Lexeme<'s>]) -> (Vec<Lexeme<'s>>, Vec<Fault>) {
    let (mut kept, mut faults) = (Vec::with_capacity(tokens.len()), Vec::new());
    for statement in split(tokens) {
        if let Some((_, span)) = too_deep(&statement) {
            let message = format!("this nests deeper than the limit of {}", limits::NESTING);
            let fault = Fault::new(Code::LimitExceeded, message, *span, "the limit is passed here");
            faults.push(fault.hint("split it into several rules"));
        } else if let Some(end) = statement.last().map(|(_, span)| span.after()) {
            kept.extend(statement);
            kept.push((Token::End, end));
        }
    }
    (kept, faults)
}

fn split<'s>(tokens: &[Lexeme<'s>]) -> Vec<Vec<Lexeme<'s>>> {
    let (paired, _) = pair_brackets(tokens);
    let is_blank = |token: Token| matches!(token, Token::Comment(_) | Token::LineBreak);
    let (mut statements, mut current) = (Vec::new(), Vec::<Lexeme>::new());
    let (mut depth, mut on_new_line) = (0_usize, false);
    for (index, (token, span)) in tokens.iter().enumerate() {
        if is_blank(*token) {
            on_new_line |= *token == Token::LineBreak;
            continue;
        }
        let goes_on =
            depth > 0 || current.last().is_some_and(|(last, _)| joins(*last, &tokens[index..]));
        let separates = *token == Token::Symbol(";")
            && (on_new_line || !adds_a_fact(&current, &tokens[index..]));
        if separates || (on_new_line && !goes_on) {
            statements.push(std::mem::take(&mut current));
        }
        on_new_line = false;
        if paired[index] {
            depth = if closer(*token).is_some() { depth + 1 } else { depth - 1 };
        }
        if !separates {
            current.push((*token, *span));
        }
    }
    statements.push(current);
    statements
}

/// Whether a statement goes on across a line break between `last` and `rest`, outside brackets.
pub fn joins(last: Token, rest: &[Lexeme]) -> bool {
    let is_label = matches!(rest.get(1), Some((Token::Symbol(":"), _)));
    let leads = rest.first().is_some_and(|(next, _)| GOES_ON_BEFORE.contains(&next.text()));
    GOES_ON_AFTER.contains(&last.text()) || (leads && !is_label)
}

/// The bracket that closes `token`, if it opens one.
pub fn closer(token: Token) -> Option<&'static str> {
    match token {
        Token::Symbol("(") => Some(")"),
        Token::Symbol("[") => Some("]"),
        Token::Symbol("{") => Some("}"),
        _ => None,
    }
}

/// Which tokens are brackets with a partner, and the brackets still open at the end.
///
/// A bracket that is never closed must not swallow the statements below it.
pub fn pair_brackets(tokens: &[Lexeme]) -> (Vec<bool>, Vec<usize>) {
    let (mut paired, mut open) = (vec![false; tokens.len()], Vec::<usize>::new());
    for (index, &(token, _)) in tokens.iter().enumerate() {
        match token {
            Token::Symbol("(" | "[" | "{") => open.push(index),
            Token::Symbol(text @ (")" | "]" | "}")) => {
                if let Some(opener) = open.pop_if(|last| closer(tokens[*last].0) == Some(text)) {
                    (paired[opener], paired[index]) = (true, true);
                }
            }
            Token::Symbol(";") => open.clear(),
            _ => {}
        }
    }
    (paired, open)
}

/// The token at which the tree would pass the limit. Walking or dropping a deep tree recurses.
fn too_deep<'t, 's>(statement: &'t [Lexeme<'s>]) -> Option<&'t Lexeme<'s>> {
    let (mut outer, mut depth, mut prefixes) = (Vec::new(), 0, 0);
    statement.iter().find(|(token, _)| {
        match token {
            Token::Word("not" | "ok" | "failed") => prefixes += 1,
            Token::Word("after" | "before" | "if") => depth += 1 + std::mem::take(&mut prefixes),
            Token::Symbol("(" | "[" | "{") => {
                outer.push(depth);
                depth += 1 + std::mem::take(&mut prefixes);
            }
            Token::Symbol(")" | "]" | "}") => (depth, prefixes) = (outer.pop().unwrap_or(depth), 0),
            _ => prefixes = 0,
        }
        depth + prefixes > limits::NESTING
    })
}
