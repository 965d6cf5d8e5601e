//! `after` and `before`.

use std::sync::Arc;

use super::context::Lowerer;
use crate::compile::program::{MatcherId, Part, PartKind, Scope};
use crate::diagnostic::{Code, Fault, Span};
use crate::monitor::Scoped;
use crate::syntax::ast;

/// All of a scope but its body.
#[derive(Clone, Copy)]
struct Edges {
    is_after: bool,
    anchor: MatcherId,
    limit: Option<MatcherId>,
    span: Span,
}

impl Lowerer<'_> {
    pub fn scope(
        &mut self,
        scope: &ast::Scope,
        is_after: bool,
        span: Span,
    ) -> Result<PartKind, Fault> {
        let (anchor, limit) =
            (self.matcher(&scope.anchor)?, self.optional_matcher(scope.limit.as_ref())?);
        let body = self.part(&scope.body)?;
        self.around(body, Edges { is_after, anchor, limit, span })
    }

    fn around(&self, body: Part, edges: Edges) -> Result<PartKind, Fault> {
        let Edges { is_after, anchor, limit, span } = edges;
        let Some(refusal) = body.irregular().map(|part| self.not_in_scope(part, is_after)) else {
            let scope = Scope { anchor, limit, body: Box::new(body) };
            return Ok(if is_after { PartKind::After(scope) } else { PartKind::Before(scope) });
        };
        match body.kind {
            PartKind::Data(body) if body.fits_a_scope() => {
                Ok(PartKind::Data(Arc::new(Scoped { is_after, anchor, limit, body })))
            }
            // A scope holds of an "and" if it holds of each part.
            PartKind::And(parts) => {
                let scoped = |part| self.around(part, edges).map(|kind| Part::new(kind, span));
                parts.into_iter().map(scoped).collect::<Result<_, _>>().map(PartKind::And)
            }
            _ => Err(refusal),
        }
    }

    fn not_in_scope(&self, part: &Part, is_after: bool) -> Fault {
        let keyword = if is_after { "after" } else { "before" };
        let message = format!("`{}` cannot stand inside `{keyword}`", self.program.text(part.span));
        let label = match &part.kind {
            PartKind::Fact(_) => "this is about the whole run",
            PartKind::Data(rule) if rule.fits_a_scope() => "in a scope, only `and` can join this",
            _ => "this needs memory that grows with the run",
        };
        let hint =
            format!("`{keyword}` takes order and count rules; `if called a then …` takes any rule");
        Fault::new(Code::NotAllowedInScope, message, part.span, label).hint(hint)
    }
}
