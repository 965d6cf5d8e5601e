//! What follows the matcher in a rule about expected calls.

use chumsky::prelude::*;

use super::terminals::{Parses, commas, looking_at, word};
use crate::syntax::ast::{Expr, Inclusion};
use crate::syntax::lexer::Token;

pub const LIST: &str = "a list of calls, as a `meta` path or a `$name`";

pub struct Expectation<'s> {
    pub inclusion: Inclusion,
    pub list: Expr<'s>,
    pub in_order: bool,
    pub by: Vec<Expr<'s>>,
    pub loosely: bool,
}

/// `matches meta.expected in order by @name`, `includes $checks loosely`
pub fn expectation<'t, 's: 't>(
    field: impl Parses<'t, 's, Expr<'s>>,
) -> impl Parses<'t, 's, Expectation<'s>> {
    let inclusion = choice((
        word("matches").to(Inclusion::Matches),
        word("includes").to(Inclusion::Includes),
        word("among").to(Inclusion::Among),
    ));
    let is_list =
        looking_at(|it| matches!(it.next(), Some(Token::Word("meta") | Token::Variable(_))));
    let list = is_list.ignore_then(field.clone()).labelled(LIST);
    let in_order = word("in").then(word("order")).or_not().map(|order| order.is_some());
    let comparing = choice((
        word("by").ignore_then(commas(field)).map(|by| (by, false)),
        word("loosely").to((Vec::new(), true)),
        empty().to((Vec::new(), false)),
    ));
    let expectation = |(inclusion, list, in_order, (by, loosely))| Expectation {
        inclusion,
        list,
        in_order,
        by,
        loosely,
    };
    group((inclusion, list, in_order, comparing)).map(expectation).boxed()
}
