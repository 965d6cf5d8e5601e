//! Matchers to trees, and trees to rows of the program's table of matchers.

use super::context::Lowerer;
use crate::compile::literals;
use crate::compile::noun::Noun;
use crate::compile::program::{Atom, Matcher, MatcherId};
use crate::compile::tree::{MatcherTree, Node};
use crate::diagnostic::{Code, Fault};
use crate::limits;
use crate::run::{EventKind, Status};
use crate::syntax::ast::{self, MatcherKind, Spanned, Text};

impl Lowerer<'_> {
    pub fn matcher(&mut self, matcher: &ast::Matcher) -> Result<MatcherId, Fault> {
        let tree = self.tree(matcher)?;
        self.add_matcher(&tree)
    }

    pub fn optional_matcher(
        &mut self,
        matcher: Option<&ast::Matcher>,
    ) -> Result<Option<MatcherId>, Fault> {
        matcher.map(|matcher| self.matcher(matcher)).transpose()
    }

    pub fn add_matcher(&mut self, tree: &MatcherTree) -> Result<MatcherId, Fault> {
        let (formula, noun) = (self.formula(tree)?, Noun::new(tree, &self.program.sources));
        self.program.matchers.push(Matcher { formula, noun, span: tree.span, is_written: true });
        Ok(MatcherId(self.program.matchers.len() - 1))
    }

    /// A matcher in a rule that looks at steps alone. `rule` is that rule's keyword.
    pub fn step_matcher(&mut self, matcher: &ast::Matcher, rule: &str) -> Result<MatcherId, Fault> {
        let id = self.matcher(matcher)?;
        let is_no_step = |atom: &Atom| matches!(atom, Atom::Kind(kind) if *kind != EventKind::Step);
        if self.program.matcher(id).formula.atoms().iter().any(is_no_step) {
            let message = format!("`{rule}` looks at steps alone");
            let fault = Fault::new(
                Code::StepsOnly,
                message,
                matcher.span,
                "this names a message or a span",
            );
            return Err(fault.hint("`<`, `->`, `called` and `never` work on every kind of event"));
        }
        Ok(id)
    }

    pub fn tree(&mut self, matcher: &ast::Matcher) -> Result<MatcherTree, Fault> {
        let span = matcher.span;
        let node = match &matcher.node {
            MatcherKind::Name(node) => self.name(&Spanned { node, span })?,
            MatcherKind::Any => Node::Kind(EventKind::Step),
            MatcherKind::User => Node::Kind(EventKind::User),
            MatcherKind::Assistant => Node::Kind(EventKind::Assistant),
            MatcherKind::Span => Node::Kind(EventKind::Span),
            MatcherKind::Shell { commands, except } => self.shell(commands, except)?,
            MatcherKind::File(access, glob) => Self::file(*access, glob)?,
            MatcherKind::Ok(inner) => Node::Status(Status::Ok, self.tree(inner)?.into()),
            MatcherKind::Failed(inner) => Node::Status(Status::Error, self.tree(inner)?.into()),
            MatcherKind::Where(inner, conditions) => {
                Node::Where(self.tree(inner)?.into(), self.conjunction(conditions)?)
            }
            MatcherKind::Either(options) => Node::Either(self.trees(options)?),
            MatcherKind::Except(base, others) => {
                Node::Except(self.tree(base)?.into(), self.trees(others)?)
            }
        };
        let tree = MatcherTree { node, span };
        self.warn_of_pitfalls(matcher, &tree);
        Ok(tree)
    }

    fn trees(&mut self, matchers: &[ast::Matcher]) -> Result<Vec<MatcherTree>, Fault> {
        matchers.iter().map(|matcher| self.tree(matcher)).collect()
    }

    fn name(&mut self, text: &Text) -> Result<Node, Fault> {
        // A `let` with no formula has been reported. Taking its name for a tool's adds no error.
        let formula = self.definitions.get(&text.span).and_then(|name| self.lets.get(name));
        let Some(formula) = formula.cloned() else {
            return literals::tool_name(text).map(Node::Tool);
        };
        let size =
            if formula.depth() > limits::NESTING { usize::MAX } else { formula.atoms().len() };
        self.spend_atoms(size, text.span)?;
        let formula = self.with_rule_keys(formula, text.span)?;
        Ok(Node::Let { name: text.node.to_owned(), formula })
    }
}
