//! Matchers, from the tightest binding to the loosest.

use chumsky::prelude::*;

use super::conditions::condition;
use super::terminals::{
    PATTERN, Parses, TOOL, chain, commas, round, spanned, string, symbol, text_if, word,
};
use crate::syntax::ast::{Access, Matcher, MatcherKind, Spanned, Text};
use crate::syntax::lexer::Token;

/// `ok book_* | cancel except book_preview`
pub fn matcher<'t, 's: 't>() -> impl Parses<'t, 's, Matcher<'s>> {
    recursive(|matcher| {
        let operand =
            with_status(with_conditions(primary(matcher.clone()), matcher)).labelled(TOOL);
        let either = chain(operand, symbol("|"), |options, span| Spanned {
            node: MatcherKind::Either(options),
            span,
        });
        chain(either, word("except"), |mut matchers, span| Spanned {
            node: MatcherKind::Except(Box::new(matchers.remove(0)), matchers),
            span,
        })
    })
}

/// `lookup`, `get_*`, `"admin.users/list"`
///
/// A bare number is no name, or `search < 5` would pass as an order rule.
pub fn name<'t, 's: 't>() -> impl Parses<'t, 's, Text<'s>> {
    text_if(TOOL, |token| match token {
        Token::Word(_) => !token.is_keyword(),
        Token::Duration(text) => !text.contains(['-', '.']),
        _ => matches!(token, Token::String(_)),
    })
}

/// `lookup`, `any`, `user`, `sh("git push")`, `writes "*.rs"`, `(a | b)`
fn primary<'t, 's: 't>(
    matcher: impl Parses<'t, 's, Matcher<'s>>,
) -> impl Parses<'t, 's, Matcher<'s>> {
    // Alone, either word is a tool's name.
    let access = select! {
        Token::Word("writes") => Access::Writes,
        Token::Word("reads") => Access::Reads,
    };
    let kind = choice((
        access.labelled(TOOL).then(string()).map(|(access, glob)| MatcherKind::File(access, glob)),
        name().map(|name| MatcherKind::Name(name.node)),
        word("any").to(MatcherKind::Any),
        word("user").to(MatcherKind::User),
        word("assistant").to(MatcherKind::Assistant),
        word("span").to(MatcherKind::Span),
        word("sh").ignore_then(round(patterns())),
    ));
    choice((spanned(kind), round(matcher))).boxed()
}

/// `"rm -rf", /^dd / except "rm -rf tmp"`
fn patterns<'t, 's: 't>() -> impl Parses<'t, 's, MatcherKind<'s>> {
    let is_pattern = |token| matches!(token, Token::String(_) | Token::Regex(_));
    let list = commas(text_if(PATTERN, is_pattern));
    list.clone().then(word("except").ignore_then(list).or_not()).map(|(commands, except)| {
        MatcherKind::Shell { commands, except: except.unwrap_or_default() }
    })
}

/// `refund(amount > 100, reason)`
fn with_conditions<'t, 's: 't>(
    primary: impl Parses<'t, 's, Matcher<'s>>,
    matcher: impl Parses<'t, 's, Matcher<'s>>,
) -> impl Parses<'t, 's, Matcher<'s>> {
    let lists = round(commas(condition(matcher))).repeated().collect::<Vec<_>>();
    primary.then(lists).map_with(|(inner, lists), extra| {
        if lists.is_empty() {
            return inner;
        }
        let conditions = lists.into_iter().flatten().collect();
        Spanned { node: MatcherKind::Where(Box::new(inner), conditions), span: extra.span() }
    })
}

/// `ok lookup`, `failed any`
fn with_status<'t, 's: 't>(
    inner: impl Parses<'t, 's, Matcher<'s>>,
) -> impl Parses<'t, 's, Matcher<'s>> {
    let status = choice((word("ok").to(true), word("failed").to(false)));
    let matcher = status.repeated().foldr_with(inner, |ok, inner, extra| {
        let wrap = if ok { MatcherKind::Ok } else { MatcherKind::Failed };
        Spanned { node: wrap(Box::new(inner)), span: extra.span() }
    });
    matcher.boxed()
}
