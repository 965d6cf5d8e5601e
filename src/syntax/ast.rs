//! A spec as it is written. Numbers, strings and regexes are still text: `compile` reads them.

use std::cmp::Ordering;

use super::test_lines::RuleTest;
use crate::diagnostic::Span;

#[derive(Clone, Debug)]
pub struct Spanned<T> {
    pub node: T,
    pub span: Span,
}

/// One token's text.
pub type Text<'s> = Spanned<&'s str>;
pub type Rule<'s> = Spanned<RuleKind<'s>>;
pub type Matcher<'s> = Spanned<MatcherKind<'s>>;
pub type Expr<'s> = Spanned<ExprKind<'s>>;

#[derive(Clone, Debug)]
pub enum Statement<'s> {
    Use(Spanned<Used<'s>>),
    Test(Box<RuleTest<'s>>),
    Rule(Box<RuleStatement<'s>>),
    Let(Text<'s>, Matcher<'s>),
    /// `let $name = …`
    LetValue(Text<'s>, Expr<'s>),
    Tools(Vec<Text<'s>>),
    ErrorWhen(Condition<'s>),
    UnsetIsOk,
}

impl<'s> Statement<'s> {
    /// The name after `let`.
    pub fn defined_name(&self) -> Option<&Text<'s>> {
        match self {
            Self::Let(name, _) | Self::LetValue(name, _) => Some(name),
            _ => None,
        }
    }
}

#[derive(Clone, Debug)]
pub enum Used<'s> {
    File(Text<'s>),
    /// The name after `std.`
    Pack(Text<'s>),
}

#[derive(Clone, Debug)]
pub struct RuleStatement<'s> {
    pub warn: bool,
    pub label: Option<Text<'s>>,
    pub rule: Rule<'s>,
    /// Each key is a list of fields to try in turn.
    pub per: Vec<Vec<Expr<'s>>>,
    pub percent: Option<Text<'s>>,
    /// The threshold is `of triggered runs`.
    pub of_triggered: bool,
    /// It ends in `else ask`, and its advice is the question.
    pub asks: bool,
    pub advice: Option<Text<'s>>,
}

#[derive(Clone, Debug)]
pub enum RuleKind<'s> {
    /// `a < b << c since d`. Each link says whether it is `<<`.
    Order {
        head: Matcher<'s>,
        links: Vec<(bool, Matcher<'s>)>,
        since: Option<Matcher<'s>>,
    },
    Response {
        cause: Matcher<'s>,
        effect: Matcher<'s>,
        within: Option<Text<'s>>,
    },
    Called(Matcher<'s>),
    Never(Matcher<'s>),
    NoErrors,
    SurfacedErrors,
    Only(Vec<Matcher<'s>>),
    First(Matcher<'s>),
    Last(Matcher<'s>),
    /// `steps` has no matcher.
    Count(Option<Matcher<'s>>, Bound<'s>),
    Path(Vec<PathItem<'s>>),
    After(Scope<'s>),
    Before(Scope<'s>),
    NoLoop {
        times: Text<'s>,
        sameness: Sameness<'s>,
    },
    NoRepeat {
        times: Text<'s>,
        within: Option<Text<'s>>,
        sameness: Sameness<'s>,
    },
    Sum {
        of: Matcher<'s>,
        field: Expr<'s>,
        operator: Comparison,
        bound: Expr<'s>,
    },
    From {
        user: Matcher<'s>,
        field: Expr<'s>,
        source: Matcher<'s>,
    },
    /// A rule with `within` and a length of time.
    Timed(Box<Rule<'s>>, Text<'s>),
    Expected(Box<Expected<'s>>),
    Fact(Test<'s>),
    Not(Box<Rule<'s>>),
    And(Vec<Rule<'s>>),
    Or(Vec<Rule<'s>>),
    If(Box<Rule<'s>>, Box<Rule<'s>>),
}

/// What follows `after` or `before`. The limit is its `until` or `since`.
#[derive(Clone, Debug)]
pub struct Scope<'s> {
    pub anchor: Matcher<'s>,
    pub limit: Option<Matcher<'s>>,
    pub body: Box<Rule<'s>>,
}

/// `refund matches meta.expected in order by @name`
#[derive(Clone, Debug)]
pub struct Expected<'s> {
    pub of: Matcher<'s>,
    pub inclusion: Inclusion,
    pub list: Expr<'s>,
    pub in_order: bool,
    pub by: Vec<Expr<'s>>,
    pub loosely: bool,
}

/// Which side must be paired in full: both, the expected calls, or the steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Inclusion {
    Matches,
    Includes,
    Among,
}

impl Inclusion {
    pub fn keyword(self) -> &'static str {
        match self {
            Self::Matches => "matches",
            Self::Includes => "includes",
            Self::Among => "among",
        }
    }
}

/// `by @name except poll`
#[derive(Clone, Debug)]
pub struct Sameness<'s> {
    pub by: Vec<Expr<'s>>,
    pub except: Option<Matcher<'s>>,
}

#[derive(Clone, Debug)]
pub enum Bound<'s> {
    Compare(Comparison, Text<'s>),
    Between(Text<'s>, Text<'s>),
}

#[derive(Clone, Debug)]
pub enum PathItem<'s> {
    /// `...`
    Gap,
    Steps(Matcher<'s>, Times<'s>),
}

#[derive(Clone, Debug)]
pub enum Times<'s> {
    Once,
    Optional,
    OneOrMore,
    Exactly(Text<'s>),
    Between(Text<'s>, Option<Text<'s>>),
}

#[derive(Clone, Copy, Debug)]
pub enum Access {
    Writes,
    Reads,
}

#[derive(Clone, Debug)]
pub enum MatcherKind<'s> {
    /// A bare name, a glob or a quoted name.
    Name(&'s str),
    Any,
    User,
    Assistant,
    Span,
    /// Each pattern is a string or a regex.
    Shell {
        commands: Vec<Text<'s>>,
        except: Vec<Text<'s>>,
    },
    File(Access, Text<'s>),
    Ok(Box<Matcher<'s>>),
    Failed(Box<Matcher<'s>>),
    Where(Box<Matcher<'s>>, Vec<Condition<'s>>),
    Either(Vec<Matcher<'s>>),
    Except(Box<Matcher<'s>>, Vec<Matcher<'s>>),
}

#[derive(Clone, Debug)]
pub enum Condition<'s> {
    Test(Test<'s>),
    Not(Box<Self>),
    And(Vec<Self>),
    Or(Vec<Self>),
}

#[derive(Clone, Debug)]
pub struct Test<'s> {
    pub left: Expr<'s>,
    pub check: Check<'s>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Check<'s> {
    Present,
    Compare(Comparison, Expr<'s>),
    In(Expr<'s>),
    Contains(Expr<'s>),
    ContainsAll(Expr<'s>),
    Matches { regex: Expr<'s>, negated: bool },
}

/// The compiler decides which of these may stand in which place.
#[derive(Clone, Debug)]
pub enum ExprKind<'s> {
    Literal(Literal<'s>),
    /// The root is a key, an `@attribute` or a fact's name. A `.` before it is in the span alone.
    Field {
        root: Text<'s>,
        path: Vec<Segment<'s>>,
    },
    /// A path into anything but a field.
    Path(Box<Expr<'s>>, Vec<Segment<'s>>),
    Variable(Text<'s>),
    Regex(&'s str),
    List(Vec<Expr<'s>>),
    Object(Vec<(Text<'s>, Expr<'s>)>),
    Call(Text<'s>, Vec<Expr<'s>>),
    /// The signs between the operands, which all bind alike.
    Arithmetic(Vec<Arithmetic>, Vec<Expr<'s>>),
    /// `by any` has no keys.
    Last {
        matcher: Box<Matcher<'s>>,
        by: Option<Vec<Vec<Expr<'s>>>>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
}

#[derive(Clone, Debug)]
pub enum Segment<'s> {
    /// After `last(…)` it may be an `@attribute`.
    Key(Text<'s>),
    Index(Text<'s>),
    Each,
    Filter(Box<Condition<'s>>),
    Computed(Expr<'s>),
}

#[derive(Clone, Copy, Debug)]
pub enum Literal<'s> {
    String(&'s str),
    /// Perhaps with a unit of time.
    Number(&'s str),
    Bool(bool),
    Null,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Comparison {
    Equal,
    NotEqual,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

impl<'s> Literal<'s> {
    /// Its text, if that can name a field. A plain number cannot.
    pub fn as_key(self) -> Option<&'s str> {
        match self {
            Self::String(text) => Some(text),
            Self::Number(text) => text.ends_with(char::is_alphabetic).then_some(text),
            Self::Bool(value) => Some(if value { "true" } else { "false" }),
            Self::Null => Some("null"),
        }
    }
}

impl Arithmetic {
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Add => "+",
            Self::Subtract => "-",
            Self::Multiply => "*",
            Self::Divide => "/",
        }
    }
}

impl Comparison {
    pub fn opposite(self) -> Self {
        match self {
            Self::Equal => Self::NotEqual,
            Self::NotEqual => Self::Equal,
            Self::Less => Self::AtLeast,
            Self::AtMost => Self::Greater,
            Self::Greater => Self::AtMost,
            Self::AtLeast => Self::Less,
        }
    }

    pub fn is_order(self) -> bool {
        !matches!(self, Self::Equal | Self::NotEqual)
    }

    pub fn symbol(self) -> &'static str {
        match self {
            Self::Equal => "==",
            Self::NotEqual => "!=",
            Self::Less => "<",
            Self::AtMost => "<=",
            Self::Greater => ">",
            Self::AtLeast => ">=",
        }
    }

    pub fn accepts(self, ordering: Ordering) -> bool {
        match self {
            Self::Equal => ordering.is_eq(),
            Self::NotEqual => ordering.is_ne(),
            Self::Less => ordering.is_lt(),
            Self::AtMost => ordering.is_le(),
            Self::Greater => ordering.is_gt(),
            Self::AtLeast => ordering.is_ge(),
        }
    }

    pub fn english(self) -> &'static str {
        match self {
            Self::Equal => "exactly",
            Self::NotEqual => "anything but",
            Self::Less => "less than",
            Self::AtMost => "at most",
            Self::Greater => "more than",
            Self::AtLeast => "at least",
        }
    }
}
