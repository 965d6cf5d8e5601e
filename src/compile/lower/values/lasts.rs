//! `last(M by KEY)`. It gets its slot only once its path and its keys are known.

use std::sync::Arc;

use crate::compile::lower::context::{Lowerer, Owner};
use crate::compile::predicate::Test;
use crate::compile::probe::Want;
use crate::compile::program::{Atom, MatcherId};
use crate::diagnostic::{Code, Fault, Span};
use crate::field::{Expr, Field, Ignored, Last};
use crate::formula::Formula;
use crate::limits;
use crate::syntax::ast;

impl Lowerer<'_> {
    pub fn last(
        &mut self,
        written: &ast::Matcher,
        by: Option<&[Vec<ast::Expr>]>,
        span: Span,
    ) -> Result<Expr, Fault> {
        let matcher = self.matcher(written)?;
        let formula = &self.program.matcher(matcher).formula;
        if self.program.lasts_of(formula).next().is_some() {
            let message = "the matcher of a `last` cannot itself use `last`";
            return Err(Fault::new(Code::MisplacedValue, message, written.span, "uses `last`"));
        }
        let identity: Arc<str> = self.identity(formula).into();
        self.spend_atoms(identity.len() / 16, span)?;
        let mut keys = Vec::new();
        for options in by.unwrap_or_default() {
            let key = self.expressions(options, Owner::Event)?;
            if let Some((_, fixed)) = key.iter().zip(options).find(|(key, _)| key.is_fixed()) {
                let message = "a key is a field of the event";
                return Err(Fault::new(Code::MisplacedValue, message, fixed.span, "a constant"));
            }
            self.probe(&self.subject(matcher), Want::Value(key.clone()), self.place(&options[0]));
            keys.push(key);
        }
        Ok(Expr::Last(Box::new(Last {
            identity,
            keys: keys.into(),
            takes_keys: by.is_none(),
            field: None,
            matcher: Ignored(matcher.0),
            slot: Ignored(0),
            text: Ignored(self.program.text(span)),
        })))
    }

    /// A formula with what each atom asks in place of its index.
    fn identity(&self, formula: &Formula<Atom>) -> String {
        let atoms = formula.atoms().into_iter().map(|atom| match atom {
            Atom::Name(set) => format!("{:?}", self.program.name_sets[set.0]),
            Atom::Test(test) => format!("{:?}", self.program.test(test)),
            Atom::Kind(_) | Atom::Status(_) => format!("{atom:?}"),
        });
        format!("{:?}{:?}", formula.replace(&mut |_| Formula::Atom(())), Vec::from_iter(atoms))
    }

    /// Gives each `last` in `side` the keys of the rule's `per`, if it takes them, and a slot.
    pub fn bind_lasts(&mut self, side: &mut Expr, span: Span) -> Result<(), Fault> {
        for leaf in side.leaves_mut() {
            let Expr::Last(last) = leaf else { continue };
            if let Some(keys) = self.per_keys.as_ref().filter(|_| last.takes_keys) {
                (last.keys, last.takes_keys) = (Arc::clone(keys), false);
            }
            last.slot = Ignored(self.program.lasts.insert_full((**last).clone()).0);
            if last.slot.0 >= limits::LASTS {
                let message =
                    format!("the spec passes the limit of {} paths read by `last`", limits::LASTS);
                return Err(Fault::new(Code::LimitExceeded, message, span, "one too many"));
            }
        }
        Ok(())
    }

    /// A `let`'s formula as the present rule reads it, whose `per` the `let` knew nothing of.
    pub fn with_rule_keys(
        &mut self,
        formula: Formula<Atom>,
        span: Span,
    ) -> Result<Formula<Atom>, Fault> {
        if self.per_keys.is_none() || self.program.lasts_of(&formula).all(|it| !it.takes_keys) {
            return Ok(formula);
        }
        let mut result = Ok(());
        let keyed = formula.replace(&mut |atom| match atom {
            Atom::Test(id) if result.is_ok() => {
                let mut test: Test = self.program.test(id).clone();
                let size = test.sides().flat_map(Expr::descendants).count();
                result = self.spend_atoms(size, span).and_then(|()| {
                    test.sides_mut().into_iter().try_for_each(|it| self.bind_lasts(it, span))
                });
                Formula::Atom(Atom::Test(self.add_test(test)))
            }
            _ => Formula::Atom(atom),
        });
        result.map(|()| keyed)
    }

    pub fn last_subject(&self, last: &Last) -> crate::compile::lower::context::Subject {
        self.subject(MatcherId(last.matcher.0))
    }
}

pub fn require_path(expr: &Expr, span: Span) -> Result<(), Fault> {
    let Expr::Last(last) = expr else { return Ok(()) };
    if last.field.is_some() {
        return Ok(());
    }
    let message = format!("`{expr}` is an event, and not a value");
    let fault = Fault::new(Code::WrongType, message, span, "needs a path");
    Err(fault
        .hint(format!("name a field: `{expr}.id` is an argument, and `{expr}.@result` the result")))
}

pub fn require_event_field(last: &Last, span: Span) -> Result<(), Fault> {
    if !last.field.as_ref().is_some_and(Field::is_fact) {
        return Ok(());
    }
    let message = "`@meta` is the same for every event";
    Err(Fault::new(Code::MisplacedValue, message, span, "needs no `last`"))
}
