//! Expressions, and the fields in them. `values/` has the forms that compute.

use super::context::{Lowerer, Owner};
use crate::compile::literals;
use crate::compile::probe::Place;
use crate::diagnostic::{Code, Fault, Replacement, Span};
use crate::field::{Expr, Fact, Field, Operator, ROOTS, Root, Segment};
use crate::syntax::FACTS;
use crate::syntax::ast::{self, ExprKind, Text};
use crate::text::{closest, list};

impl Lowerer<'_> {
    /// A key, or the field of a data rule. Those are read of one event alone.
    pub fn expression(&mut self, written: &ast::Expr, owner: Owner) -> Result<Expr, Fault> {
        let expr = self.value(written, owner)?;
        if owner == Owner::Event && (expr.lasts().next().is_some() || expr.is_fact()) {
            let message = "a key or a data rule reads only the event's own fields";
            let fault = Fault::new(Code::MisplacedValue, message, written.span, "not the event's");
            return Err(fault.hint("`last` and `@meta` work in conditions"));
        }
        self.warn_of_pairs(&[&expr], written.span);
        Ok(expr)
    }

    pub fn expressions(&mut self, all: &[ast::Expr], owner: Owner) -> Result<Vec<Expr>, Fault> {
        all.iter().map(|expr| self.expression(expr, owner)).collect()
    }

    pub fn field(
        &mut self,
        root: &Text,
        path: &[ast::Segment],
        owner: Owner,
        span: Span,
    ) -> Result<Expr, Fault> {
        self.warn_of_star(root);
        let start = match (root.node, owner) {
            ("@", Owner::Element) => Expr::Element,
            ("@", _) => {
                let fault = Fault::new(
                    Code::UnknownAttribute,
                    "expected a name after `@`",
                    span,
                    "as in `@result`",
                );
                return Err(fault.hint("alone, `@` is the element inside `[?…]`"));
            }
            (name, _) if name.starts_with('@') => Expr::whole(self.attribute(root, path, span)?),
            _ if root.node.parse::<u64>().is_ok() => return Err(bare_fraction(root, span)),
            (_, Owner::Event) => Expr::argument(&literals::string(root)?),
            (_, Owner::Element) => {
                let key = Segment::Key(literals::string(root)?);
                Expr::Apply(Operator::Path(vec![key]), vec![Expr::Element])
            }
            (name, Owner::Run) => Expr::whole(named(name).ok_or_else(|| unknown_fact(root))?),
        };
        self.program.roots.extend(start.as_field().map(|field| field.root));
        match start.as_whole() {
            Some(root) if root.is_files() && path.is_empty() => {
                Ok(Expr::Field(Field { root, path: vec![Segment::Each] }))
            }
            _ => self.path_from(start, path, owner, span),
        }
    }

    /// The root that `name` spells, if `path` can go on into it.
    pub fn attribute(&self, name: &Text, path: &[ast::Segment], span: Span) -> Result<Root, Fault> {
        let root = named(name.node).ok_or_else(|| unknown_attribute(name))?;
        let has_key = path.iter().any(|segment| matches!(segment, ast::Segment::Key(_)));
        let is_indexed = |it: &&ast::Segment| !matches!(it, ast::Segment::Filter(_));
        if root.is_files() && (has_key || path.iter().filter(is_indexed).count() > 1) {
            let message = format!("`{}` is a list of paths", name.node);
            let label = "a path has nothing inside it";
            return Err(Fault::new(Code::UnknownAttribute, message, span, label));
        }
        if !path.is_empty()
            && !root.is_files()
            && !matches!(root, Root::Args | Root::Result | Root::Fact(_))
        {
            let message = format!("`{}` has nothing inside it", name.node);
            let fault = Fault::new(Code::UnknownAttribute, message, span, "no such path");
            return Err(fault.hint("a path goes on into `@args` and `@result`"));
        }
        Ok(root)
    }

    /// Where an expression and its keys are written, so that a misspelt key can be given a fix.
    pub fn place(&self, expr: &ast::Expr) -> Place {
        let mut keys = Vec::new();
        for inner in expr.descendants() {
            let root = match &inner.node {
                ExprKind::Field { root, .. } => Some(root),
                ExprKind::Variable(name) => {
                    let theirs = self.variable_keys(name).iter();
                    keys.extend(theirs.filter(|(_, span)| span.file == expr.span.file).cloned());
                    None
                }
                _ => None,
            };
            let later = inner.path().iter().filter_map(|segment| match segment {
                ast::Segment::Key(key) => Some(key),
                _ => None,
            });
            let own = root.into_iter().chain(later);
            keys.extend(own.filter_map(|key| Some((literals::string(key).ok()?, key.span))));
        }
        Place { span: expr.span, keys }
    }
}

/// An `@attribute` or a fact.
pub fn named(name: &str) -> Option<Root> {
    let row = ROOTS.iter().find(|(known, _)| *known == name);
    row.map(|(_, root)| *root).or((name == "@meta").then_some(Root::Fact(Fact::Meta)))
}

/// `x > .5`, which would read the field `5`.
fn bare_fraction(digits: &Text, span: Span) -> Fault {
    let message = "a number needs a digit before its point";
    let number = format!("0.{}", digits.node);
    Fault::new(Code::InvalidNumber, message, span, "neither a number nor a field")
        .hint(format!("write `{number}`, or for the field `.\"{}\"`", digits.node))
        .fix(Replacement::new(span, number))
}

fn unknown_attribute(root: &Text) -> Fault {
    let attributes = ROOTS.iter().filter(|(_, root)| !matches!(root, Root::Fact(_)));
    let names = attributes.map(|(name, _)| *name).chain(["@meta"]);
    let message = format!("an event has no `{}`", root.node);
    Fault::new(Code::UnknownAttribute, message, root.span, "unknown")
        .hint(format!("it has {}", list(names.clone(), "and")))
        .suggest(closest(root.node, names), |meant| Some(Replacement::new(root.span, meant)))
}

fn unknown_fact(root: &Text) -> Fault {
    let message = format!("a run has no fact `{}`", root.node.trim_matches('"'));
    Fault::new(Code::UnknownAttribute, message, root.span, "unknown")
        .hint(format!("it has {}", list(FACTS, "and")))
        .suggest(closest(root.node, FACTS.iter().copied()), |meant| {
            Some(Replacement::new(root.span, meant))
        })
}
