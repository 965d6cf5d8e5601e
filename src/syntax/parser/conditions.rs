//! Conditions and facts, and the tests in them.

use chumsky::prelude::*;

use super::expressions::{as_field, expression};
pub use super::expressions::{value, variable};
use super::terminals::{
    FIELD, Parses, chain, comparison, looking_at, round, spanned, symbol, word,
};
use crate::syntax::ast::{Check, Condition, Expr, ExprKind, Matcher, Test};
use crate::syntax::lexer::{FACTS, Token};

/// `amount > 100 and not (approved or test)`
pub fn condition<'t, 's: 't>(
    matcher: impl Parses<'t, 's, Matcher<'s>>,
) -> impl Parses<'t, 's, Condition<'s>> {
    recursive(|condition| {
        let test = test(expression(matcher, condition.clone())).map(Condition::Test);
        let operand = choice((
            looking_at(|tokens| !is_group(tokens)).ignore_then(test),
            looking_at(is_group).ignore_then(round(condition)),
        ));
        let not = |(), inner| Condition::Not(Box::new(inner));
        let negated = word("not").repeated().foldr(operand, not).labelled(FIELD);
        let all = chain(negated, word("and"), |parts, _| Condition::And(parts));
        chain(all, word("or"), |parts, _| Condition::Or(parts))
    })
}

/// Whether a bracket comes next that holds a condition or a rule, and not the `(a + b)` of a test.
fn is_group(tokens: &mut dyn Iterator<Item = Token>) -> bool {
    if tokens.next() != Some(Token::Symbol("(")) {
        return false;
    }
    let mut depth = 1;
    while let Some(token) = (depth > 0).then(|| tokens.next()).flatten() {
        depth += i32::from(token == Token::Symbol("(")) - i32::from(token == Token::Symbol(")"));
    }
    match tokens.next() {
        Some(Token::Word("in")) => matches!(tokens.next(), Some(Token::Number(_))),
        Some(Token::Word(word)) => !matches!(word, "*" | "contains"),
        Some(Token::Symbol(symbol)) => matches!(symbol, ")" | "]" | ","),
        _ => true,
    }
}

/// `cost <= 0.05`, `len(output) > 0`, `output contains meta.answer`
pub fn fact<'t, 's: 't>(side: impl Parses<'t, 's, Expr<'s>>) -> impl Parses<'t, 's, Test<'s>> {
    let starts_so = looking_at(|tokens| match tokens.next() {
        Some(Token::Word("len")) => {
            tokens.next() == Some(Token::Symbol("(")) && tokens.next().is_some_and(is_fact) && {
                // Anything else makes it a condition on a tool called `len`.
                matches!(tokens.next(), Some(Token::Symbol(")" | "." | "[")))
            }
        }
        token => token.is_some_and(is_fact),
    });
    starts_so.ignore_then(test(side)).boxed()
}

/// `json(output).total > 0`, `(cost + 1) * 2 < 5`. A function's name may be a tool's too, so this
/// is tried last.
pub fn computed_fact<'t, 's: 't>(
    side: impl Parses<'t, 's, Expr<'s>>,
) -> impl Parses<'t, 's, Test<'s>> {
    let has_fact_first = looking_at(|tokens| {
        let mut tokens = tokens.peekable();
        while let Some(token) = tokens.next() {
            match token {
                _ if is_fact(token) => return true,
                Token::Variable(_) => return true,
                Token::Number(_) | Token::Word("*") | Token::Symbol(_) => {}
                Token::Word(_) if tokens.peek() == Some(&Token::Symbol("(")) => {}
                _ => break,
            }
        }
        false
    });
    let is_test = looking_at(|tokens| !is_group(tokens));
    let is_no_rule = looking_at(|tokens| {
        tokens.next().is_some_and(|token| !token.is_keyword() || token == Token::Word("sum"))
    });
    group((is_no_rule, has_fact_first, is_test)).ignore_then(test(side)).boxed()
}

fn is_fact(token: Token) -> bool {
    matches!(token, Token::Word(word) if FACTS.contains(&word))
}

/// `amount > 100`, `reason in ["late"]`, `path ~ /\.rs$/`, or a bare `force`.
fn test<'t, 's: 't>(side: impl Parses<'t, 's, Expr<'s>>) -> impl Parses<'t, 's, Test<'s>> {
    let regex = select! { Token::Regex(text) => ExprKind::Regex(text) };
    let regex = spanned(regex.or(variable().map(ExprKind::Variable)));
    let tilde = choice((symbol("~").to(false), symbol("!~").to(true)));
    // Before a number, `in` starts a threshold.
    let is_list = looking_at(|tokens| !matches!(tokens.next(), Some(Token::Number(_))));
    let contains = word("contains").ignore_then(word("all").or_not()).then(side.clone());
    let check = choice((
        comparison().then(side.clone()).map(|(operator, right)| Check::Compare(operator, right)),
        word("in").then(is_list).ignore_then(side.clone()).map(Check::In),
        contains.map(
            |(all, it)| if all.is_some() { Check::ContainsAll(it) } else { Check::Contains(it) },
        ),
        tilde
            .then(regex.labelled("a regex such as `/^Error/`"))
            .map(|(negated, regex)| Check::Matches { regex, negated }),
        empty().to(Check::Present),
    ));
    let test = side.map(as_field).then(check);
    test.map_with(|(left, check), extra| Test { left, check, span: extra.span() }).boxed()
}

/// A key, or the field of a data rule: `items[*].sku`, `"odd key"`, `@result.id`, `len(passengers)`
pub fn field<'t, 's: 't>(operand: impl Parses<'t, 's, Expr<'s>>) -> impl Parses<'t, 's, Expr<'s>> {
    let starts_so = looking_at(|tokens| {
        !matches!(tokens.next(), Some(Token::Number(_) | Token::Symbol(_) | Token::Regex(_)))
    });
    starts_so.ignore_then(operand.map(as_field)).labelled(FIELD).boxed()
}
