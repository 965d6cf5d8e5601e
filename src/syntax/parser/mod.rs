//! Tokens to tree, one function per production of `grammar/traj.ebnf`.

mod conditions;
mod expected;
mod expressions;
mod matchers;
mod reuse;
mod rules;
mod terminals;

use chumsky::error::RichPattern;
use chumsky::prelude::*;

use self::terminals::{Parses, TextInput, commas, number, string, symbol, text_if, word};
use super::ast::{Expr, RuleStatement, Statement};
use super::lexer::{Lexeme, Token};
use crate::diagnostic::Span;

pub use self::expected::LIST;
pub use self::reuse::{EVENT, LABEL, PACK};
pub use self::terminals::{END, FIELD, OPERAND, PATTERN, RULE, TOOL};

/// The place where a statement stops making sense.
pub struct ParseError {
    /// The index of the token.
    pub at: usize,
    pub expected: Vec<Expected>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Expected {
    Token(String),
    /// A description such as "a number".
    Thing(String),
}

pub fn parse<'s>(tokens: &[Lexeme<'s>]) -> (Vec<Statement<'s>>, Vec<ParseError>) {
    let end = tokens.last().map_or(Span::START, |(_, span)| span.after());
    let input: TextInput = tokens.map(end, |(token, span)| (token, span));
    let (statements, errors) = spec().parse(input).into_output_errors();
    let convert = |error: Rich<Token, _>| {
        let span: &Span = error.span();
        let mut at = tokens.partition_point(|(_, token)| token.start < span.start);
        // An `End` is empty, so it starts where a token that follows at once would start.
        if span.start < span.end && tokens.get(at).is_some_and(|(token, _)| *token == Token::End) {
            at += 1;
        }
        let expected = error.expected().filter_map(|pattern| match pattern {
            RichPattern::Token(token) => Some(Expected::Token(token.text().to_owned())),
            RichPattern::Label(label) => Some(Expected::Thing(label.to_string())),
            _ => None,
        });
        ParseError { at: at.min(tokens.len().saturating_sub(1)), expected: expected.collect() }
    };
    (statements.unwrap_or_default(), errors.into_iter().map(convert).collect())
}

/// Any number of statements. A broken one is skipped up to its end.
fn spec<'t, 's: 't>() -> impl Parses<'t, 's, Vec<Statement<'s>>> {
    let end = just(Token::End).labelled(END);
    let skip = none_of([Token::End]).repeated().then(end).to(None);
    let statement = statement().then_ignore(end).map(Some).recover_with(via_parser(skip));
    let statements = statement.repeated().collect::<Vec<_>>();
    statements.map(|statements| statements.into_iter().flatten().collect())
}

/// `let edit = Edit | Write`, `tools a, b`, `error when @result ~ /^Error/`, `unset is ok`,
/// or a rule.
fn statement<'t, 's: 't>() -> impl Parses<'t, 's, Statement<'s>> {
    let matcher = matchers::matcher();
    let condition = conditions::condition(matcher.clone());
    let side = expressions::expression(matcher.clone(), condition.clone());
    let field =
        conditions::field(expressions::operand(matcher.clone(), condition.clone(), side.clone()));
    let binding = word("let")
        .ignore_then(text_if("a name", |token| matches!(token, Token::Word(_))))
        .then_ignore(symbol("="))
        .then(matcher.clone())
        .map(|(name, matcher)| Statement::Let(name, matcher));
    let value = word("let").ignore_then(conditions::variable()).then_ignore(symbol("="));
    let value = value.then(side.clone());
    let binding = binding.or(value.map(|(name, value)| Statement::LetValue(name, value)));
    let tools = word("tools").ignore_then(commas(matchers::name())).map(Statement::Tools);
    let error_when = word("error").then(word("when")).ignore_then(condition);
    let unset_is_ok = word("unset").then(word("is")).then(word("ok")).to(Statement::UnsetIsOk);
    let rule = rule_statement(rules::rule(matcher, side, field.clone()), field)
        .map(Box::new)
        .map(Statement::Rule);
    choice((
        binding,
        tools,
        error_when.map(Statement::ErrorWhen),
        unset_is_ok,
        rule,
        reuse::import(),
        reuse::test(),
    ))
    .labelled(RULE)
    .boxed()
}

/// `warn short: steps <= 5 per id in 90% of runs else "Plan first."`
fn rule_statement<'t, 's: 't>(
    rule: impl Parses<'t, 's, super::ast::Rule<'s>>,
    field: impl Parses<'t, 's, Expr<'s>>,
) -> impl Parses<'t, 's, RuleStatement<'s>> {
    let is_word = |token| matches!(token, Token::Word(_) | Token::Number(_) | Token::Duration(_));
    let label = text_if(RULE, is_word).then_ignore(symbol(":"));
    let warn = word("warn").and_is(label.clone().not());
    let percent = number().delimited_by(word("in"), symbol("%").then(word("of")));
    let percent = percent.then(word("triggered").or_not()).then_ignore(word("runs"));
    let question = word("ask").ignore_then(string().or_not()).map(|text| (true, text));
    let advice = word("else").ignore_then(string().map(|text| (false, Some(text))).or(question));
    group((warn.or_not(), label.or_not(), rule, per(field), percent.or_not(), advice.or_not())).map(
        |(warn, label, rule, per, percent, advice)| RuleStatement {
            warn: warn.is_some(),
            label,
            rule,
            per,
            of_triggered: matches!(percent, Some((_, Some(())))),
            percent: percent.map(|(percent, _)| percent),
            asks: matches!(advice, Some((true, _))),
            advice: advice.and_then(|(_, text)| text),
        },
    )
}

/// `per repo, number | @result.number`
fn per<'t, 's: 't>(
    field: impl Parses<'t, 's, Expr<'s>>,
) -> impl Parses<'t, 's, Vec<Vec<Expr<'s>>>> {
    let key = field.separated_by(symbol("|")).at_least(1).collect();
    word("per").ignore_then(commas(key)).or_not().map(Option::unwrap_or_default).boxed()
}
