//! Paths. As much of one as is plain stays part of its field, which is quick to read and to keep.

use super::types::Need;
use super::{lasts, require_small};
use crate::compile::literals;
use crate::compile::lower::context::{Lowerer, Owner};
use crate::diagnostic::{Code, Fault, Replacement, Span};
use crate::field::{Check, Constant, Expr, Field, Filter, Ignored, Operator, Segment, spell_path};
use crate::formula::Formula;
use crate::syntax::ast;
use crate::syntax::spell_key;
use crate::text::{closest, list};

impl Lowerer<'_> {
    /// `owner` has the fields in a computed key.
    pub fn path_from(
        &mut self,
        mut expr: Expr,
        path: &[ast::Segment],
        owner: Owner,
        span: Span,
    ) -> Result<Expr, Fault> {
        for (at, written) in path.iter().enumerate() {
            expr = match (written, expr) {
                (ast::Segment::Key(key), Expr::Last(mut last))
                    if last.field.is_none() && key.node.starts_with('@') =>
                {
                    last.field = Some(Field::whole(self.attribute(key, &path[at + 1..], span)?));
                    last.text.0 += &format!(".{}", key.node);
                    lasts::require_event_field(&last, key.span)?;
                    self.program.roots.extend(last.field.as_ref().map(|field| field.root));
                    Expr::Last(last)
                }
                (ast::Segment::Key(key), _) if key.node.starts_with('@') => {
                    let message = format!("`{}` belongs to an event", key.node);
                    let fault = Fault::new(Code::UnknownAttribute, message, key.span, "not a key");
                    let hint =
                        format!("it may follow `last(…)`; for a key write `\"{}\"`", key.node);
                    return Err(fault.hint(hint));
                }
                (ast::Segment::Key(key), base) => {
                    step(base, Segment::Key(literals::string(key)?), key.span)?
                }
                (ast::Segment::Index(index), base) => step(base, self::index(index)?, index.span)?,
                (ast::Segment::Each, base) => step(base, Segment::Each, span)?,
                (ast::Segment::Computed(key), base) => {
                    match self.operand(key, owner, Need::Key)? {
                        Expr::Constant(Constant::String(name)) => {
                            step(base, Segment::Key(name), key.span)?
                        }
                        key => Expr::Apply(Operator::Lookup, vec![container(base, span)?, key]),
                    }
                }
                (ast::Segment::Filter(condition), base) => {
                    let (list, mut tests) = (container(base, span)?, Vec::new());
                    let formula = self.filter(condition, &mut tests)?;
                    Expr::Filter(Filter { list, formula, tests }.into())
                }
            };
            require_small(&expr, span)?;
        }
        Ok(expr)
    }

    fn filter(
        &mut self,
        condition: &ast::Condition,
        tests: &mut Vec<(Expr, Check)>,
    ) -> Result<Formula<usize>, Fault> {
        let mut each = |parts: &[ast::Condition]| {
            parts.iter().map(|part| self.filter(part, tests)).collect::<Result<Vec<_>, _>>()
        };
        Ok(match condition {
            ast::Condition::And(parts) => Formula::all(each(parts)?),
            ast::Condition::Or(parts) => Formula::any(each(parts)?),
            ast::Condition::Not(inner) => self.filter(inner, tests)?.negate(),
            ast::Condition::Test(test) => {
                tests.push(self.sides(test, Owner::Element)?);
                Formula::Atom(tests.len() - 1)
            }
        })
    }
}

fn index(text: &ast::Text) -> Result<Segment, Fault> {
    let (digits, is_from_end) =
        text.node.strip_prefix('-').map_or((text.node, false), |digits| (digits, true));
    let size = literals::count(&ast::Text { node: digits, span: text.span }, 0, "an index")?;
    Ok(if is_from_end && size > 0 { Segment::FromEnd } else { Segment::Index }(size as usize))
}

fn container(base: Expr, span: Span) -> Result<Expr, Fault> {
    lasts::require_path(&base, span)?;
    Need::Container.require(&base, span)?;
    Ok(base)
}

/// `base`, and then `segment`, which is written at `span`.
fn step(base: Expr, segment: Segment, span: Span) -> Result<Expr, Fault> {
    let spelt = spell_path(std::slice::from_ref(&segment));
    Ok(match (base, segment) {
        (Expr::Field(mut field), segment) => {
            field.path.push(segment);
            Expr::Field(field)
        }
        (Expr::Apply(Operator::Path(mut path), base), segment) => {
            path.push(segment);
            Expr::Apply(Operator::Path(path), base)
        }
        (Expr::Last(mut last), segment) if segment != Segment::Each => {
            last.field.get_or_insert(Field::whole(crate::field::Root::Args)).path.push(segment);
            last.text.0 += &spelt;
            Expr::Last(last)
        }
        (Expr::Table(table), Segment::Key(key)) if table.is_object() => {
            let Some(member) = table.member(&key) else {
                return Err(unknown_key(&Expr::Table(table), &key, span));
            };
            let mut member = Expr::from(member.parse().root());
            if let Expr::Table(inner) = &mut member {
                let name = table.name.0.as_ref().map(|name| format!("{name}{spelt}"));
                std::sync::Arc::make_mut(inner).name = Ignored(name);
            }
            member
        }
        (base, segment) => Expr::Apply(Operator::Path(vec![segment]), vec![container(base, span)?]),
    })
}

fn unknown_key(object: &Expr, key: &str, span: Span) -> Fault {
    let keys = if let Expr::Table(table) = object { table.keys() } else { Vec::new() };
    let message = format!("`{}` has no key `{key}`", crate::text::shorten(&object.to_string(), 40));
    let is_quoted = span.range().len() != key.len();
    Fault::new(Code::ImpossibleValue, message, span, "never there")
        .hint(format!("it has {}", list(keys.iter().take(12).map(|it| format!("`{it}`")), "and")))
        .suggest(closest(key, keys), |meant| {
            let spelt = if is_quoted { crate::json::quote(meant) } else { spell_key(meant) };
            Some(Replacement::new(span, spelt))
        })
}
