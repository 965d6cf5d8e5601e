//! A matcher's tree to a formula over atoms. Equal name sets and equal tests share one row.

use super::context::{Lowerer, Subject};
use crate::compile::action_test::{ActionTest, CommandTest, Target};
use crate::compile::names::Name;
use crate::compile::predicate::{Check, Test};
use crate::compile::probe::Want;
use crate::compile::program::{Atom, EVERY_STEP, NamesId, TestId};
use crate::compile::tree::{Condition, MatcherTree, Node, TestTree};
use crate::diagnostic::Fault;
use crate::field::{Constant, Expr, Root, SCRIPT_ARGUMENTS};
use crate::formula::Formula;
use crate::run::Status;
use crate::syntax::ast::Comparison;

impl Lowerer<'_> {
    pub fn formula(&mut self, tree: &MatcherTree) -> Result<Formula<Atom>, Fault> {
        Ok(match &tree.node {
            Node::Tool(name) => self.add_names(vec![name.clone()]),
            Node::Let { formula, .. } => formula.clone(),
            Node::Kind(kind) => Formula::Atom(Atom::Kind(*kind)),
            Node::Shell { commands, except } => {
                let except = Vec::from_iter(except.iter().map(|(_, test)| test.clone()));
                self.spend_atoms(commands.len() * except.len(), tree.span)?;
                let targets = commands.iter().map(|(_, test)| Target::Command(test.clone()));
                self.actions(targets, &except, SCRIPT_ARGUMENTS.map(Expr::argument), tree)
            }
            Node::File(_, target) => {
                let files = [Root::Writes, Root::Reads].map(Expr::whole);
                self.actions([target.clone()], &[], files, tree)
            }
            Node::Status(status, inner) => {
                let subject = self.subject_of(inner)?;
                let want = if *status == Status::Ok { Want::Success } else { Want::Status };
                self.probe(&subject, want, tree.span);
                let formula = match status {
                    Status::Ok => self.with_outcomes_shown(&subject.formula),
                    _ => subject.formula,
                };
                Formula::all([formula, Formula::Atom(Atom::Status(*status))])
            }
            Node::Where(inner, conditions) => {
                let subject = self.subject_of(inner)?;
                let conditions = self.condition_formulas(conditions, &subject);
                Formula::all([subject.formula].into_iter().chain(conditions))
            }
            Node::Either(options) => self.either(options)?,
            Node::Except(base, others) => {
                Formula::all([self.formula(base)?, self.either(others)?.negate()])
            }
        })
    }

    /// A narrower test comes with the wider one, so the automata know that one implies the other.
    fn actions(
        &mut self,
        targets: impl IntoIterator<Item = Target>,
        except: &[CommandTest],
        signs: [Expr; 2],
        tree: &MatcherTree,
    ) -> Formula<Atom> {
        let steps = self.subject(EVERY_STEP);
        self.probe(&steps, Want::Action(signs.to_vec()), tree.span);
        let options = targets.into_iter().map(|target| {
            let wide = ActionTest::new(target);
            let narrow = ActionTest { except: except.to_vec(), ..wide.clone() };
            let tests = [wide].into_iter().chain((!except.is_empty()).then_some(narrow));
            Formula::all(tests.map(|test| self.action(test)))
        });
        Formula::all([steps.formula, Formula::any(options)])
    }

    /// `ok` asks of each command that the step's success is that command's too.
    fn with_outcomes_shown(&mut self, formula: &Formula<Atom>) -> Formula<Atom> {
        formula.replace_marked(&mut |atom, is_wanted| {
            let shown = match atom {
                Atom::Test(test) if is_wanted => match self.program.test(test) {
                    Test::Action(test @ ActionTest { target: Target::Command(_), .. }) => {
                        (!test.must_show).then(|| ActionTest { must_show: true, ..test.clone() })
                    }
                    _ => None,
                },
                _ => None,
            };
            Formula::all([Formula::Atom(atom)].into_iter().chain(shown.map(|it| self.action(it))))
        })
    }

    fn action(&mut self, test: ActionTest) -> Formula<Atom> {
        Formula::Atom(Atom::Test(self.add_test(Test::Action(test))))
    }

    fn subject_of(&mut self, tree: &MatcherTree) -> Result<Subject, Fault> {
        Ok(Subject { formula: self.formula(tree)?, text: self.program.text(tree.span) })
    }

    /// Joins the plain names among `options` into one set.
    fn either(&mut self, options: &[MatcherTree]) -> Result<Formula<Atom>, Fault> {
        let (mut names, mut others) = (Vec::new(), Vec::new());
        for option in options {
            match self.formula(option)? {
                Formula::Atom(Atom::Name(id)) => {
                    let before = names.len();
                    names.extend(self.program.name_sets[id.0].names());
                    self.spend_atoms(names.len() - before, option.span)?;
                }
                other => others.push(other),
            }
        }
        let named = (!names.is_empty()).then(|| self.add_names(names));
        Ok(Formula::any(named.into_iter().chain(others)))
    }

    fn add_names(&mut self, names: Vec<Name>) -> Formula<Atom> {
        let (index, _) = self.program.name_sets.insert_full(names.into_iter().collect());
        Formula::Atom(Atom::Name(NamesId(index)))
    }

    fn condition_formulas(&mut self, all: &[Condition], subject: &Subject) -> Vec<Formula<Atom>> {
        all.iter().map(|condition| self.condition_formula(condition, subject)).collect()
    }

    pub fn condition_formula(&mut self, condition: &Condition, subject: &Subject) -> Formula<Atom> {
        match condition {
            Condition::And(parts) => Formula::all(self.condition_formulas(parts, subject)),
            Condition::Or(parts) => Formula::any(self.condition_formulas(parts, subject)),
            Condition::Not(inner) => self.condition_formula(inner, subject).negate(),
            Condition::Test(test) => {
                self.probe_test(test, subject);
                status_formula(test).unwrap_or_else(|| {
                    let test = Test::Value(test.left.clone(), test.check.clone());
                    Formula::Atom(Atom::Test(self.add_test(test)))
                })
            }
        }
    }

    pub fn add_fact(&mut self, test: TestTree) -> TestId {
        self.probe_test(&test, &Subject::RUN);
        self.add_test(Test::Value(test.left, test.check))
    }

    fn probe_test(&mut self, test: &TestTree, subject: &Subject) {
        for (want, place) in &test.wants {
            self.probe(subject, want.clone(), place.clone());
        }
    }

    pub fn add_test(&mut self, test: Test) -> TestId {
        TestId(self.program.tests.insert_full(test).0)
    }
}

/// Lets the automata see that `@status == "ok"` and `ok` are one question.
fn status_formula(test: &TestTree) -> Option<Formula<Atom>> {
    let is_wanted = match test.check {
        _ if !test.left.is(Root::Status) => return None,
        Check::Compare(Comparison::Equal, _) | Check::In(_) => true,
        Check::Compare(Comparison::NotEqual, _) => false,
        _ => return None,
    };
    let listed: Vec<_> =
        test.check.operands().iter().map(Expr::as_constant).collect::<Option<_>>()?;
    let fits = |status: &Status| {
        listed.contains(&&Constant::String(status.name().to_owned())) == is_wanted
    };
    Some(Formula::any(Status::ALL.into_iter().filter(fits).map(Atom::Status).map(Formula::Atom)))
}
