//! Refuses an operand whose type shows in the spec, and is one that its operator does not take.

use crate::diagnostic::{Code, Fault, Span};
use crate::field::{
    Check, Constant, Expr, Fact, Fields, Function, Operator, Problem, Reached, Root, Value,
};
use crate::run::Run;
use crate::syntax::ast::Arithmetic;
use crate::text::shorten;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Type {
    Number,
    /// A string that may spell a number.
    Text,
    /// A string that does not.
    Word,
    Bool,
    Null,
    List,
    Set,
    Object,
}

/// What an operator takes.
#[derive(Clone, Copy)]
pub enum Need {
    Any,
    Number,
    /// A number, or a list or set of them.
    Numbers,
    Text,
    Length,
    Container,
    Key,
    /// A number or a string, for `<` and the like.
    Order,
}

impl Type {
    /// `None` if only the run can tell.
    fn of(expr: &Expr) -> Option<Self> {
        Some(match expr {
            Expr::Constant(Constant::Number(_)) | Expr::Len(_) => Self::Number,
            Expr::Constant(text @ Constant::String(_)) => match Value::from(text).number() {
                Some(_) => Self::Text,
                None => Self::Word,
            },
            Expr::Constant(Constant::Bool(_)) => Self::Bool,
            Expr::Constant(Constant::Null) => Self::Null,
            Expr::Table(table) if table.is_object() => Self::Object,
            Expr::Table(_) | Expr::Filter(_) | Expr::Apply(Operator::List, _) => Self::List,
            Expr::Field(field) if field.path.is_empty() => Self::of_root(field.root)?,
            Expr::Last(last) if expr.is_root() => Self::of_root(last.field.as_ref()?.root)?,
            Expr::Apply(Operator::Match(_), _) => Self::Text,
            Expr::Apply(Operator::Function(Function::Set), _) => Self::Set,
            Expr::Apply(Operator::Function(Function::Json), _) => return None,
            Expr::Apply(Operator::Function(_) | Operator::Arithmetic(_), _) => Self::Number,
            _ => return None,
        })
    }

    fn of_root(root: Root) -> Option<Self> {
        Some(match root {
            Root::Name | Root::Status | Root::Fact(Fact::Grade) => Self::Word,
            Root::Depth | Root::BatchSize | Root::Time | Root::Duration => Self::Number,
            Root::Fact(Fact::Cost | Fact::Tokens | Fact::Duration) => Self::Number,
            _ => return None,
        })
    }

    fn name(self) -> &'static str {
        match self {
            Self::Number => "a number",
            Self::Text | Self::Word => "a string",
            Self::Bool => "`true` or `false`",
            Self::Null => "`null`",
            Self::List => "a list",
            Self::Set => "a set",
            Self::Object => "an object",
        }
    }

    fn can_equal(self, other: Self) -> bool {
        use Type::{Null, Number, Text, Word};
        self == other
            || matches!((self, other), (Text, Number | Word) | (Number | Word, Text))
            || [self, other].contains(&Null)
    }
}

impl Need {
    pub fn of(function: Function) -> Self {
        match function {
            Function::Min | Function::Max | Function::Sum => Self::Numbers,
            Function::Set => Self::Any,
            Function::Abs => Self::Number,
            Function::Json | Function::Time => Self::Text,
        }
    }

    pub fn require(self, expr: &Expr, span: Span) -> Result<(), Fault> {
        use Type::{Bool, List, Number, Object, Set, Text, Word};
        let (fitting, wanted): (&[Type], _) = match self {
            Self::Any => return Ok(()),
            Self::Number => (&[Number, Text], "a number"),
            Self::Numbers => (&[Number, Text, List, Set], "a number or a list of numbers"),
            Self::Text => (&[Text, Word], "a string"),
            Self::Length => (&[Text, Word, List, Set, Object], "a string, a list or an object"),
            Self::Container => (&[List, Set, Object], "a list or an object"),
            Self::Key => (&[Number, Text, Word, Bool], "a key or an index"),
            Self::Order => (&[Number, Text, Word], "a number or a string"),
        };
        let Some(found) = Type::of(expr).filter(|it| !fitting.contains(it)) else { return Ok(()) };
        let message = format!("expected {wanted}, but {} is {}", quoted(expr), found.name());
        let fault = Fault::new(Code::WrongType, message, span, format!("expected {wanted}"));
        Err(match (self, found) {
            (Self::Number | Self::Order, List | Set | Object) => fault.hint("`len(…)` counts it"),
            (Self::Number | Self::Numbers, Word) if expr.as_constant().is_some() => fault
                .hint("for a date write `time(\"…\")`, and for a field with an odd name `.\"…\"`"),
            _ => fault,
        })
    }
}

fn quoted(expr: &Expr) -> String {
    format!("`{}`", shorten(&expr.to_string(), 40))
}

/// Refuses two sides that their operator could never judge. `right` is where that side is written.
pub fn require_comparable(
    left: &Expr,
    check: &Check,
    whole: Span,
    right: Span,
) -> Result<(), Fault> {
    let differ = |other: &Expr| match Type::of(left).zip(Type::of(other)) {
        Some((ours, theirs)) if !ours.can_equal(theirs) => {
            let (ours_name, theirs_name) = (ours.name(), theirs.name());
            let message =
                format!("{} is {ours_name}, but {} is {theirs_name}", quoted(left), quoted(other));
            let fault = Fault::new(Code::WrongType, message, whole, "these cannot be compared");
            Err(match (ours, theirs) {
                (Type::Set, Type::List) | (Type::List, Type::Set) => {
                    fault.hint("put `set(…)` around the list")
                }
                (Type::Number, Type::Word) | (Type::Word, Type::Number) => {
                    fault.hint("`time(\"…\")` makes a number of a date")
                }
                _ => fault,
            })
        }
        _ => Ok(()),
    };
    match check {
        Check::Compare(operator, other) if operator.is_order() => {
            Need::Order.require(left, whole)?;
            Need::Order.require(other, right)?;
            differ(other)
        }
        Check::Compare(_, other) => differ(other),
        Check::In(items) if items.iter().all(|item| differ(item).is_err()) => {
            items.first().map_or(Ok(()), differ)
        }
        Check::MemberOf(other) if !other.is_many() => Need::Container.require(other, right),
        Check::Contains(other) if Type::of(other) != Some(Type::Number) => {
            let hint = "`contains all` takes a list";
            Need::Text.require(other, right).map_err(|fault| fault.hint(hint))
        }
        Check::ContainsAll(other) if !other.is_many() => Need::Container.require(other, right),
        Check::Present if !left.is_plain() && !matches!(left, Expr::Last(_)) => {
            let is_always_there = |it| matches!(it, Type::Number | Type::List | Type::Set);
            let Some(found) = Type::of(left).filter(|&it| is_always_there(it)) else {
                return Ok(());
            };
            let message = format!("{} is {}, and not a test", quoted(left), found.name());
            let fault =
                Fault::new(Code::WrongType, message, whole, "true even if it is 0 or empty");
            Err(fault.hint(match found {
                Type::Number => "compare it, as in `… > 0`",
                _ => "count it, as in `len(…) > 0`",
            }))
        }
        _ => Ok(()),
    }
}

pub fn require_divisors(signs: &[Arithmetic], operands: &[Expr], span: Span) -> Result<(), Fault> {
    let is_zero = |it: &Expr| {
        it.is_fixed() && Run::new().any(it, &mut |value| value.number() == Some(0.into()))
    };
    match signs
        .iter()
        .zip(&operands[1..])
        .any(|(sign, it)| *sign == Arithmetic::Divide && is_zero(it))
    {
        true => Err(Fault::new(Code::ImpossibleValue, "this divides by zero", span, "no value")),
        false => Ok(()),
    }
}

/// Refuses `time("yesterday")`, and whatever else reads no field and has no value.
pub fn require_value(expr: &Expr, span: Span) -> Result<(), Fault> {
    if !matches!(expr, Expr::Apply(..)) || !expr.is_fixed() || expr.is_many() {
        return Ok(());
    }
    let (mut has_value, mut is_too_large) = (false, false);
    Run::new().evaluate(expr, &mut |reached| {
        has_value = matches!(reached, Reached::Value(_));
        is_too_large = matches!(reached, Reached::Unknown(Problem::TooLarge));
        true
    });
    if has_value {
        return Ok(());
    }
    let message = format!("{} has no value", quoted(expr));
    let fault = Fault::new(Code::ImpossibleValue, message, span, "missing in every run");
    Err(match expr {
        _ if is_too_large => fault.hint("it passes a limit on the size of numbers or on work"),
        Expr::Apply(Operator::Function(Function::Time), _) => fault
            .hint("`time` takes ISO 8601, as in \"2024-05-14\" or \"2024-05-14T15:00:00-05:00\""),
        _ => fault,
    })
}
