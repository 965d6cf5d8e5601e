//! Decides which tokens of a statement have a space between them.

use super::layout::closer;
use super::lexer::{FACTS, Lexeme, Token, lex};
use super::test_lines;

/// The keywords that take a bracket as a name does: `sh("ls")`, but `never (a | b)`.
const NAME_LIKE: &[&str] = &["any", "assistant", "count", "sh", "span", "sum", "user"];

/// What words mean at some place. `path [a]` is a rule, and `path[0]` a field.
#[derive(Clone, Copy, PartialEq)]
enum Context {
    Rule,
    Condition,
    /// The fields after `per` or `by`.
    Keys,
}

/// For each token of a statement that parses, whether a space comes before it on a line.
pub fn spaces(statement: &[Lexeme]) -> Vec<bool> {
    if test_lines::is_test(statement) {
        return test_lines::spaces(statement);
    }
    let tokens: Vec<Token> = statement.iter().map(|(token, _)| *token).collect();
    let operands = operand_ends(&tokens);
    let space_before = |at: usize| {
        let Some(previous) = at.checked_sub(1) else { return false };
        let in_braces = at >= 3 && tokens[at - 3] == Token::Symbol("{");
        match (tokens[previous].text(), tokens[at].text()) {
            (".", _) => at >= 2 && operands[at - 2] && makes_a_fraction(tokens[at - 2], tokens[at]),
            ("(" | "[" | "{" | "..", _) => false,
            ("?", _) if at >= 2 && tokens[at - 2] == Token::Symbol("[") => false,
            (_, ".") => !operands[previous],
            // In a path it repeats an item, and elsewhere it adds.
            (_, "+") => tokens.get(at + 1).is_some_and(|next| !matches!(next.text(), "," | "]")),
            (_, ")" | "]" | "}" | "," | ":" | ".." | "?" | "%") => false,
            (_, "(" | "[" | "{") => !operands[previous],
            (",", _) => !in_braces,
            _ => true,
        }
    };
    (0..tokens.len()).map(space_before).collect()
}

/// `rows.1. 2` has two keys after `rows`, and `rows.1.2` has one.
fn makes_a_fraction(before: Token, after: Token) -> bool {
    let joined = format!("{}.{}", before.text(), after.text());
    lex(&joined).first().is_some_and(|(first, _)| *first != before)
}

/// Which tokens end a name, a field or a value. A bracket after one belongs to it.
fn operand_ends(tokens: &[Token]) -> Vec<bool> {
    let (mut ends, mut context, mut outer) = (Vec::<bool>::new(), Context::Rule, Vec::new());
    let mut previous = "";
    for &token in tokens {
        let after_operand = ends.last() == Some(&true);
        if context == Context::Keys && after_operand && matches!(token, Token::Word(_)) {
            context = Context::Rule;
        }
        let is_operand = match token {
            Token::Symbol(symbol) => matches!(symbol, ")" | "]" | "}"),
            Token::Word(_) if previous == "." => true,
            Token::Word("all") if previous == "contains" && !after_operand => false,
            Token::Word("*" | "contains") if after_operand => false,
            Token::Word(word) if context != Context::Rule => !after_operand && word != "not",
            Token::Word("when") => previous != "error",
            Token::Word(word) => {
                !token.is_keyword() || NAME_LIKE.contains(&word) || FACTS.contains(&word)
            }
            _ => true,
        };
        if closer(token).is_some() {
            outer.push(context);
        }
        context = match token.text() {
            "(" if after_operand && previous == "last" => Context::Rule,
            "[" if after_operand => Context::Condition,
            "=" if previous.starts_with('$') => Context::Condition,
            "(" if after_operand && !matches!(previous, "count" | "sum") => Context::Condition,
            ")" | "]" | "}" => outer.pop().unwrap_or(context),
            "when" if !is_operand => Context::Condition,
            "per" | "by" if !is_operand => Context::Keys,
            // Any word can be a label, `per` too.
            ":" => Context::Rule,
            _ => context,
        };
        ends.push(is_operand);
        previous = token.text();
    }
    ends
}
