//! Several programs in one vocabulary, so that a name or a test is the same thing in each.

use std::sync::Arc;

use indexmap::IndexSet;

use super::claim::Claim;
use crate::compile::{
    Atom, Check, Constant, Expr, Leaf, MatcherId, NameSet, NamesId, Part, PartKind, Program, Root,
    Rule, Segment, Test, TestId,
};
use crate::formula::Formula;
use crate::monitor::DataRule;
use crate::run::{EventKind, Status};
use crate::syntax::ast::Comparison;

pub struct Programs<'p> {
    programs: Vec<&'p Program>,
    pub name_sets: IndexSet<NameSet>,
    pub tests: IndexSet<Test>,
    /// By program and matcher.
    matchers: Vec<Vec<Formula<Atom>>>,
    /// By program and rule: text that only rules with the same meaning share.
    identities: Vec<Vec<String>>,
    /// The programs infer statuses differently, so "the status" is not one thing.
    statuses_differ: bool,
}

/// How a program gives a status to a step that has none.
#[derive(PartialEq)]
struct Inference {
    error_when: Option<Formula<Atom>>,
    unset_is_ok: bool,
}

impl<'p> Programs<'p> {
    pub fn new(programs: &[&'p Arc<Program>]) -> Self {
        let (name_sets, tests, matchers, identities) = Default::default();
        let programs: Vec<&Program> = programs.iter().map(|program| &***program).collect();
        let mut all = Self {
            programs: programs.clone(),
            name_sets,
            tests,
            matchers,
            identities,
            statuses_differ: false,
        };
        let infer = |(index, program): (usize, &&Program)| Inference {
            error_when: program.error_when.as_ref().map(|it| all.import(it, index, None)),
            unset_is_ok: program.unset_is_ok,
        };
        let inferences: Vec<_> = programs.iter().enumerate().map(infer).collect();
        let readers: Vec<_> =
            inferences.iter().zip(&programs).filter(|(_, program)| reads_status(program)).collect();
        all.statuses_differ = readers.windows(2).any(|pair| pair[0].0 != pair[1].0);
        // Under `unset is ok`, an example step with no status would be given one.
        let is_expanded = all.statuses_differ || readers.iter().any(|(it, _)| it.unset_is_ok);
        for (index, (program, inference)) in programs.iter().zip(&inferences).enumerate() {
            let infers = inference.unset_is_ok || inference.error_when.is_some();
            let inference = (is_expanded && infers).then_some(inference);
            let matchers = program
                .matchers
                .iter()
                .map(|matcher| all.import(&matcher.formula, index, inference))
                .collect();
            all.matchers.push(matchers);
            let identity = |rule: &Rule| {
                let keys = rule.per.as_ref().map(|per| {
                    (
                        all.fields(index, per.keys.iter().flatten()),
                        per.keys.iter().map(Vec::len).collect::<Vec<_>>(),
                        all.formulas(index, &per.keyless),
                    )
                });
                format!("{} {keys:?}", all.part_identity(index, &rule.root))
            };
            all.identities.push(program.rules.iter().map(identity).collect());
        }
        all
    }

    /// With an `inference`, a status is spelt out in terms of what the trace states.
    fn import(
        &mut self,
        formula: &Formula<Atom>,
        index: usize,
        inference: Option<&Inference>,
    ) -> Formula<Atom> {
        let program = self.programs[index];
        formula.replace(&mut |atom| match (atom, inference) {
            (Atom::Name(id), _) => Formula::Atom(Atom::Name(NamesId(
                self.name_sets.insert_full(program.name_sets[id.0].clone()).0,
            ))),
            (Atom::Test(id), _) if self.statuses_differ => {
                self.test(with_own_status(program.test(id), index))
            }
            (Atom::Test(id), _) => self.test(program.test(id).clone()),
            (Atom::Status(status), Some(inference)) => self.inferred(status, inference),
            _ => Formula::Atom(atom),
        })
    }

    /// The events that have `status`, whether the trace states it or it is inferred.
    fn inferred(&mut self, status: Status, inference: &Inference) -> Formula<Atom> {
        let has_result = Check::Compare(Comparison::NotEqual, Expr::Constant(Constant::Null));
        let applies = Formula::all([
            Formula::Atom(Atom::Kind(EventKind::Step)),
            Formula::Atom(Atom::Status(Status::Unset)),
            match inference.unset_is_ok {
                true => Formula::Constant(true),
                false => self.test(Test::Value(Expr::whole(Root::Result), has_result)),
            },
        ]);
        let has_ended =
            self.test(Test::Value(Expr::whole(Root::Unfinished), Check::Present)).negate();
        let is_error = inference.error_when.clone().unwrap_or(Formula::Constant(false));
        let stated = Formula::Atom(Atom::Status(status));
        match status {
            Status::Error => Formula::any([stated, Formula::all([applies, is_error])]),
            Status::Ok => {
                Formula::any([stated, Formula::all([applies, is_error.negate(), has_ended])])
            }
            Status::Unset => {
                let is_given = Formula::all([applies, Formula::any([is_error, has_ended])]);
                Formula::all([stated, is_given.negate()])
            }
        }
    }

    fn test(&mut self, test: Test) -> Formula<Atom> {
        Formula::Atom(Atom::Test(TestId(self.tests.insert_full(test).0)))
    }

    pub fn rule(&self, claim: Claim) -> &'p Rule {
        &self.programs[claim.program].rules[claim.rule]
    }

    pub fn matcher(&self, program: usize, id: MatcherId) -> &Formula<Atom> {
        &self.matchers[program][id.0]
    }

    /// The identity and the matcher of each `last` that a claim's rule reads.
    pub fn lasts(&self, claim: Claim) -> impl Iterator<Item = (&'p Arc<str>, &Formula<Atom>)> {
        let lasts = self.rule(claim).lasts(self.programs[claim.program]).into_iter();
        lasts.map(move |it| (&it.identity, self.matcher(claim.program, MatcherId(it.matcher.0))))
    }

    pub fn fact(&self, program: usize, test: TestId) -> &'p Test {
        self.programs[program].test(test)
    }

    pub fn matcher_count(&self, program: usize) -> usize {
        self.matchers[program].len()
    }

    pub fn identity(&self, claim: Claim) -> &str {
        &self.identities[claim.program][claim.rule]
    }

    /// Whether automata alone cannot decide the rule.
    pub fn is_opaque(&self, claim: Claim) -> bool {
        let rule = self.rule(claim);
        rule.per.is_some() || rule.root.machine.is_none()
    }

    /// Whether `claim` shares a name, a test or a data rule with one of `others`.
    pub fn are_related(&self, claim: Claim, others: &[Claim]) -> bool {
        let terms = |claim: Claim| {
            let rule = self.rule(claim);
            let atoms = rule
                .alphabet
                .matchers()
                .flat_map(move |id| self.matcher(claim.program, id).atoms());
            let atoms = atoms
                .filter(|atom| *atom != Atom::Kind(EventKind::Step))
                .map(|atom| format!("{atom:?}"));
            atoms.chain(
                rule.leaves.iter().filter_map(move |leaf| self.leaf_identity(claim.program, leaf)),
            )
        };
        let own: IndexSet<String> = terms(claim).collect();
        others.iter().flat_map(|&other| terms(other)).any(|term| own.contains(&term))
    }

    /// What a leaf that is no automaton is about. Facts go by their field alone.
    pub fn leaf_identity(&self, program: usize, leaf: &Leaf) -> Option<String> {
        match leaf {
            Leaf::Machine(_) => None,
            Leaf::Data(rule) => Some(self.data_identity(program, &**rule)),
            Leaf::Fact(test) => match self.fact(program, *test) {
                Test::Value(field, _) => Some(field.to_string()),
                Test::Action(_) | Test::Order(_) => None,
            },
        }
    }

    fn formulas<'m>(&self, program: usize, ids: impl IntoIterator<Item = &'m MatcherId>) -> String {
        format!("{:?}", ids.into_iter().map(|&id| self.matcher(program, id)).collect::<Vec<_>>())
    }

    fn fields<'f>(&self, program: usize, fields: impl IntoIterator<Item = &'f Expr>) -> String {
        let describe = |field: &Expr| {
            format!(
                "{field:?} {:?};",
                (self.statuses_differ && field.reads(|it| it.root == Root::Status))
                    .then_some(program)
            )
        };
        fields.into_iter().map(describe).collect()
    }

    fn data_identity(&self, program: usize, rule: &dyn DataRule) -> String {
        let matchers = Vec::from_iter(rule.matchers().into_iter().chain(rule.except()));
        let fields = self.fields(program, rule.fields());
        format!("{} {fields} {}", rule.parameters(), self.formulas(program, &matchers))
    }

    fn part_identity(&self, program: usize, part: &Part) -> String {
        let own = match &part.kind {
            PartKind::Order(order) => format!("{}", order.separate_batches),
            PartKind::Response { within, .. } => format!("{within:?}"),
            PartKind::Count { bounds, .. } => format!("{bounds:?}"),
            PartKind::Path { items, .. } => {
                format!("{:?}", items.iter().map(|item| (item.min, item.max)).collect::<Vec<_>>())
            }
            PartKind::Data(rule) => self.data_identity(program, &**rule),
            PartKind::Fact(test) => format!("{:?}", self.programs[program].test(*test)),
            _ => String::new(),
        };
        let children: Vec<String> =
            part.children().iter().map(|child| self.part_identity(program, child)).collect();
        format!(
            "({:?} {own} {} {})",
            std::mem::discriminant(&part.kind),
            self.formulas(program, &part.matchers()),
            children.join(" ")
        )
    }
}

/// Each program sees its own statuses, so a made-up path keeps their tests apart.
fn with_own_status(test: &Test, program: usize) -> Test {
    if let Test::Order(order) = test {
        return Test::Order(Box::new(order.with_step_tests(&|it| with_own_status(it, program))));
    }
    let mut test = test.clone();
    for leaf in test.sides_mut().into_iter().flat_map(Expr::leaves_mut) {
        match leaf {
            Expr::Field(field) if field.root == Root::Status => {
                field.path = vec![Segment::Index(program)];
            }
            Expr::Last(last) => last.identity = format!("{program} {}", last.identity).into(),
            _ => {}
        }
    }
    test
}

/// A program that reads no status is indifferent to how one is inferred.
fn reads_status(program: &Program) -> bool {
    let is_status = |atom: &Atom| matches!(atom, Atom::Status(_));
    program.error_when.is_some()
        || program.roots.contains(&Root::Status)
        || program.matchers.iter().any(|matcher| matcher.formula.atoms().iter().any(is_status))
}
