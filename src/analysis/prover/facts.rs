//! The facts that are worth giving to an example, such as a cost just under a rule's bound.

use indexmap::IndexMap;

use super::draft::{JsonTree, solve};
use super::samples;
use crate::check::accepts;
use crate::compile::{Check, Expr, Fact, Program, Root};
use crate::json::Json;
use crate::monitor::ProverHint;
use crate::run::{Event, EventKind, Run};

const MOST_SETS: usize = 200;

#[derive(Clone, Default)]
pub struct ExampleFacts<'p>(IndexMap<&'p Expr, Json<'static>>);

impl<'p> ExampleFacts<'p> {
    /// None at all, those that pass the most tests, and each change of one value in those.
    pub fn worth_trying(programs: &[&'p Program]) -> Vec<Self> {
        let mut checks = IndexMap::<&Expr, Vec<(&Check, bool)>>::new();
        for test in programs.iter().flat_map(|program| &program.tests) {
            if let Some((field, check)) =
                test.against_constants().filter(|(left, _)| left.is_fact())
            {
                checks.entry(field).or_default().push((check, true));
            }
        }
        let (mut best, mut changes) = (Self::default(), Vec::new());
        for (&field, checks) in &checks {
            let alone = checks.iter().flat_map(|&check| samples::values(&[check]));
            let values: Vec<Json> = alone.chain(samples::values(checks)).collect();
            let missed =
                |value: &&Json| checks.iter().filter(|(check, _)| !accepts(check, value)).count();
            best.0.extend(values.iter().min_by_key(missed).map(|value| (field, value.clone())));
            let answers = |value: &Json| -> Vec<bool> {
                checks.iter().map(|(check, _)| accepts(check, value)).collect()
            };
            let distinct: IndexMap<_, _> =
                values.into_iter().rev().map(|value| (answers(&value), value)).collect();
            changes
                .extend(distinct.into_values().map(Some).chain([None]).map(|value| (field, value)));
        }
        for (field, list) in programs.iter().flat_map(|program| example_lists(program)) {
            best.0.entry(field).or_insert(list);
            changes.push((field, Some(Json::array([]))));
        }
        let changed = |(field, value): (&'p Expr, Option<Json<'static>>)| {
            let mut facts = best.clone();
            match value {
                Some(value) => facts.0.insert(field, value),
                None => facts.0.shift_remove(field),
            };
            facts
        };
        let changed: Vec<Self> = changes.into_iter().take(MOST_SETS).map(changed).collect();
        [Self::default()]
            .into_iter()
            .chain((!checks.is_empty() || !best.0.is_empty()).then_some(best))
            .chain(changed)
            .collect()
    }

    /// The same with each fact left out in turn, for as long as `suffices` holds.
    pub fn fewest(mut self, mut suffices: impl FnMut(&Self) -> bool) -> Self {
        for index in (0..self.0.len()).rev() {
            let mut fewer = self.clone();
            fewer.0.shift_remove_index(index);
            if suffices(&fewer) {
                self = fewer;
            }
        }
        self
    }

    pub fn added_to(&self, mut run: Run<'static>) -> Run<'static> {
        let mut trees = IndexMap::<Root, JsonTree>::new();
        for (field, value) in self.0.iter().filter_map(|(expr, it)| solve(expr, it.clone())) {
            trees.insert(
                field.root,
                JsonTree::with(trees.get(&field.root).cloned(), &field.path, value),
            );
        }
        for (root, value) in trees.iter().map(|(root, tree)| (root, tree.json())) {
            let Root::Fact(fact) = root else { continue };
            let number = value
                .parse()
                .root()
                .as_number()
                .filter(|_| !value.is_string())
                .map(|_| value.clone());
            match fact {
                // As a last message it is part of the trajectory, which is all that most examples have.
                Fact::Output => {
                    run.push(Event::message(EventKind::Assistant, Json::string(&value.text())))
                }
                Fact::Input => run.input = Some(Json::string(&value.text())),
                Fact::Grade => run.grade = Some(value.text() == "pass"),
                Fact::Case => {
                    run.case = Some(value.text().into_owned().into())
                        .filter(|case: &std::borrow::Cow<str>| !case.is_empty())
                }
                Fact::Cost => run.cost = number,
                Fact::Tokens => run.tokens = number,
                Fact::Duration => run.duration = number,
                Fact::Meta => {
                    let document = value.parse();
                    let members = document.root().members();
                    run.meta.extend(members.map(|member| {
                        (member.key().into_owned().into(), member.json().into_owned())
                    }));
                }
            }
        }
        run
    }
}

/// For each list of expected calls that a run gives, one with a call that its rule selects.
fn example_lists(program: &Program) -> impl Iterator<Item = (&Expr, Json<'static>)> {
    program.rules.iter().flat_map(|rule| rule.data_rules()).filter_map(|data| {
        let ProverHint::Listed(rule) = data.prover_hint() else { return None };
        let names = program.mentions.keys().map(|name| name.text().replace('*', "x"));
        let tool = names.chain(["other".to_owned()]).find(|tool| rule.tools.can_select(tool))?;
        Some((data.fact()?, Json::array([Json::string(&tool)])))
    })
}
