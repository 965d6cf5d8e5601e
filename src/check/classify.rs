//! Sorts events into classes that no rule can tell apart, and remembers each class's letters.
//!
//! An event's kind, name and status give its *shape* in one look-up. Most shapes are one class.
//! The others list the tests that can still matter, and only those are run.

use fixedbitset::FixedBitSet;
use foldhash::HashMap;
use smallvec::SmallVec;

use super::class::Class;
use super::coverage::Coverage;
use super::lanes::Lanes;
use super::predicate::holds;
use super::view::View;
use crate::automaton::Letter;
use crate::compile::{Atom, Program, TestId, Want};
use crate::formula::Formula;
use crate::run::{EventKind, Status};

/// Logs with an id in every tool's name would otherwise make the tables grow without end.
const MOST_REMEMBERED: usize = 20_000;

#[derive(Clone, Copy, Debug)]
pub struct ClassId(u32);

/// What the spec sees of an event's kind and name, and its shape for each status.
#[derive(Debug)]
struct Family {
    kind: EventKind,
    name_sets: FixedBitSet,
    shapes: [Option<Shape>; 3],
}

#[derive(Debug)]
enum Shape {
    Settled(ClassId),
    Open { tests: Vec<TestId>, classes: HashMap<SmallVec<[bool; 16]>, ClassId> },
}

#[derive(Debug, Default)]
pub struct Classifier {
    by_name: HashMap<Box<str>, usize>,
    by_traits: HashMap<(EventKind, FixedBitSet), usize>,
    families: Vec<Family>,
    classes: Vec<Class>,
}

impl Classifier {
    pub fn class(&self, id: ClassId) -> &Class {
        &self.classes[id.0 as usize]
    }

    /// Call this between runs only: it ends the life of every [`ClassId`].
    pub fn forget_if_large(&mut self) {
        if self.by_name.len().max(self.classes.len()) > MOST_REMEMBERED {
            *self = Self::default();
        }
    }

    /// Also settles the view's status.
    #[inline]
    pub fn classify(
        &mut self,
        view: &mut View,
        program: &Program,
        lanes: &mut Lanes,
        coverage: &mut Coverage,
    ) -> ClassId {
        if let Some(condition) = &program.error_when {
            view.status = inferred_status(condition, view, program);
        }
        let known = view.event.is_step().then(|| self.by_name.get(&*view.event.name)).flatten();
        let family = known.copied().unwrap_or_else(|| self.family(view, program, coverage));
        match self.families[family].shapes[view.status as usize] {
            Some(Shape::Settled(class)) => class,
            _ => self.run_tests(family, view, program, lanes),
        }
    }

    fn family(&mut self, view: &View, program: &Program, coverage: &mut Coverage) -> usize {
        let (kind, name) = (view.event.kind, &*view.event.name);
        let mut name_sets = FixedBitSet::new();
        if kind == EventKind::Step {
            name_sets.grow(program.name_sets.len());
            name_sets.extend(
                (0..program.name_sets.len()).filter(|&set| program.name_sets[set].matches(name)),
            );
        }
        let family =
            *self.by_traits.entry((kind, name_sets)).or_insert_with_key(|(_, name_sets)| {
                self.families.push(Family {
                    kind,
                    name_sets: name_sets.clone(),
                    shapes: [None, None, None],
                });
                self.families.len() - 1
            });
        if kind == EventKind::Step {
            coverage.observe_tool(name);
            self.by_name.insert(name.into(), family);
        }
        family
    }

    fn run_tests(
        &mut self,
        family: usize,
        view: &View,
        program: &Program,
        lanes: &mut Lanes,
    ) -> ClassId {
        let Family { kind, name_sets, shapes } = &mut self.families[family];
        let by_name = |atom| match atom {
            Atom::Kind(wanted) => Some(wanted == *kind),
            Atom::Name(set) => Some(name_sets[set.0]),
            Atom::Status(_) | Atom::Test(_) => None,
        };
        let by_shape = |atom| match atom {
            Atom::Status(wanted) => Some(wanted == view.status),
            _ => by_name(atom),
        };
        let mut add_class = |tests: &[TestId], answers: &[bool]| {
            let answer = |atom| match atom {
                Atom::Test(test) => tests.binary_search(&test).is_ok_and(|found| answers[found]),
                _ => by_shape(atom) == Some(true),
            };
            self.classes.push(new_class(program, view.status, answer, by_name, lanes));
            ClassId(self.classes.len() as u32 - 1)
        };
        let shape = shapes[view.status as usize].get_or_insert_with(|| {
            match open_tests(program, by_shape) {
                tests if tests.is_empty() => Shape::Settled(add_class(&[], &[])),
                tests => Shape::Open { tests, classes: HashMap::default() },
            }
        });
        match shape {
            Shape::Settled(class) => *class,
            Shape::Open { tests, classes } => {
                let answers = tests.iter().map(|&test| holds(program.test(test), view)).collect();
                *classes.entry(answers).or_insert_with_key(|answers| add_class(tests, answers))
            }
        }
    }
}

fn inferred_status(condition: &Formula<Atom>, view: &View, program: &Program) -> Status {
    let has_result = view.event.content.as_ref().is_some_and(|result| !result.is_null());
    if view.status != Status::Unset || !view.event.is_step() || !has_result {
        return view.status;
    }
    Status::from_success(!condition.holds(|atom| decide(atom, view, program)))
}

/// One atom for one event, with no tables. Too slow for every event, and right for the odd one.
pub fn decide(atom: Atom, view: &View, program: &Program) -> bool {
    match atom {
        Atom::Kind(kind) => kind == view.event.kind,
        Atom::Name(set) => {
            view.event.is_step() && program.name_sets[set.0].matches(&view.event.name)
        }
        Atom::Status(status) => status == view.status,
        Atom::Test(test) => holds(program.test(test), view),
    }
}

/// The tests on which some matcher still depends, in order.
fn open_tests(program: &Program, known: impl Fn(Atom) -> Option<bool>) -> Vec<TestId> {
    let atoms = program.matchers.iter().flat_map(|matcher| matcher.formula.assume(&known).atoms());
    let mut tests: Vec<TestId> = atoms
        .filter_map(|atom| if let Atom::Test(test) = atom { Some(test) } else { None })
        .collect();
    tests.sort_unstable();
    tests.dedup();
    tests
}

fn new_class(
    program: &Program,
    status: Status,
    answer: impl Fn(Atom) -> bool,
    mut by_name: impl Fn(Atom) -> Option<bool>,
    lanes: &mut Lanes,
) -> Class {
    let mut matched = FixedBitSet::with_capacity(program.matchers.len());
    matched.extend(
        (0..program.matchers.len()).filter(|&id| program.matchers[id].formula.holds(&answer)),
    );
    let letters: Vec<Letter> =
        program.rules.iter().map(|rule| rule.alphabet.letter(&matched)).collect();
    let applies = |&probe: &usize| {
        let probe = &program.probes[probe];
        // Any step with a status shows that the trace records failures.
        let shows_status = matches!(probe.want, Want::Status) && status != Status::Unset;
        shows_status || probe.subject.evaluate(&mut by_name) != Some(false)
    };
    let probes = (0..program.probes.len()).filter(applies).collect();
    Class { status, moves: lanes.moves(&letters, program), matched, letters, probes }
}
