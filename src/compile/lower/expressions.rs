//! Expressions, and the fields in them.

use super::context::{Lowerer, Owner};
use crate::compile::literals;
use crate::compile::probe::Place;
use crate::diagnostic::{Code, Fault, Replacement, Span};
use crate::field::{Expr, Field, ROOTS, Root, Segment};
use crate::syntax::ast::{self, ExprKind, Text};
use crate::text::{closest, list};

impl Lowerer<'_> {
    pub fn expression(&mut self, expr: &ast::Expr, owner: Owner) -> Result<Expr, Fault> {
        Ok(match &expr.node {
            ExprKind::Literal(literal) => Expr::Constant(literals::constant(*literal, expr.span)?),
            ExprKind::Field { root, path } => {
                let mut field = field(root, path, owner, expr.span)?;
                if field.root.is_files() && field.path.is_empty() {
                    field.path.push(Segment::Each);
                }
                self.program.roots.insert(field.root);
                Expr::Field(field)
            }
            ExprKind::Len(inner) => {
                let is_bare =
                    matches!(&inner.node, ExprKind::Field { path, .. } if path.is_empty());
                Expr::Len(Box::new(match self.expression(inner, owner)? {
                    // `len(@writes)` counts the files.
                    Expr::Field(field) if is_bare && field.root.is_files() => {
                        Expr::whole(field.root)
                    }
                    inner => inner,
                }))
            }
        })
    }

    pub fn expressions(&mut self, all: &[ast::Expr], owner: Owner) -> Result<Vec<Expr>, Fault> {
        all.iter().map(|expr| self.expression(expr, owner)).collect()
    }

    /// Where an expression and its keys are written, so that a misspelt key can be given a fix.
    pub fn place(&self, expr: &ast::Expr) -> Place {
        let keys = match &expr.node {
            ExprKind::Literal(_) => Vec::new(),
            ExprKind::Len(inner) => self.place(inner).keys,
            ExprKind::Field { root, path } => {
                let later = path.iter().filter_map(|segment| match segment {
                    ast::Segment::Key(key) => Some(key),
                    ast::Segment::Index(_) | ast::Segment::Each => None,
                });
                let keys = [root].into_iter().chain(later);
                keys.filter_map(|key| Some((literals::string(key).ok()?, key.span))).collect()
            }
        };
        Place { span: expr.span, keys }
    }
}

fn field(root: &Text, path: &[ast::Segment], owner: Owner, span: Span) -> Result<Field, Fault> {
    let mut path = path.iter().map(segment).collect::<Result<Vec<_>, _>>()?;
    if owner == Owner::Event && !root.node.starts_with('@') {
        path.insert(0, Segment::Key(literals::string(root)?));
        return Ok(Field { root: Root::Args, path });
    }
    let known = ROOTS.iter().find(|(name, _)| *name == root.node);
    let &(_, known) = known.ok_or_else(|| unknown_attribute(root))?;
    let has_key = path.len() > 1 || matches!(path[..], [Segment::Key(_)]);
    if known.is_files() && has_key {
        let message = format!("`{}` is a list of paths", root.node);
        return Err(Fault::new(
            Code::UnknownAttribute,
            message,
            span,
            "a path has nothing inside it",
        ));
    }
    if !path.is_empty()
        && !known.is_files()
        && !matches!(known, Root::Args | Root::Result | Root::Fact(_))
    {
        let message = format!("`{}` has nothing inside it", root.node);
        let fault = Fault::new(Code::UnknownAttribute, message, span, "no such path");
        return Err(fault.hint("a path goes on into `@args` and `@result`"));
    }
    Ok(Field { root: known, path })
}

fn segment(segment: &ast::Segment) -> Result<Segment, Fault> {
    Ok(match segment {
        ast::Segment::Key(key) => Segment::Key(literals::string(key)?),
        ast::Segment::Index(index) => {
            Segment::Index(literals::count(index, 0, "an index")? as usize)
        }
        ast::Segment::Each => Segment::Each,
    })
}

fn unknown_attribute(root: &Text) -> Fault {
    let attributes = ROOTS.iter().filter(|(_, root)| !matches!(root, Root::Fact(_)));
    let names = attributes.map(|(name, _)| *name);
    let message = format!("an event has no `{}`", root.node);
    Fault::new(Code::UnknownAttribute, message, root.span, "unknown")
        .hint(format!("it has {}", list(names.clone(), "and")))
        .suggest(closest(root.node, names), |meant| Some(Replacement::new(root.span, meant)))
}
