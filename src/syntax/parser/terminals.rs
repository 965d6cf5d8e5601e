//! Single tokens, and the shapes that many productions share.

use chumsky::input::{InputRef, MappedInput};
use chumsky::label::LabelError;
use chumsky::prelude::*;

use crate::diagnostic::{FileId, Span};
use crate::syntax::ast::{Comparison, Spanned, Text};
use crate::syntax::lexer::{Lexeme, Token};

pub const END: &str = "the end of the statement";
pub const FIELD: &str = "a field";
pub const OPERAND: &str = "an expression";
pub const PATTERN: &str = "a quoted string or a regex";
pub const RULE: &str = "a rule";
pub const TOOL: &str = "a tool name";
pub const VALUE: &str = "a number, a quoted string, `true`, `false` or `null`";

impl chumsky::span::Span for Span {
    type Context = FileId;
    type Offset = usize;

    fn new(file: FileId, range: std::ops::Range<usize>) -> Self {
        Self::new(file, range)
    }

    fn context(&self) -> FileId {
        self.file
    }

    fn start(&self) -> usize {
        self.start
    }

    fn end(&self) -> usize {
        self.end
    }
}

pub type TextInput<'t, 's> = MappedInput<'t, Token<'s>, Span, &'t [Lexeme<'s>]>;
type Extra<'t, 's> = extra::Err<Rich<'t, Token<'s>, Span>>;

/// A parser that makes a `T` from the tokens (`'t`) of a spec's text (`'s`).
pub trait Parses<'t, 's: 't, T>:
    Parser<'t, TextInput<'t, 's>, T, Extra<'t, 's>> + Clone + 't
{
}

impl<'t, 's: 't, T, P> Parses<'t, 's, T> for P where
    P: Parser<'t, TextInput<'t, 's>, T, Extra<'t, 's>> + Clone + 't
{
}

pub fn word<'t, 's: 't>(word: &'static str) -> impl Parses<'t, 's, ()> {
    just(Token::Word(word)).ignored()
}

pub fn symbol<'t, 's: 't>(symbol: &'static str) -> impl Parses<'t, 's, ()> {
    just(Token::Symbol(symbol)).ignored()
}

/// The text of a token that `accept` likes. Errors call it `label`.
pub fn text_if<'t, 's: 't>(
    label: &'static str,
    accept: fn(Token<'s>) -> bool,
) -> impl Parses<'t, 's, Text<'s>> {
    spanned(select! { token if accept(token) => Token::text(token) }).labelled(label).boxed()
}

/// Takes nothing, and fails unless `accept` likes the rest of the statement.
pub fn looking_at<'t, 's: 't>(
    accept: fn(&mut dyn Iterator<Item = Token<'s>>) -> bool,
) -> impl Parses<'t, 's, ()> {
    custom(move |input: &mut InputRef<'t, '_, TextInput<'t, 's>, Extra<'t, 's>>| {
        let (start, cursor) = (input.save(), input.cursor());
        let is_liked =
            accept(&mut std::iter::from_fn(|| input.next().filter(|it| *it != Token::End)));
        input.rewind(start.clone());
        let next = input.next_maybe();
        let span = input.span_since(&cursor);
        input.rewind(start);
        if is_liked {
            Ok(())
        } else {
            Err(LabelError::<TextInput, &str>::expected_found([], next, span))
        }
    })
}

pub fn number<'t, 's: 't>() -> impl Parses<'t, 's, Text<'s>> {
    text_if("a number", |token| matches!(token, Token::Number(_)))
}

pub fn string<'t, 's: 't>() -> impl Parses<'t, 's, Text<'s>> {
    text_if("a quoted string", |token| matches!(token, Token::String(_)))
}

pub fn comparison<'t, 's: 't>() -> impl Parses<'t, 's, Comparison> {
    let operator = select! {
        Token::Symbol("==") => Comparison::Equal,
        Token::Symbol("!=") => Comparison::NotEqual,
        Token::Symbol("<") => Comparison::Less,
        Token::Symbol("<=") => Comparison::AtMost,
        Token::Symbol(">") => Comparison::Greater,
        Token::Symbol(">=") => Comparison::AtLeast,
    };
    operator.labelled("a comparison such as `==` or `<=`")
}

pub fn spanned<'t, 's: 't, T: 't>(
    parser: impl Parses<'t, 's, T>,
) -> impl Parses<'t, 's, Spanned<T>> {
    parser.map_with(|node, extra| Spanned { node, span: extra.span() })
}

/// One or more, with commas between.
pub fn commas<'t, 's: 't, T: 't>(item: impl Parses<'t, 's, T>) -> impl Parses<'t, 's, Vec<T>> {
    item.separated_by(symbol(",")).at_least(1).collect()
}

/// `[a, b]`, where a comma may also come last.
pub fn square_list<'t, 's: 't, T: 't>(item: impl Parses<'t, 's, T>) -> impl Parses<'t, 's, Vec<T>> {
    square(item.separated_by(symbol(",")).allow_trailing().collect())
}

pub fn round<'t, 's: 't, T: 't>(inner: impl Parses<'t, 's, T>) -> impl Parses<'t, 's, T> {
    inner.delimited_by(symbol("("), symbol(")"))
}

pub fn square<'t, 's: 't, T: 't>(inner: impl Parses<'t, 's, T>) -> impl Parses<'t, 's, T> {
    inner.delimited_by(symbol("["), symbol("]"))
}

/// One item, or `join` of several. The list is flat, so a long one makes no deep tree.
pub fn chain<'t, 's: 't, T: 't>(
    item: impl Parses<'t, 's, T>,
    operator: impl Parses<'t, 's, ()>,
    join: fn(Vec<T>, Span) -> T,
) -> impl Parses<'t, 's, T> {
    let items = item.separated_by(operator).at_least(1).collect::<Vec<T>>();
    let joined = items.map_with(move |items, extra| match <[T; 1]>::try_from(items) {
        Ok([only]) => only,
        Err(items) => join(items, extra.span()),
    });
    joined.boxed()
}
