//! Conditions, and the tests in them.

use super::context::{Lowerer, Owner};
use crate::compile::predicate::Check;
use crate::compile::probe::Want;
use crate::compile::tree::{Condition, TestTree};
use crate::diagnostic::{Code, Fault, Span};
use crate::field::{Constant, Expr, Fact, Operator, Root};
use crate::run::Status;
use crate::syntax::ast::{self, ExprKind, Spanned};
use crate::text::list;

impl Lowerer<'_> {
    pub fn conjunction(&mut self, all: &[ast::Condition]) -> Result<Vec<Condition>, Fault> {
        let parts = self.conditions(all)?;
        self.warn_of_lists(&parts);
        Ok(parts)
    }

    fn conditions(&mut self, all: &[ast::Condition]) -> Result<Vec<Condition>, Fault> {
        all.iter().map(|condition| self.condition(condition)).collect()
    }

    pub fn condition(&mut self, condition: &ast::Condition) -> Result<Condition, Fault> {
        Ok(match condition {
            ast::Condition::And(parts) => Condition::And(self.conjunction(parts)?),
            ast::Condition::Or(parts) => Condition::Or(self.conditions(parts)?),
            ast::Condition::Not(inner) => Condition::Not(Box::new(self.condition(inner)?)),
            ast::Condition::Test(test) => Condition::Test(Box::new(self.test(test, Owner::Event)?)),
        })
    }

    pub fn test(&mut self, test: &ast::Test, owner: Owner) -> Result<TestTree, Fault> {
        let (mut left, mut check) = self.sides(test, owner)?;
        for side in [&mut left].into_iter().chain(check.operands_mut()) {
            require_owner(side, owner, test.span)?;
            self.bind_lasts(side, test.span)?;
        }
        let want = match &check {
            _ if !check.is_plain(&left) => None,
            _ if left.is(Root::Status) => Some(Want::Status),
            Check::Compare(operator, Expr::Constant(Constant::Number(_)))
                if operator.is_order() =>
            {
                Some(Want::Number(left.clone()))
            }
            _ => Some(Want::Value(vec![left.clone()])),
        };
        let mut wants = Vec::from_iter(want.map(|want| (want, self.place(&test.left))));
        if wants.is_empty() {
            wants = self.wants(std::slice::from_ref(&left), &test.left);
            wants.extend(test.right().into_iter().flat_map(|it| self.wants(check.operands(), it)));
        }
        Ok(TestTree { wants, left, check, span: test.span })
    }

    /// The two halves of a test, here or in a filter.
    pub fn sides(&mut self, test: &ast::Test, owner: Owner) -> Result<(Expr, Check), Fault> {
        let left = match test.check {
            // Alone, `last(M)` asks whether there is such an event.
            ast::Check::Present => self.term(&test.left, owner)?,
            _ => self.value(&test.left, owner)?,
        };
        self.refuse_bare_word(test, owner)?;
        let check = self.check(&test.check, owner)?;
        if let (Check::Compare(..) | Check::In(_), Some(right)) = (&check, test.right()) {
            for (at, value) in check.operands().iter().enumerate() {
                let item =
                    if let ExprKind::List(items) = &right.node { items.get(at) } else { None };
                require_possible(&left, value, item.unwrap_or(right))?;
            }
        }
        self.vet_new_test(test, &left, &check)?;
        Ok((left, check))
    }

    fn check(&mut self, check: &ast::Check, owner: Owner) -> Result<Check, Fault> {
        Ok(match check {
            ast::Check::Present => Check::Present,
            ast::Check::Compare(operator, it) => Check::Compare(*operator, self.value(it, owner)?),
            ast::Check::In(Spanned { node: ExprKind::List(items), .. }) => {
                Check::In(items.iter().map(|it| self.value(it, owner)).collect::<Result<_, _>>()?)
            }
            ast::Check::In(right) => match self.value(right, owner)? {
                Expr::Table(table) => Check::In(table.items()),
                Expr::Apply(Operator::List, items) => Check::In(items),
                other => Check::MemberOf(other),
            },
            ast::Check::Contains(right) => Check::Contains(self.value(right, owner)?),
            ast::Check::ContainsAll(right) => Check::ContainsAll(self.value(right, owner)?),
            ast::Check::Matches { regex, negated } => {
                Check::Matches { pattern: self.pattern(regex)?, negated: *negated }
            }
        })
    }
}

/// A test of a fact is asked of no event.
fn require_owner(side: &Expr, owner: Owner, span: Span) -> Result<(), Fault> {
    let is_events = |it: &&Expr| match it {
        Expr::Field(field) => !field.is_fact(),
        _ => matches!(it, Expr::Last(_)),
    };
    let Some(stray) = side.descendants().find(is_events).filter(|_| owner == Owner::Run) else {
        return Ok(());
    };
    let message = format!("`{stray}` needs an event, and this test is about the whole run");
    let fault = Fault::new(Code::MisplacedValue, message, span, "no event here");
    Err(fault.hint("put it in a condition, as in `never refund(amount > @meta.limit)`"))
}

/// Refuses `@status == "failed"`, which no event could ever satisfy.
fn require_possible(left: &Expr, value: &Expr, written: &ast::Expr) -> Result<(), Fault> {
    let words = match left.as_whole() {
        Some(Root::Status) => &Status::ALL.map(Status::name)[..],
        Some(Root::Fact(Fact::Grade)) => &["pass", "fail"],
        _ => return Ok(()),
    };
    match value.as_constant() {
        None => Ok(()),
        Some(Constant::String(word)) if words.contains(&word.as_str()) => Ok(()),
        Some(_) => {
            let words = list(words.iter().map(|word| format!("\"{word}\"")), "or");
            let message = format!("`{left}` is always {words}");
            Err(Fault::new(Code::ImpossibleValue, message, written.span, "never this"))
        }
    }
}
