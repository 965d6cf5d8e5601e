//! The rules with `within` and a length of time.

use std::sync::Arc;

use super::context::{Lowerer, Owner};
use crate::compile::literals;
use crate::compile::probe::Want;
use crate::compile::program::{EVERY_STEP, Order, Part, PartKind};
use crate::diagnostic::{Code, Fault, Replacement, Span};
use crate::field::{Constant, Expr, Root};
use crate::monitor::{DataRule, Deadline, Micros, Rate, Recency};
use crate::number::Number;
use crate::syntax::ast::{self, Bound, Comparison, Literal, RuleKind, Text};

impl Lowerer<'_> {
    /// `rule within window`, which is all of `span`.
    pub fn timed(
        &mut self,
        rule: &ast::Rule,
        window: &Text,
        span: Span,
    ) -> Result<PartKind, Fault> {
        let part = Part::new(self.with_window(rule, window, span)?, span);
        // Under `not` or `if`, a trace with no times would otherwise pass in silence.
        let subjects = part.descendants().filter_map(|part| match &part.kind {
            PartKind::Data(rule) => rule.subject(),
            _ => None,
        });
        for subject in subjects {
            self.probe(
                &self.subject(subject),
                Want::Value(vec![Expr::whole(Root::Time)]),
                window.span,
            );
        }
        Ok(part.kind)
    }

    fn with_window(
        &mut self,
        rule: &ast::Rule,
        window: &Text,
        span: Span,
    ) -> Result<PartKind, Fault> {
        match &rule.node {
            RuleKind::Order { head, links, since } => {
                let [(separate_batches, later)] = &links[..] else {
                    let message = "`within` does not work on a chain";
                    let fault =
                        Fault::new(Code::InvalidWindow, message, window.span, "for which pair?");
                    return Err(fault
                        .hint("write each pair as a rule: `a < b within 30s; b < c within 30s`"));
                };
                let order = Order {
                    earlier: self.matcher(head)?,
                    later: self.matcher(later)?,
                    since: None,
                    separate_batches: *separate_batches,
                };
                let recency = self.recency(order, length(window)?);
                // The latest earlier event is the best for both, so they can be asked apart.
                Ok(match self.optional_matcher(since.as_ref())? {
                    None => recency,
                    since => PartKind::And(vec![
                        Part::new(PartKind::Order(Order { since, ..order }), rule.span),
                        Part::new(recency, span),
                    ]),
                })
            }
            RuleKind::Response { cause, effect, within: None } => {
                let (cause, effect) = (self.matcher(cause)?, self.matcher(effect)?);
                let answered = self.ends_with(cause, effect);
                Ok(data(Deadline { cause, effect, answered, window: length(window)? }))
            }
            RuleKind::Count(matcher, Bound::Compare(operator, bound)) => {
                let of = self.optional_matcher(matcher.as_ref())?.unwrap_or(EVERY_STEP);
                let limit = Number::from(literals::count(bound, 0, "a count")? as i64);
                let rate = Rate {
                    of,
                    field: None,
                    operator: *operator,
                    bound: limit,
                    window: length(window)?,
                };
                upper_bound(rate, rule.span)
            }
            RuleKind::Count(_, Bound::Between(..)) => Err(no_upper_bound(rule.span)),
            RuleKind::Sum { of, field, operator, bound } => {
                let Expr::Constant(Constant::Number(limit)) = self.expression(bound, Owner::Run)?
                else {
                    let message = "a sum is compared with a number";
                    return Err(Fault::new(
                        Code::InvalidNumber,
                        message,
                        bound.span,
                        "not a number",
                    ));
                };
                let (of, field) = self.field_of(of, field, Want::Number)?;
                let rate = Rate {
                    of,
                    field: Some(field),
                    operator: *operator,
                    bound: limit,
                    window: length(window)?,
                };
                upper_bound(rate, rule.span)
            }
            _ => {
                let message = "this rule takes no window of time";
                let fault =
                    Fault::new(Code::InvalidWindow, message, window.span, "not for this rule");
                Err(fault.hint("`<`, `->`, `count` and `sum` take one: `count(a) <= 5 within 1h`"))
            }
        }
    }

    fn recency(&mut self, order: Order, window: Micros) -> PartKind {
        let Order { earlier, later, separate_batches, .. } = order;
        let covered = self.precedence(&order).covered;
        data(Recency { earlier, later, covered, separate_batches, window })
    }
}

fn data(rule: impl DataRule + 'static) -> PartKind {
    PartKind::Data(Arc::new(rule))
}

fn upper_bound(rate: Rate, span: Span) -> Result<PartKind, Fault> {
    if !matches!(rate.operator, Comparison::Less | Comparison::AtMost) {
        return Err(no_upper_bound(span));
    }
    if !rate.allows(&Number::default()) {
        let message = "no run can keep to this bound";
        return Err(Fault::new(
            Code::InvalidWindow,
            message,
            span,
            "an empty window has a total of 0",
        ));
    }
    Ok(data(rate))
}

fn no_upper_bound(span: Span) -> Fault {
    Fault::new(
        Code::InvalidWindow,
        "a window of time takes only `<` and `<=`",
        span,
        "no upper bound",
    )
    .hint("for a call that must come in time, write `a -> b within 1h`")
}

fn length(window: &Text) -> Result<Micros, Fault> {
    if !window.node.ends_with(char::is_alphabetic) {
        let message = "`within` counts steps only after `->` and `no repeat`";
        let seconds = format!("{}s", window.node);
        return Err(Fault::new(Code::InvalidWindow, message, window.span, "this has no unit")
            .hint(format!("for a window of time, add `ms`, `s`, `m` or `h`: `within {seconds}`"))
            .fix(Replacement::new(window.span, seconds)));
    }
    match literals::constant(Literal::Number(window.node), window.span)? {
        Constant::Number(seconds) if seconds >= Number::default() => {
            Ok(Micros((seconds * 1_000_000.into()).to_f64() as i64))
        }
        _ => Err(Fault::new(
            Code::InvalidWindow,
            "a window of time cannot be negative",
            window.span,
            "not this",
        )),
    }
}
