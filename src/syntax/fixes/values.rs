//! Guesses at what a broken expression or `let $name` meant.

use crate::diagnostic::Replacement;
use crate::syntax::lexer::{Lexeme, Token};

/// Edits for a statement that stops making sense at the token `at`, each with its explanation.
pub fn guesses(tokens: &[Lexeme], at: usize, text: &str) -> Vec<(Replacement, &'static str)> {
    let (found, span) = tokens[at];
    let mut guesses = Vec::new();
    let mut add = |span, new: String, why| guesses.push((Replacement::new(span, new), why));
    match (found, tokens.get(at + 1)) {
        (Token::Number(number) | Token::Duration(number), _) if number.starts_with('-') => {
            add(span, format!("- {}", &number[1..]), "an operator has spaces around it");
        }
        (Token::Word(word), _) if word.len() > 1 && word.starts_with('*') => {
            add(span, format!(" * {}", &word[1..]), "an operator has spaces around it");
        }
        (Token::Symbol("-"), _) => add(span, "-1 * ".to_owned(), "to negate, multiply"),
        (Token::Variable(name), _) => {
            add(span, name[1..].to_owned(), "a matcher's name has no `$`")
        }
        (Token::Word("not"), Some((Token::Word("in" | "contains"), next))) => {
            let opens_test = |(token, _): &&Lexeme| {
                matches!(token.text(), "(" | "," | "?" | "and" | "or" | "when")
            };
            let first =
                tokens[..at].iter().rposition(|it| opens_test(&it)).map(|it| tokens[it + 1].1);
            if let Some(first) = first {
                let edit = first.with(first.start..next.start);
                add(edit, format!("not {}", &text[first.start..span.start]), "`not` comes first");
            }
        }
        _ => {}
    }
    match tokens {
        [
            (Token::Word("let"), _),
            (Token::Word(name), span),
            (Token::Symbol("="), _),
            first,
            ..,
        ] if at == 3 && !first.0.is_keyword() || first.0 == Token::Word("last") => {
            add(*span, format!("${name}"), "a value's name starts with `$`");
        }
        [(Token::Word("let"), _), (Token::Variable(name), span), ..] => {
            add(*span, name[1..].to_owned(), "a matcher's name has no `$`");
        }
        _ => {}
    }
    guesses
}
