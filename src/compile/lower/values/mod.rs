//! The expressions that compute.
//!
//! | File | Makes |
//! |---|---|
//! | This one | Arithmetic, functions, lists and objects |
//! | `paths` | Paths, computed keys and filters |
//! | `variables` | `let $name`, and its uses |
//! | `lasts` | `last(…)`, and its keys and slot |
//! | `types` | Errors for operands that can never have the right type |
//! | `slips` | Errors and warnings for tests that read other than they seem to |
//! | `reads` | The fields that a computed test needs of the input |

mod lasts;
mod paths;
mod reads;
mod slips;
mod types;
mod variables;

use self::types::Need;
pub use self::variables::Variable;
use super::context::{Lowerer, Owner};
use crate::compile::literals;
use crate::diagnostic::{Code, Fault, Replacement, Span};
use crate::field::{Expr, Function, Operator, Value};
use crate::json::Json;
use crate::limits;
use crate::syntax::ast::{self, ExprKind, Text};
use crate::text::{closest, list, plural};

impl Lowerer<'_> {
    /// An expression that has a value of its own, which a `last` with no path has not.
    pub fn value(&mut self, written: &ast::Expr, owner: Owner) -> Result<Expr, Fault> {
        let expr = self.term(written, owner)?;
        lasts::require_path(&expr, written.span)?;
        Ok(expr)
    }

    pub fn term(&mut self, written: &ast::Expr, owner: Owner) -> Result<Expr, Fault> {
        let span = written.span;
        let expr = match &written.node {
            ExprKind::Literal(literal) => Expr::Constant(literals::constant(*literal, span)?),
            ExprKind::Field { root, path } => self.field(root, path, owner, span)?,
            ExprKind::Path(base, path) => {
                let base = self.term(base, owner)?;
                self.path_from(base, path, owner, span)?
            }
            ExprKind::Variable(name) => self.variable(name, owner)?,
            ExprKind::Last { matcher, by } => self.last(matcher, by.as_deref(), span)?,
            ExprKind::Call(name, arguments) => self.call(name, arguments, owner, span)?,
            ExprKind::Arithmetic(signs, operands) => {
                let operands = self.operands(operands, owner, Need::Number)?;
                types::require_divisors(signs, &operands, span)?;
                Expr::Apply(Operator::Arithmetic(signs.clone()), operands)
            }
            ExprKind::List(items) => {
                let items = self.operands(items, owner, Need::Any)?;
                match items.iter().map(as_json).collect::<Option<Vec<_>>>() {
                    Some(all) => table(&Json::array(all), span)?,
                    None => Expr::Apply(Operator::List, items),
                }
            }
            ExprKind::Object(members) => self.object(members, owner, span)?,
            ExprKind::Regex(_) => return Err(misplaced_regex(span)),
        };
        require_small(&expr, span)?;
        types::require_value(&expr, span)?;
        Ok(expr)
    }

    fn operands(
        &mut self,
        all: &[ast::Expr],
        owner: Owner,
        need: Need,
    ) -> Result<Vec<Expr>, Fault> {
        all.iter().map(|written| self.operand(written, owner, need)).collect()
    }

    fn operand(&mut self, written: &ast::Expr, owner: Owner, need: Need) -> Result<Expr, Fault> {
        let expr = self.value(written, owner)?;
        need.require(&expr, written.span)?;
        Ok(expr)
    }

    fn call(
        &mut self,
        name: &Text,
        arguments: &[ast::Expr],
        owner: Owner,
        span: Span,
    ) -> Result<Expr, Fault> {
        let function = Function::ALL.into_iter().find(|function| function.name() == name.node);
        let wrong_count = |wanted: &str| {
            let message = format!("`{}` takes {wanted}", name.node);
            let label = format!("given {}", plural(arguments.len(), "argument"));
            Err(Fault::new(Code::WrongType, message, span, label))
        };
        match (function, name.node, arguments) {
            (None, "len", [inner]) => {
                let is_bare = inner.path().is_empty();
                Ok(Expr::Len(Box::new(match self.value(inner, owner)? {
                    // `len(@writes)` counts the files.
                    Expr::Field(field) if is_bare && field.root.is_files() => {
                        Expr::whole(field.root)
                    }
                    expr @ Expr::Field(_) => expr,
                    expr => Need::Length.require(&expr, inner.span).map(|()| expr)?,
                })))
            }
            (None, "match", [text, regex]) => {
                let text = self.value(text, owner)?;
                Ok(Expr::Apply(Operator::Match(self.pattern(regex)?.into()), vec![text]))
            }
            (None, "match", _) => wrong_count("a text and a regex"),
            (Some(function), _, []) if function.gathers() => wrong_count("one argument or more"),
            (Some(function), _, _) if function.gathers() || arguments.len() == 1 => {
                let operands = self.operands(arguments, owner, Need::of(function))?;
                Ok(Expr::Apply(Operator::Function(function), operands))
            }
            (Some(_), ..) | (None, "len", _) => wrong_count("one argument"),
            (None, ..) => Err(unknown_function(name)),
        }
    }

    fn object(
        &mut self,
        members: &[(Text, ast::Expr)],
        owner: Owner,
        span: Span,
    ) -> Result<Expr, Fault> {
        let mut all = indexmap::IndexMap::new();
        for (key, written) in members {
            let value = as_json(&self.value(written, owner)?).ok_or_else(|| {
                let message = "an object in a spec holds only constants";
                Fault::new(Code::MisplacedValue, message, written.span, "not a constant")
                    .hint("a string takes quotes")
            })?;
            all.insert(literals::string(key)?, value);
        }
        table(&Json::object(all), span)
    }
}

fn as_json(expr: &Expr) -> Option<Json<'static>> {
    match expr {
        Expr::Constant(it) => Some(Json::from_raw(&Value::from(it).canonical()).into_owned()),
        Expr::Table(table) => Some(table.json().into_owned()),
        _ => None,
    }
}

fn table(json: &Json, span: Span) -> Result<Expr, Fault> {
    // JSON that is nested too deeply is read as text.
    match Expr::from(json.parse().root()) {
        table @ Expr::Table(_) => Ok(table),
        _ => Err(too_large(span)),
    }
}

/// Each `let` can double the one before it.
fn require_small(expr: &Expr, span: Span) -> Result<(), Fault> {
    let is_small = expr.descendants().nth(limits::EXPRESSION_SIZE).is_none()
        && expr.depth() <= limits::NESTING;
    if is_small { Ok(()) } else { Err(too_large(span)) }
}

fn too_large(span: Span) -> Fault {
    let message = format!(
        "with every `let` written out, this expression passes the limit of {} parts or {} levels",
        limits::EXPRESSION_SIZE,
        limits::NESTING
    );
    Fault::new(Code::LimitExceeded, message, span, "too large")
}

fn misplaced_regex(span: Span) -> Fault {
    Fault::new(Code::MisplacedValue, "a regex is not a value", span, "expected a value")
        .hint("a regex stands after `~` or `!~`, or in `match(text, /regex/)`")
}

fn unknown_function(name: &Text) -> Fault {
    let names = Function::ALL.map(Function::name).into_iter().chain(["len", "match", "last"]);
    let synonym = match name.node {
        "length" | "size" | "count" => Some("len"),
        "date" | "timestamp" => Some("time"),
        "unique" | "distinct" => Some("set"),
        _ => None,
    };
    let message = format!("there is no function `{}`", name.node);
    Fault::new(Code::UnknownFunction, message, name.span, "unknown")
        .hint(format!("there are {}", list(names.clone().map(|it| format!("`{it}`")), "and")))
        .suggest(synonym.or_else(|| closest(name.node, names)), |meant| {
            Some(Replacement::new(name.span, meant))
        })
}
