//! Conditions, and the tests in them.

use super::context::{Lowerer, Owner};
use crate::compile::literals;
use crate::compile::predicate::Check;
use crate::compile::probe::Want;
use crate::compile::tree::{Condition, TestTree};
use crate::diagnostic::{Code, Fault};
use crate::field::{Constant, Expr, Fact, Root};
use crate::run::Status;
use crate::syntax::ast::{self, Comparison};
use crate::text::list;

impl Lowerer<'_> {
    pub fn conditions(&mut self, all: &[ast::Condition]) -> Result<Vec<Condition>, Fault> {
        all.iter().map(|condition| self.condition(condition)).collect()
    }

    pub fn condition(&mut self, condition: &ast::Condition) -> Result<Condition, Fault> {
        Ok(match condition {
            ast::Condition::And(parts) => Condition::And(self.conditions(parts)?),
            ast::Condition::Or(parts) => Condition::Or(self.conditions(parts)?),
            ast::Condition::Not(inner) => Condition::Not(Box::new(self.condition(inner)?)),
            ast::Condition::Test(test) => Condition::Test(Box::new(self.test(test, Owner::Event)?)),
        })
    }

    pub fn test(&mut self, test: &ast::Test, owner: Owner) -> Result<TestTree, Fault> {
        let left = self.expression(&test.left, owner)?;
        let (check, written) = self.check(&test.check, owner)?;
        let right = || check.operands().iter().zip(written);
        if matches!(check, Check::Compare(..) | Check::In(_)) {
            right().try_for_each(|(value, written)| require_possible(&left, value, written))?;
        }

        let needs_number = matches!(
            &check,
            Check::Compare(operator, Expr::Constant(Constant::Number(_)))
                if !matches!(operator, Comparison::Equal | Comparison::NotEqual)
        );
        let sides = [(&left, &test.left)].into_iter().chain(right());
        let wants =
            sides.filter(|(side, _)| side.as_constant().is_none()).map(|(side, written)| {
                let want = match side.clone() {
                    side if side.is(Root::Status) => Want::Status,
                    side if needs_number => Want::Number(side),
                    side => Want::Value(vec![side]),
                };
                (want, self.place(written))
            });
        Ok(TestTree { wants: wants.collect(), left, check, span: test.span })
    }

    /// The check, and its operands as they are written.
    fn check<'a, 's>(
        &mut self,
        check: &'a ast::Check<'s>,
        owner: Owner,
    ) -> Result<(Check, &'a [ast::Expr<'s>]), Fault> {
        Ok(match check {
            ast::Check::Present => (Check::Present, &[]),
            ast::Check::Compare(operator, right) => (
                Check::Compare(*operator, self.expression(right, owner)?),
                std::slice::from_ref(right),
            ),
            ast::Check::In(items) => (Check::In(self.expressions(items, owner)?), items),
            ast::Check::Contains(text) => {
                (Check::Contains(self.expression(text, owner)?), std::slice::from_ref(text))
            }
            ast::Check::Matches { regex, negated } => {
                let pattern = literals::regex(regex, &mut self.regex_bytes_left)?;
                (Check::Matches { pattern, negated: *negated }, &[])
            }
        })
    }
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
