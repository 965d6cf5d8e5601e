//! Expressions, from the tightest binding to the loosest.
//!
//! No input is parsed twice as an expression, so nesting cannot make the work exponential.

use chumsky::prelude::*;

use super::terminals::{
    FIELD, OPERAND, Parses, VALUE, commas, number, round, spanned, square, square_list, string,
    symbol, text_if, word,
};
use crate::syntax::ast::{
    Arithmetic, Condition, Expr, ExprKind, Literal, Matcher, Segment, Spanned, Text,
};
use crate::syntax::lexer::{FACTS, Token};

/// `total - $free[tier] * len(passengers)`
pub fn expression<'t, 's: 't>(
    matcher: impl Parses<'t, 's, Matcher<'s>>,
    condition: impl Parses<'t, 's, Condition<'s>>,
) -> impl Parses<'t, 's, Expr<'s>> {
    recursive(|expression| {
        let times = word("*").to(Arithmetic::Multiply).or(symbol("/").to(Arithmetic::Divide));
        let plus = symbol("+").to(Arithmetic::Add).or(symbol("-").to(Arithmetic::Subtract));
        arithmetic(arithmetic(operand(matcher, condition, expression), times), plus)
    })
}

/// One operand, or a flat list of several with signs between.
fn arithmetic<'t, 's: 't>(
    operand: impl Parses<'t, 's, Expr<'s>>,
    sign: impl Parses<'t, 's, Arithmetic>,
) -> impl Parses<'t, 's, Expr<'s>> {
    let rest = sign.then(operand.clone()).repeated().collect::<Vec<_>>();
    let joined = operand.then(rest).map_with(|(first, rest), extra| {
        if rest.is_empty() {
            return first;
        }
        let (signs, mut operands): (_, Vec<_>) = rest.into_iter().unzip();
        operands.insert(0, first);
        Spanned { node: ExprKind::Arithmetic(signs, operands), span: extra.span() }
    });
    joined.boxed()
}

/// `items[*].sku`, `.total`, `$order.total`, `max(0, n)`, `last(get by id).@result`, `[1, 2]`, `5`
pub fn operand<'t, 's: 't>(
    matcher: impl Parses<'t, 's, Matcher<'s>>,
    condition: impl Parses<'t, 's, Condition<'s>>,
    expression: impl Parses<'t, 's, Expr<'s>>,
) -> impl Parses<'t, 's, Expr<'s>> {
    let is_step = |token| is_key(token) || matches!(token, Token::Attribute(_));
    let inside = choice((
        symbol("?").ignore_then(condition).map(|it| Segment::Filter(Box::new(it))),
        number().map(Segment::Index).or(word("*").to(Segment::Each)).then_ignore(before("]")),
        expression.clone().map(Segment::Computed),
    ));
    let segment = symbol(".").ignore_then(text_if(FIELD, is_step)).map(Segment::Key);
    let path = segment.or(square(inside)).repeated().collect::<Vec<_>>();
    let operand = primary(matcher, expression).then(path).map_with(|(base, mut more), extra| {
        let node = match base.node {
            _ if more.is_empty() => return base,
            ExprKind::Field { root, mut path } => {
                path.append(&mut more);
                ExprKind::Field { root, path }
            }
            _ => ExprKind::Path(Box::new(base), more),
        };
        Spanned { node, span: extra.span() }
    });
    operand.labelled(OPERAND).boxed()
}

fn primary<'t, 's: 't>(
    matcher: impl Parses<'t, 's, Matcher<'s>>,
    expression: impl Parses<'t, 's, Expr<'s>>,
) -> impl Parses<'t, 's, Expr<'s>> {
    let key = expression.clone().map(as_field).separated_by(symbol("|")).at_least(1).collect();
    let by = word("by").ignore_then(word("any").then(before(")")).to(Vec::new()).or(commas(key)));
    let last = word("last").ignore_then(round(matcher.then(by.or_not())));
    let is_function = |token| matches!(token, Token::Word(word) if !matches!(word, "not" | "last") && !FACTS.contains(&word));
    let arguments = round(expression.clone().separated_by(symbol(",")).collect::<Vec<_>>());
    let call = text_if(FIELD, is_function).then(arguments).map(|(name, all)| match name.node {
        "len" => ExprKind::Call(name, all.into_iter().map(as_field).collect()),
        _ => ExprKind::Call(name, all),
    });
    let is_root = |token| matches!(token, Token::Word(_) | Token::Attribute(_));
    let bare = word("not").not().ignore_then(text_if(FIELD, is_root));
    let root = bare.or(symbol(".").ignore_then(text_if(FIELD, is_key)));
    let member = string().then_ignore(symbol(":")).then(expression.clone());
    let members = member.separated_by(symbol(",")).allow_trailing().collect();
    let kind = choice((
        value().map(|value| value.node),
        last.map(|(matcher, by)| ExprKind::Last { matcher: Box::new(matcher), by }),
        call,
        root.map(|root| ExprKind::Field { root, path: Vec::new() }),
        variable().map(ExprKind::Variable),
        select! { Token::Regex(text) => ExprKind::Regex(text) },
        square_list(expression.clone()).map(ExprKind::List),
        members.delimited_by(symbol("{"), symbol("}")).map(ExprKind::Object),
        round(expression).map(|inner: Expr| inner.node),
    ));
    spanned(kind).boxed()
}

fn before<'t, 's: 't>(next: &'static str) -> impl Parses<'t, 's, ()> {
    symbol(next).rewind()
}

pub fn variable<'t, 's: 't>() -> impl Parses<'t, 's, Text<'s>> {
    text_if("a `$name`", |token| matches!(token, Token::Variable(_)))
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

/// Where a field is expected, `"odd key"`, `24h`, `true` and `null` are the names of fields.
pub fn as_field(Spanned { node, span }: Expr) -> Expr {
    let node = match node {
        ExprKind::Literal(literal) => literal.as_key().map_or(node, |key| ExprKind::Field {
            root: Spanned { node: key, span },
            path: Vec::new(),
        }),
        ExprKind::Path(base, path) if matches!(base.node, ExprKind::Literal(_)) => {
            match as_field(*base) {
                Spanned { node: ExprKind::Field { root, .. }, .. } => {
                    ExprKind::Field { root, path }
                }
                base => ExprKind::Path(Box::new(base), path),
            }
        }
        ExprKind::Arithmetic(signs, mut operands) => {
            let first = as_field(operands.remove(0));
            operands.insert(0, first);
            ExprKind::Arithmetic(signs, operands)
        }
        other => other,
    };
    Spanned { node, span }
}
