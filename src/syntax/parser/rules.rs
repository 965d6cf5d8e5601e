//! Rules, and the words that combine them.

use chumsky::prelude::*;

use super::conditions::{computed_fact, fact, value};
use super::expected::{Expectation, expectation};
use super::terminals::{
    Parses, RULE, chain, commas, comparison, number, round, spanned, square, square_list, symbol,
    text_if, word,
};
use crate::syntax::ast::{
    Bound, Expected, Expr, Matcher, PathItem, Rule, RuleKind, Sameness, Scope, Spanned, Text, Times,
};
use crate::syntax::lexer::Token;

/// `not called a or b < c and never d`
pub fn rule<'t, 's: 't>(
    matcher: impl Parses<'t, 's, Matcher<'s>>,
    side: impl Parses<'t, 's, Expr<'s>>,
    field: impl Parses<'t, 's, Expr<'s>>,
) -> impl Parses<'t, 's, Rule<'s>> {
    recursive(|rule| {
        let kind = choice((
            fact(side.clone()).map(RuleKind::Fact),
            occurrence(matcher.clone()),
            count(matcher.clone()),
            path(matcher.clone()),
            repetition(matcher.clone(), field.clone()),
            sum(matcher.clone(), field.clone()),
            scoped(matcher.clone(), rule.clone()),
            conditional(rule.clone()),
            relation(matcher, field),
        ));
        let bracketed = round(rule).map(|rule: Rule| rule.node);
        let operand =
            spanned(choice((timed(kind), computed_fact(side).map(RuleKind::Fact), bracketed)));
        let negated = word("not").repeated().foldr_with(operand, |(), inner, extra| Spanned {
            node: RuleKind::Not(Box::new(inner)),
            span: extra.span(),
        });
        let all = chain(negated.labelled(RULE), word("and"), |rules, span| Spanned {
            node: RuleKind::And(rules),
            span,
        });
        chain(all, word("or"), |rules, span| Spanned { node: RuleKind::Or(rules), span })
    })
}

/// `count(a) <= 5 within 1h`. Lowering says which rules take a window, and that it needs a unit.
fn timed<'t, 's: 't>(kind: impl Parses<'t, 's, RuleKind<'s>>) -> impl Parses<'t, 's, RuleKind<'s>> {
    let is_length = |token| matches!(token, Token::Duration(_) | Token::Number(_));
    let window = word("within").ignore_then(text_if("a time such as `30s`", is_length));
    let timed = spanned(kind).then(window.or_not()).map(|(rule, window)| match window {
        Some(window) => RuleKind::Timed(Box::new(rule), window),
        None => rule.node,
    });
    timed.boxed()
}

/// `a < b since c`, `a -> b within 3`, `pay.card from get_user`, `refund among meta.expected`
fn relation<'t, 's: 't>(
    matcher: impl Parses<'t, 's, Matcher<'s>>,
    field: impl Parses<'t, 's, Expr<'s>>,
) -> impl Parses<'t, 's, RuleKind<'s>> {
    // What follows the first matcher. Parsing that once keeps brackets from costing 3^depth.
    enum Rest<'s> {
        Order(Vec<(bool, Matcher<'s>)>, Option<Matcher<'s>>),
        Response(Matcher<'s>, Option<Text<'s>>),
        From(Expr<'s>, Matcher<'s>),
        Expected(Expectation<'s>),
    }
    let link = choice((symbol("<").to(false), symbol("<<").to(true))).then(matcher.clone());
    let since = word("since").ignore_then(matcher.clone()).or_not();
    let order = link.repeated().at_least(1).collect().then(since);
    let within = word("within").ignore_then(number()).or_not();
    let response = symbol("->").ignore_then(matcher.clone()).then(within);
    let from =
        symbol(".").ignore_then(field.clone()).then_ignore(word("from")).then(matcher.clone());
    let rest = choice((
        order.map(|(links, since)| Rest::Order(links, since)),
        response.map(|(effect, within)| Rest::Response(effect, within)),
        from.map(|(field, source)| Rest::From(field, source)),
        expectation(field).map(Rest::Expected),
    ));
    let relation = matcher.then(rest).map(|(head, rest)| match rest {
        Rest::Order(links, since) => RuleKind::Order { head, links, since },
        Rest::Response(effect, within) => RuleKind::Response { cause: head, effect, within },
        Rest::From(field, source) => RuleKind::From { user: head, field, source },
        Rest::Expected(Expectation { inclusion, list, in_order, by, loosely }) => {
            let expected = Expected { of: head, inclusion, list, in_order, by, loosely };
            RuleKind::Expected(Box::new(expected))
        }
    });
    relation.boxed()
}

/// `called a`, `never a`, `first a`, `last a`, `only a, b`, `no errors`, `surfaced errors`
fn occurrence<'t, 's: 't>(
    matcher: impl Parses<'t, 's, Matcher<'s>>,
) -> impl Parses<'t, 's, RuleKind<'s>> {
    let rule = choice((
        word("called").ignore_then(matcher.clone()).map(RuleKind::Called),
        word("never").ignore_then(matcher.clone()).map(RuleKind::Never),
        word("first").ignore_then(matcher.clone()).map(RuleKind::First),
        word("last").ignore_then(matcher.clone()).map(RuleKind::Last),
        word("only").ignore_then(commas(matcher)).map(RuleKind::Only),
        word("no").then(word("errors")).to(RuleKind::NoErrors),
        word("surfaced").then(word("errors")).to(RuleKind::SurfacedErrors),
    ));
    rule.boxed()
}

/// `count(search) <= 2`, `steps in 2..6`
fn count<'t, 's: 't>(
    matcher: impl Parses<'t, 's, Matcher<'s>>,
) -> impl Parses<'t, 's, RuleKind<'s>> {
    let counted =
        choice((word("count").ignore_then(round(matcher)).map(Some), word("steps").to(None)));
    let range = word("in").ignore_then(number()).then_ignore(symbol("..")).then(number());
    let bound = choice((
        comparison().then(number()).map(|(operator, bound)| Bound::Compare(operator, bound)),
        range.map(|(low, high)| Bound::Between(low, high)),
    ));
    counted.then(bound).map(|(counted, bound)| RuleKind::Count(counted, bound)).boxed()
}

/// `path [lookup+, check?, refund{1,2}, ...]`
fn path<'t, 's: 't>(
    matcher: impl Parses<'t, 's, Matcher<'s>>,
) -> impl Parses<'t, 's, RuleKind<'s>> {
    let upper = symbol(",").ignore_then(number().or_not()).or_not();
    let range = number().then(upper).delimited_by(symbol("{"), symbol("}"));
    let times = choice((
        symbol("?").to(Times::Optional),
        symbol("+").to(Times::OneOrMore),
        range.map(|(low, high)| match high {
            Some(high) => Times::Between(low, high),
            None => Times::Exactly(low),
        }),
        empty().to(Times::Once),
    ));
    let steps = matcher.then(times).map(|(matcher, times)| PathItem::Steps(matcher, times));
    let item = choice((symbol("...").to(PathItem::Gap), steps));
    word("path").ignore_then(square_list(item)).map(RuleKind::Path).boxed()
}

/// `no loop[3] by @name except poll`, `no repeat[2] within 3`
fn repetition<'t, 's: 't>(
    matcher: impl Parses<'t, 's, Matcher<'s>>,
    field: impl Parses<'t, 's, Expr<'s>>,
) -> impl Parses<'t, 's, RuleKind<'s>> {
    let by = word("by").ignore_then(commas(field)).or_not().map(Option::unwrap_or_default);
    let except = word("except").ignore_then(matcher).or_not();
    let sameness = by.then(except).map(|(by, except)| Sameness { by, except }).boxed();
    let within = word("within").ignore_then(number()).or_not();
    let no_loop = word("loop").ignore_then(square(number())).then(sameness.clone());
    let no_repeat = group((word("repeat").ignore_then(square(number())), within, sameness));
    let rule = choice((
        no_loop.map(|(times, sameness)| RuleKind::NoLoop { times, sameness }),
        no_repeat.map(|(times, within, sameness)| RuleKind::NoRepeat { times, within, sameness }),
    ));
    word("no").ignore_then(rule).boxed()
}

/// `sum(refund.amount) <= 500`
fn sum<'t, 's: 't>(
    matcher: impl Parses<'t, 's, Matcher<'s>>,
    field: impl Parses<'t, 's, Expr<'s>>,
) -> impl Parses<'t, 's, RuleKind<'s>> {
    let summed = word("sum").ignore_then(round(matcher.then_ignore(symbol(".")).then(field)));
    group((summed, comparison(), value().labelled("a number")))
        .map(|((of, field), operator, bound)| RuleKind::Sum { of, field, operator, bound })
        .boxed()
}

/// `after logout until login: never any`, `before commit since edit: called test`
fn scoped<'t, 's: 't>(
    matcher: impl Parses<'t, 's, Matcher<'s>>,
    rule: impl Parses<'t, 's, Rule<'s>>,
) -> impl Parses<'t, 's, RuleKind<'s>> {
    let scope = |opener, limiter| {
        let anchor = word(opener).ignore_then(matcher.clone());
        let limit = word(limiter).ignore_then(matcher.clone()).or_not();
        let body = symbol(":").ignore_then(rule.clone()).map(Box::new);
        group((anchor, limit, body)).map(|(anchor, limit, body)| Scope { anchor, limit, body })
    };
    let after = scope("after", "until").map(RuleKind::After);
    choice((after, scope("before", "since").map(RuleKind::Before))).boxed()
}

/// `if called refund then called notify`
fn conditional<'t, 's: 't>(
    rule: impl Parses<'t, 's, Rule<'s>>,
) -> impl Parses<'t, 's, RuleKind<'s>> {
    let rule = rule.map(Box::new);
    let parts = word("if").ignore_then(rule.clone()).then_ignore(word("then")).then(rule);
    parts.map(|(premise, conclusion)| RuleKind::If(premise, conclusion)).boxed()
}
