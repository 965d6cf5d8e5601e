//! The names inside conditions and expressions: each `$name`, and the tools of each `last`.

use super::Resolver;
use crate::diagnostic::{Code, Fault, Replacement};
use crate::syntax::ast::{Condition, Expr, ExprKind, Test, Text};
use crate::text::closest;

impl<'s> Resolver<'_, 's> {
    /// A `$name` sees only the `let`s above it, so there can be no cycle.
    pub(super) fn define_value(&mut self, name: &Text<'s>, value: &Expr) -> Result<(), Fault> {
        let result = self.expressions([value]);
        self.values.insert(name.node, name.span);
        result
    }

    pub(super) fn conditions<'c>(
        &mut self,
        all: impl IntoIterator<Item = &'c Condition<'c>>,
    ) -> Result<(), Fault> {
        self.expressions(all.into_iter().flat_map(Condition::tests).flat_map(Test::sides))
    }

    pub(super) fn expressions<'e>(
        &mut self,
        all: impl IntoIterator<Item = &'e Expr<'e>>,
    ) -> Result<(), Fault> {
        all.into_iter().flat_map(Expr::descendants).try_for_each(|expr| match &expr.node {
            ExprKind::Variable(name) => self.variable(name),
            ExprKind::Last { matcher, .. } => self.matcher(matcher),
            _ => Ok(()),
        })
    }

    pub(super) fn variable(&mut self, name: &Text) -> Result<(), Fault> {
        if let Some(&definition) = self.values.get(name.node) {
            self.resolution.definitions.insert(name.span, definition);
            return Ok(());
        }
        let message = format!("no `let` above this defines `{}`", name.node);
        let mut known = Vec::from_iter(self.values.keys().copied());
        known.sort_unstable();
        Err(Fault::new(Code::UnknownValue, message, name.span, "not defined yet")
            .hint(format!("put `let {} = …` before it; a value cannot use itself", name.node))
            .suggest(closest(name.node, known), |meant| Some(Replacement::new(name.span, meant))))
    }
}
