//! Conditions, and the expressions in them.

use chumsky::prelude::*;

use super::terminals::{
    FIELD, Parses, VALUE, chain, comparison, number, round, spanned, square, square_list, string,
    symbol, text_if, word,
};
use crate::syntax::ast::{Check, Condition, Expr, ExprKind, Literal, Segment, Test, Text};
use crate::syntax::lexer::{FACTS, Token};

/// `amount > 100 and not (approved or test)`
pub fn condition<'t, 's: 't>() -> impl Parses<'t, 's, Condition<'s>> {
    recursive(|condition| {
        let operand = choice((test(field()).map(Condition::Test), round(condition)));
        let not = |(), inner| Condition::Not(Box::new(inner));
        let negated = word("not").repeated().foldr(operand, not).labelled(FIELD);
        let all = chain(negated, word("and"), |parts, _| Condition::And(parts));
        chain(all, word("or"), |parts, _| Condition::Or(parts))
    })
}

/// `cost <= 0.05`, `len(output) > 0`, `meta.model == "haiku"`
pub fn fact<'t, 's: 't>() -> impl Parses<'t, 's, Test<'s>> {
    let root =
        text_if("a fact", |token| matches!(token, Token::Word(word) if FACTS.contains(&word)));
    test(field_from(root))
}

/// `amount > 100`, `reason in ["late"]`, `path ~ /\.rs$/`, or a bare `force`.
fn test<'t, 's: 't>(field: impl Parses<'t, 's, Expr<'s>>) -> impl Parses<'t, 's, Test<'s>> {
    let regex = text_if("a regex such as `/^Error/`", |token| matches!(token, Token::Regex(_)));
    let quoted = spanned(string().map(|text| ExprKind::Literal(Literal::String(text.node))));
    let tilde = choice((symbol("~").to(false), symbol("!~").to(true)));
    let check = choice((
        comparison().then(value()).map(|(operator, value)| Check::Compare(operator, value)),
        word("in").ignore_then(square_list(value())).map(Check::In),
        word("contains").ignore_then(quoted).map(Check::Contains),
        tilde.then(regex).map(|(negated, regex)| Check::Matches { regex, negated }),
        empty().to(Check::Present),
    ));
    let test = field.then(check);
    test.map_with(|(left, check), extra| Test { left, check, span: extra.span() }).boxed()
}

/// `items[*].sku`, `"odd key"`, `@result.id`, `len(passengers)`
pub fn field<'t, 's: 't>() -> impl Parses<'t, 's, Expr<'s>> {
    field_from(text_if(FIELD, |token| match token {
        Token::Word("not") | Token::Number(_) => false,
        _ => is_key(token) || matches!(token, Token::Attribute(_)),
    }))
}

pub fn field_from<'t, 's: 't>(
    root: impl Parses<'t, 's, Text<'s>>,
) -> impl Parses<'t, 's, Expr<'s>> {
    let segment = choice((
        symbol(".").ignore_then(text_if(FIELD, is_key)).map(Segment::Key),
        square(choice((number().map(Segment::Index), word("*").to(Segment::Each)))),
    ));
    let plain = root.then(segment.repeated().collect());
    let plain = spanned(plain.map(|(root, path)| ExprKind::Field { root, path }));
    let length = word("len").ignore_then(round(plain.clone()));
    let length = spanned(length.map(|inner| ExprKind::Len(Box::new(inner))));
    choice((length, plain)).labelled(FIELD).boxed()
}

fn is_key(token: Token) -> bool {
    matches!(token, Token::Word(_) | Token::String(_) | Token::Number(_) | Token::Duration(_))
}

/// `"late"`, `-1.5`, `250ms`, `true`, `null`
pub fn value<'t, 's: 't>() -> impl Parses<'t, 's, Expr<'s>> {
    let value = select! {
        Token::String(text) => Literal::String(text),
        Token::Number(text) => Literal::Number(text),
        Token::Duration(text) => Literal::Number(text),
        Token::Word("true") => Literal::Bool(true),
        Token::Word("false") => Literal::Bool(false),
        Token::Word("null") => Literal::Null,
    };
    spanned(value.map(ExprKind::Literal)).labelled(VALUE)
}
