//! Guesses at what a broken `use` or `test` meant.

use super::lexer::{Lexeme, Token};
use super::test_lines::is_test;
use crate::diagnostic::Replacement;
use crate::json::quote;
use crate::packs;

/// Edits to try, each with what a hint says before the fixed statement. `at` is the token that the
/// parser did not expect.
pub fn guesses(text: &str, tokens: &[Lexeme], at: usize) -> Vec<(Replacement, &'static str)> {
    let guesses = [name_the_source(text, tokens), name_the_verdict(tokens), turn_around(tokens)];
    let in_run = [trace_file(text, tokens), missing_comma(tokens, at)];
    guesses.into_iter().chain(in_run.into_iter().filter(|_| is_test(tokens))).flatten().collect()
}

/// What to say of a test that no small edit mends.
pub fn hint(tokens: &[Lexeme]) -> Option<&'static str> {
    let [(Token::Word("test"), _), _, (third, _), ..] = tokens else { return None };
    match () {
        () if !is_test(tokens) => (!matches!(third, Token::Symbol(_)) && is_label(tokens[1].0))
            .then_some("tests look like `test LABEL passes a, b` or `test LABEL fails b, a at 1`"),
        () if tokens[2].0.text() == "passes" && tokens.iter().any(|it| it.0.text() == "at") => {
            Some("`at` names the step at which a rule fails, so it goes with `fails`")
        }
        () => Some(r#"a run looks like `user "Hi", ok lookup {"id": 1} result="found", refund`"#),
    }
}

fn is_label(token: Token) -> bool {
    matches!(token, Token::Word(_)) && !token.is_keyword()
}

/// `use company.traj`, `use git`, `use std::git`, `import "company.traj"`
fn name_the_source(text: &str, tokens: &[Lexeme]) -> Option<(Replacement, &'static str)> {
    let [(Token::Word("use" | "import" | "include"), start), (_, first), .., (_, end)] = *tokens
    else {
        return None;
    };
    let written = &text[first.to(end).range()];
    let pack = format!("std.{}", written.trim_start_matches("std").trim_matches([':', '/', '.']));
    let (source, why) = match () {
        () if packs::text(&pack).is_some() => (pack, ""),
        () if written.starts_with('"') => (written.to_owned(), ""),
        () if written.contains(['.', '/']) && !written.contains([' ', '\'', '“']) => {
            (quote(written), "a path takes quotes")
        }
        () => return None,
    };
    Some((Replacement::new(start.to(end), format!("use {source}")), why))
}

/// `test looked_up pass a`, `test looked_up: fails a`
fn name_the_verdict(tokens: &[Lexeme]) -> Option<(Replacement, &'static str)> {
    let [(Token::Word("test"), _), _, (word, span), ..] = *tokens else { return None };
    let meant = match word.text() {
        "pass" | "holds" | "accepts" | "allows" => "passes",
        "fail" | "breaks" | "rejects" | "denies" => "fails",
        ":" => "",
        _ => return None,
    };
    Some((Replacement::new(span, meant), ""))
}

/// `test after lint`, where the parser has taken `after` for a label.
fn turn_around(tokens: &[Lexeme]) -> Option<(Replacement, &'static str)> {
    let [(Token::Word("test"), start), (Token::Word("after"), _), (early, end), ..] = *tokens
    else {
        return None;
    };
    let why = "order is written with `<`, the earlier call on the left";
    Some((Replacement::new(start.to(end), format!("{} < test", early.text())), why))
}

/// `test looked_up passes in runs.jsonl`
fn trace_file(text: &str, tokens: &[Lexeme]) -> Option<(Replacement, &'static str)> {
    let [_, _, _, (Token::Word("in"), _), (_, first), .., (_, end)] = *tokens else { return None };
    let path = text[first.to(end).range()].split_whitespace().next()?;
    let span = first.with(first.start..first.start + path.len());
    (!path.contains('"')).then(|| (Replacement::new(span, quote(path)), "a path takes quotes"))
}

/// `test looked_up passes lookup refund`. The parser took `refund` for a key, and wanted its `=`.
fn missing_comma(tokens: &[Lexeme], at: usize) -> Option<(Replacement, &'static str)> {
    let (_, before) = tokens.get(at.checked_sub(2)?)?;
    let is_word = matches!(tokens[at - 1].0, Token::Word(word) if word != "at");
    is_word.then(|| (Replacement::new(before.after(), ","), "a comma stands between steps"))
}
