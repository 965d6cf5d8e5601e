//! `use` and `test`, and the runs that tests write out.

use chumsky::prelude::*;

use super::matchers::name;
use super::terminals::{Parses, commas, round, spanned, string, symbol, text_if, word};
use crate::diagnostic::Span;
use crate::syntax::ast::{Spanned, Statement, Text, Used};
use crate::syntax::lexer::Token;
use crate::syntax::test_lines::{
    EventHead, RuleTest, TestRuns, WrittenEvent, is_exponent, is_fact, starts_a_number,
};

pub const EVENT: &str = "a step or a message";
pub const LABEL: &str = "a rule's label";
pub const PACK: &str = "a pack's name";
const FILE: &str = "a quoted path";

/// `use "company.traj"`, `use std.git`
pub fn import<'t, 's: 't>() -> impl Parses<'t, 's, Statement<'s>> {
    let pack = word("std").then(symbol(".")).ignore_then(text_if(PACK, is_word));
    let used = choice((path().map(Used::File), pack.map(Used::Pack)));
    word("use").ignore_then(spanned(used)).map(Statement::Use).boxed()
}

/// `test looked_up passes lookup, refund`, `test looked_up fails in "bad.jsonl" at 1`
pub fn test<'t, 's: 't>() -> impl Parses<'t, 's, Statement<'s>> {
    let part = text_if(LABEL, |token| {
        matches!(token, Token::Word(_) | Token::Number(_) | Token::Duration(_) | Token::String(_))
    });
    let label = spanned(part.separated_by(symbol(".")).at_least(1).collect());
    let witness = text_if("a step's number or `end`", |token| {
        matches!(token, Token::Number(_) | Token::Word("end"))
    });
    let runs = spanned(choice((word("in").ignore_then(path()).map(TestRuns::File), run()))).boxed();
    let passes = word("passes").ignore_then(runs.clone()).map(|runs| (true, runs, None));
    let fails = word("fails").ignore_then(runs).then(word("at").ignore_then(witness).or_not());
    let claim = choice((passes, fails.map(|(runs, at)| (false, runs, at))));
    let test = word("test").ignore_then(label).then(claim);
    test.map_with(|(label, (passes, runs, at)), extra| {
        Statement::Test(Box::new(RuleTest { label, passes, runs, at, span: extra.span() }))
    })
    .boxed()
}

fn path<'t, 's: 't>() -> impl Parses<'t, 's, Text<'s>> {
    string().labelled(FILE)
}

fn is_word(token: Token) -> bool {
    matches!(token, Token::Word(_))
}

/// `lookup, refund; cost 0.05`, `a run with no steps`
fn run<'t, 's: 't>() -> impl Parses<'t, 's, TestRuns<'s>> {
    let nothing = just(["a", "run", "with", "no", "steps"].map(Token::Word)).to(Vec::new());
    let fact = symbol(";").ignore_then(text_if("a fact", is_fact)).then(json());
    let run = choice((nothing, commas(event()))).labelled(EVENT).then(fact.repeated().collect());
    run.map(|(events, facts)| TestRuns::Written { events, facts })
}

/// `ok lookup {"id": 1} result="found" (same batch) ×2`, `user "yes"`, `sh("git push")`
fn event<'t, 's: 't>() -> impl Parses<'t, 's, WrittenEvent<'s>> {
    let role = text_if(EVENT, |token| matches!(token, Token::Word("user" | "assistant")));
    let head = choice((
        name().map(EventHead::Tool),
        role.map(EventHead::Message),
        word("span").then(symbol("=")).ignore_then(string()).map(EventHead::Span),
        word("sh").ignore_then(round(string())).map(EventHead::Script),
    ))
    .labelled(EVENT)
    .boxed();
    // A tool may be called `unfinished`, and `at 1` is no tool.
    let status =
        text_if(EVENT, |token| matches!(token, Token::Word("ok" | "failed" | "unfinished")));
    let start = choice((status.map(Some).then(head.clone()), head.map(|head| (None, head))));
    let key = text_if("a key", is_word).then_ignore(symbol("="));
    let same_batch = round(word("same").then(word("batch"))).map_with(|_, extra| extra.span());
    let rest = (key.then(json()).repeated().collect(), same_batch.or_not(), times().or_not());
    group((start, json().or_not(), group(rest)))
        .map(|((status, head), value, (details, same_batch, times))| WrittenEvent {
            status,
            head,
            value,
            details,
            same_batch,
            times,
        })
        .boxed()
}

/// `×3`, or `x3` for keyboards with no such sign.
fn times<'t, 's: 't>() -> impl Parses<'t, 's, Text<'s>> {
    let is_count = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    let plain =
        select! { Token::Word(word) if word.strip_prefix('x').is_some_and(is_count) => word };
    let plain =
        plain.map_with(|word: &str, extra| Spanned { node: &word[1..], span: extra.span() });
    choice((symbol("×").ignore_then(super::terminals::number()), plain))
}

/// Where one JSON value stands. What is inside its brackets is read when the test is run.
fn json<'t, 's: 't>() -> impl Parses<'t, 's, Span> {
    let is_bracket =
        |token: Token| matches!(token, Token::Symbol("[" | "]" | "{" | "}") | Token::End);
    let nested = recursive(|nested| {
        let item = choice((nested, select! { token if !is_bracket(token) => () }));
        let items = item.repeated();
        choice((
            items.clone().delimited_by(symbol("["), symbol("]")),
            items.delimited_by(symbol("{"), symbol("}")),
        ))
    });
    let exponent = select! { token if is_exponent(token) => () };
    let power = symbol("+").then(super::terminals::number());
    let number = select! { token if starts_a_number(token) => () };
    let number = number.then(exponent.or_not()).then(power.or_not()).ignored();
    let scalar = select! { Token::String(_) | Token::Word("true" | "false" | "null") => () };
    choice((nested, number, scalar)).map_with(|(), extra| extra.span()).labelled("JSON").boxed()
}
