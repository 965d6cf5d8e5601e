//! `let $name = …`. Each use is a copy of the value, so it is evaluated at the event that uses it.

use std::sync::Arc;

use super::misplaced_regex;
use crate::compile::literals;
use crate::compile::lower::context::{Lowerer, Owner};
use crate::compile::lower::expressions::named;
use crate::diagnostic::{Code, Fault, Span};
use crate::field::{Constant, Expr, Field, Ignored, Pattern, Root, Segment};
use crate::syntax::ast::{self, ExprKind, Spanned, Text};

/// The keys of one `let` that a misspelling is looked for in.
const MOST_KEYS: usize = 64;
/// A constant counts once against the size of a spec for each so many bytes.
const BYTES_PER_PART: usize = 16;

#[derive(Clone)]
pub enum Variable {
    /// With the keys that are written in it.
    Value(Expr, Vec<(String, Span)>),
    Regex(Pattern),
}

impl Lowerer<'_> {
    pub fn define_value(&mut self, name: &Text, written: &ast::Expr) -> Result<(), Fault> {
        let is_regex = match &written.node {
            ExprKind::Variable(other) => matches!(self.defined(other), Some(Variable::Regex(_))),
            kind => matches!(kind, ExprKind::Regex(_)),
        };
        let variable = if is_regex {
            Variable::Regex(self.pattern(written)?)
        } else {
            let mut expr = self.term(written, Owner::Event)?;
            match &mut expr {
                Expr::Table(table) => Arc::make_mut(table).name = Ignored(Some(name.node.into())),
                Expr::Last(last) => name.node.clone_into(&mut last.text.0),
                _ => {}
            }
            let mut keys = self.place(written).keys;
            keys.truncate(MOST_KEYS);
            Variable::Value(expr, keys)
        };
        self.variables.insert(name.span, variable);
        Ok(())
    }

    /// `None` if its `let` is broken, which has been reported.
    fn defined(&self, name: &Text) -> Option<&Variable> {
        self.variables.get(self.definitions.get(&name.span)?)
    }

    pub fn variable(&mut self, name: &Text, owner: Owner) -> Result<Expr, Fault> {
        let mut expr = match self.defined(name) {
            Some(Variable::Value(expr, _)) => expr.clone(),
            Some(Variable::Regex(_)) => return Err(misplaced_regex(name.span)),
            // This fits in any place, and so adds no error.
            None => return Ok(Expr::whole(Root::Fact(crate::field::Fact::Meta))),
        };
        self.spend_atoms(expr.descendants().map(size).sum(), name.span)?;
        if owner == Owner::Run {
            expr.leaves_mut().into_iter().for_each(as_fact);
        }
        Ok(expr)
    }

    pub fn variable_keys(&self, name: &Text) -> &[(String, Span)] {
        if let Some(Variable::Value(_, keys)) = self.defined(name) { keys } else { &[] }
    }

    /// A regex, or the `$name` of one.
    pub fn pattern(&mut self, written: &ast::Expr) -> Result<Pattern, Fault> {
        let (span, defined) = match &written.node {
            ExprKind::Variable(name) => (written.span, self.defined(name)),
            _ => (written.span, None),
        };
        let node = match (&written.node, defined) {
            (_, Some(Variable::Regex(pattern))) => {
                let pattern = pattern.clone();
                return self.spend_atoms(pattern.source.len(), span).map(|()| pattern);
            }
            (ExprKind::Regex(text), _) => text,
            (ExprKind::Variable(_), None) => "/./",
            _ => {
                let fault = Fault::new(Code::WrongType, "expected a regex", span, "not a regex");
                return Err(fault.hint("write one between slashes, as in `/^Error/`"));
            }
        };
        literals::regex(&Spanned { node, span }, &mut self.regex_bytes_left)
    }
}

fn size(expr: &Expr) -> usize {
    let bytes = match expr {
        Expr::Constant(Constant::String(text)) => text.len(),
        Expr::Table(table) => table.json().raw().len(),
        Expr::Field(field) => field.to_string().len(),
        Expr::Last(last) => last.identity.len() + last.text.0.len(),
        Expr::Apply(operator, _) => format!("{operator:?}").len(),
        _ => 0,
    };
    1 + bytes / BYTES_PER_PART
}

/// Outside a condition, a `let`'s bare `cost` is the run's.
fn as_fact(leaf: &mut Expr) {
    if let Expr::Field(Field { root: root @ Root::Args, path }) = leaf
        && let Some(Segment::Key(key)) = path.first()
        && let Some(fact @ Root::Fact(_)) = named(key)
    {
        *root = fact;
        path.remove(0);
    }
}
