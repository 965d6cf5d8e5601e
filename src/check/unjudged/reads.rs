//! The fields that data rules and `per` read, which no test stands for.

use super::{Cause, obstacle};
use crate::compile::{EVERY_STEP, Expr, MatcherId, PartKind, Program};
use crate::diagnostic::Span;
use crate::field::{Fields, Reached, View};
use crate::json::Kind;

#[derive(Debug)]
pub struct Read {
    pub rule: usize,
    /// The events that it is read from.
    pub matchers: Vec<MatcherId>,
    /// The first that has a value is used.
    pub fields: Vec<Expr>,
    pub is_key: bool,
    is_number: bool,
    pub span: Span,
}

impl Read {
    pub fn all(program: &Program) -> Vec<Self> {
        let mut reads = Vec::new();
        for (index, rule) in program.rules.iter().enumerate() {
            for part in rule.root.descendants() {
                let PartKind::Data(data) = &part.kind else { continue };
                if let Some(subject) = data.subject() {
                    reads.push(Self {
                        rule: index,
                        matchers: vec![subject],
                        fields: data.fields().to_vec(),
                        is_key: false,
                        is_number: data.reads_numbers(),
                        span: part.span,
                    });
                }
            }
            let Some(per) = &rule.per else { continue };
            reads.extend(per.keys.iter().map(|fields| Self {
                rule: index,
                matchers: if per.keyless.is_empty() {
                    vec![EVERY_STEP]
                } else {
                    per.keyless.clone()
                },
                fields: fields.clone(),
                is_key: true,
                is_number: false,
                span: rule.span,
            }));
        }
        reads
    }

    /// Why the event's value cannot be read, if it cannot.
    pub fn judge(&self, view: &View) -> Option<Cause> {
        let mut first = None;
        for field in &self.fields {
            let (mut cause, mut has_value) = (None, false);
            view.evaluate(field, &mut |reached| {
                has_value |= matches!(reached, Reached::Value(value) if value.kind() != Kind::Null);
                cause = cause.or(self.cause(reached));
                false
            });
            if has_value {
                return cause;
            }
            first = first.or(cause);
        }
        first
    }

    pub fn cause(&self, reached: Reached) -> Option<Cause> {
        match reached {
            Reached::Obstacle { .. } | Reached::BadOperand(_) | Reached::Unknown(_) => {
                obstacle(reached)
            }
            Reached::Value(value) => {
                let is_misfit =
                    self.is_number && value.kind() != Kind::Null && value.number().is_none();
                is_misfit.then_some(Cause::WrongType)
            }
        }
    }
}
