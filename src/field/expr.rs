//! Expressions: either side of a test, a key of `per` or `by`, and what `sum` and `from` read.
//!
//! An expression gives no value (it is missing), one, or with `[*]` several. Code that does not
//! evaluate or print one goes by [`Expr::operands`], and so needs no change for a new form.

use std::sync::Arc;

use super::check::Check;
use super::last::Last;
use super::path::{Field, Root, Segment};
use super::pattern::Pattern;
use super::table::Table;
use crate::formula::Formula;
use crate::number::Number;
use crate::syntax::ast::Arithmetic;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Expr {
    Constant(Constant),
    Field(Field),
    /// The characters of a string, or the items of a list or an object.
    Len(Box<Self>),
    Table(Arc<Table>),
    /// `@`: the element that the innermost filter is testing.
    Element,
    Last(Box<Last>),
    Filter(Box<Filter>),
    Apply(Operator, Vec<Self>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Constant {
    String(String),
    Number(Number),
    Bool(bool),
    Null,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Operator {
    /// The operators between its operands. All bind alike, and go from left to right.
    Arithmetic(Vec<Arithmetic>),
    Function(Function),
    Match(Box<Pattern>),
    List,
    /// A path into a value that is no field.
    Path(Vec<Segment>),
    /// `container[key]`
    Lookup,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Function {
    Min,
    Max,
    Sum,
    Set,
    Abs,
    Json,
    Time,
}

/// `list[?CONDITION]`
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Filter {
    pub list: Expr,
    /// Over the indexes of `tests`.
    pub formula: Formula<usize>,
    pub tests: Vec<(Expr, Check)>,
}

impl Function {
    pub const ALL: [Self; 7] =
        [Self::Min, Self::Max, Self::Sum, Self::Set, Self::Abs, Self::Json, Self::Time];

    pub fn name(self) -> &'static str {
        match self {
            Self::Min => "min",
            Self::Max => "max",
            Self::Sum => "sum",
            Self::Set => "set",
            Self::Abs => "abs",
            Self::Json => "json",
            Self::Time => "time",
        }
    }

    /// Whether it makes one value of all that its arguments give.
    pub fn gathers(self) -> bool {
        matches!(self, Self::Min | Self::Max | Self::Sum | Self::Set)
    }
}

impl Expr {
    pub fn whole(root: Root) -> Self {
        Self::Field(Field::whole(root))
    }

    pub fn argument(key: &str) -> Self {
        Self::Field(Field { root: Root::Args, path: vec![Segment::Key(key.to_owned())] })
    }

    /// The expressions directly inside it. What a `last` reads of another event is not among them.
    pub fn operands(&self) -> Vec<&Self> {
        match self {
            Self::Len(inner) => vec![inner],
            Self::Apply(_, operands) => operands.iter().collect(),
            Self::Filter(filter) => {
                let tests = filter.tests.iter();
                let sides = tests.flat_map(|(left, it)| [left].into_iter().chain(it.operands()));
                [&filter.list].into_iter().chain(sides).collect()
            }
            _ => Vec::new(),
        }
    }

    fn operands_mut(&mut self) -> Vec<&mut Self> {
        match self {
            Self::Len(inner) => vec![inner],
            Self::Apply(_, operands) => operands.iter_mut().collect(),
            Self::Filter(filter) => {
                let tests = filter.tests.iter_mut();
                let sides =
                    tests.flat_map(|(left, it)| [left].into_iter().chain(it.operands_mut()));
                [&mut filter.list].into_iter().chain(sides).collect()
            }
            _ => Vec::new(),
        }
    }

    /// This expression and all inside it, from left to right.
    pub fn descendants(&self) -> impl Iterator<Item = &Self> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            pending.pop().inspect(|expr| pending.extend(expr.operands().into_iter().rev()))
        })
    }

    /// The expressions in it that have no operands.
    pub fn leaves_mut(&mut self) -> Vec<&mut Self> {
        match self {
            Self::Len(_) | Self::Apply(..) | Self::Filter(_) => {
                self.operands_mut().into_iter().flat_map(Self::leaves_mut).collect()
            }
            _ => vec![self],
        }
    }

    pub fn depth(&self) -> usize {
        1 + self.operands().into_iter().map(Self::depth).max().unwrap_or(0)
    }

    /// Every field that it reads, from left to right.
    pub fn fields(&self) -> Vec<&Field> {
        self.descendants().filter_map(Self::as_field).collect()
    }

    pub fn lasts(&self) -> impl Iterator<Item = &Last> {
        self.descendants().filter_map(|it| if let Self::Last(it) = it { Some(&**it) } else { None })
    }

    /// Whether `is_wanted` accepts some field that it reads.
    pub fn reads(&self, is_wanted: impl Fn(&Field) -> bool + Copy) -> bool {
        match self {
            Self::Field(field) => is_wanted(field),
            _ => self.operands().iter().any(|operand| operand.reads(is_wanted)),
        }
    }

    /// Whether it is a field, or the length of one.
    #[inline]
    pub fn is_plain(&self) -> bool {
        let is_field = |expr: &Self| match expr {
            Self::Field(_) | Self::Element => true,
            Self::Apply(Operator::Path(_), base) => matches!(base[..], [Self::Element]),
            _ => false,
        };
        is_field(if let Self::Len(inner) = self { inner } else { self })
    }

    /// Whether it has the same value in every run.
    pub fn is_fixed(&self) -> bool {
        !self.descendants().any(|it| matches!(it, Self::Field(_) | Self::Last(_) | Self::Element))
    }

    /// The lists whose `[*]` can make it give several values.
    pub fn lists(&self) -> Vec<Self> {
        let before_each = |path: &[Segment]| {
            Some(path[..path.iter().position(|segment| *segment == Segment::Each)?].to_vec())
        };
        match self {
            Self::Field(field) => Vec::from_iter(
                before_each(&field.path).map(|path| Self::Field(Field { root: field.root, path })),
            ),
            Self::Filter(filter) => filter.list.lists(),
            Self::Apply(Operator::List, _) => Vec::new(),
            Self::Apply(Operator::Function(function), _) if function.gathers() => Vec::new(),
            _ => match (self, Vec::from_iter(self.operands().into_iter().flat_map(Self::lists))) {
                (Self::Apply(Operator::Path(path), base), inner) if inner.is_empty() => {
                    let list = |path: Vec<Segment>| match &base[..] {
                        [base] if path.is_empty() => base.clone(),
                        _ => Self::Apply(Operator::Path(path), base.clone()),
                    };
                    Vec::from_iter(before_each(path).map(list))
                }
                (_, inner) => inner,
            },
        }
    }

    /// Whether it can give several values.
    pub fn is_many(&self) -> bool {
        !self.lists().is_empty()
    }

    pub fn as_constant(&self) -> Option<&Constant> {
        if let Self::Constant(constant) = self { Some(constant) } else { None }
    }

    pub fn as_field(&self) -> Option<&Field> {
        if let Self::Field(field) = self { Some(field) } else { None }
    }

    /// The root, if it is a field with no path.
    pub fn as_whole(&self) -> Option<Root> {
        match self {
            Self::Field(field) if field.path.is_empty() => Some(field.root),
            _ => None,
        }
    }

    /// Whether it is the whole of `root`.
    pub fn is(&self, root: Root) -> bool {
        self.as_whole() == Some(root)
    }

    /// Whether it is all of some event's or the run's field, which may be JSON inside a string.
    pub fn is_root(&self) -> bool {
        let field = if let Self::Last(last) = self { last.field.as_ref() } else { self.as_field() };
        field.is_some_and(|field| field.path.is_empty())
    }

    pub fn is_fact(&self) -> bool {
        self.reads(Field::is_fact)
    }

    /// Whether it is known only once the call has ended.
    pub fn is_outcome(&self) -> bool {
        self.reads(Field::is_outcome)
    }
}
