//! Sorts events into classes that no rule can tell apart, and remembers each class's letters.
//!
//! An event's kind, name and status give its *shape* in one look-up. Most shapes are one class.
//! The others list the tests that can still matter, and only those are run. An answer that could not
//! be judged makes a class of its own, which knows the rules that it matters to.

use std::collections::BTreeSet;
use std::sync::Arc;

use foldhash::HashMap;
use smallvec::SmallVec;

use super::class::Class;
use super::coverage::Coverage;
use super::earlier::Memory;
use super::known::{Known, Naming, Questions, open_atoms};
use super::predicate::{Answer, holds, judge};
use super::status::{self, StatusGap};
use super::tables::Tables;
use super::unjudged::{NearNames, Read};
use crate::compile::{Atom, Program};
use crate::field::View;
use crate::formula::Formula;
use crate::run::EventKind;

/// Logs with an id in every tool's name would otherwise make the tables grow without end.
const MOST_REMEMBERED: usize = 20_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ClassId(u32);

/// The events of one naming, and their shape for each status and each way in which it may be wrong.
#[derive(Debug)]
struct Family {
    naming: Naming,
    reads_status: bool,
    /// The slots of the `last`s that its tests may read.
    lasts: Vec<usize>,
    shapes: [[Option<Shape>; StatusGap::COUNT + 1]; 3],
}

#[derive(Debug)]
enum Shape {
    Fixed(ClassId),
    Open(Box<Questions>, HashMap<SmallVec<[Answer; 16]>, ClassId>),
}

#[derive(Debug)]
pub struct Classifier {
    near_names: NearNames,
    reads: Vec<Arc<Read>>,
    by_name: HashMap<Box<str>, usize>,
    /// For the events that are no steps.
    by_kind: SmallVec<[(EventKind, usize); 3]>,
    by_naming: HashMap<Naming, usize>,
    families: Vec<Family>,
    classes: Vec<Class>,
}

impl Classifier {
    pub fn new(program: &Program) -> Self {
        let (by_name, by_kind, by_naming, families, classes) = Default::default();
        let reads = Read::all(program).into_iter().map(Arc::new).collect();
        Self {
            near_names: NearNames::new(program),
            reads,
            by_name,
            by_kind,
            by_naming,
            families,
            classes,
        }
    }

    pub fn near_names(&self) -> &NearNames {
        &self.near_names
    }

    pub fn class(&self, id: ClassId) -> &Class {
        &self.classes[id.0 as usize]
    }

    /// Takes in a class that was worked out before. No new event gets it.
    pub fn add(&mut self, class: Class) -> ClassId {
        self.classes.push(class);
        ClassId(self.classes.len() as u32 - 1)
    }

    /// Call this between runs only: it makes every [`ClassId`] invalid.
    pub fn forget_if_large(&mut self, program: &Program) {
        if self.by_name.len().max(self.classes.len()) > MOST_REMEMBERED {
            *self = Self::new(program);
        }
    }

    /// Also sets the view's status, and what it recalls if there is a `memory`.
    #[inline]
    pub fn classify(
        &mut self,
        view: &mut View,
        program: &Program,
        tables: &mut Tables,
        coverage: &mut Coverage,
        memory: Option<&Memory>,
    ) -> ClassId {
        let known = match view.event.kind {
            EventKind::Step => self.by_name.get(&*view.event.name),
            kind => self.by_kind.iter().find(|it| it.0 == kind).map(|(_, family)| family),
        };
        let family = known.copied().unwrap_or_else(|| self.family(view, program, coverage));
        if let (slots @ [_, ..], Some(memory)) = (&self.families[family].lasts[..], memory) {
            view.recalled = memory.recall(slots, view, program);
        }
        let gap = status::resolve(view, program, self.families[family].reads_status);
        match self.families[family].shapes[view.status as usize][slot(gap)] {
            Some(Shape::Fixed(class)) => class,
            _ => self.run_tests(family, gap, view, program, tables),
        }
    }

    fn family(&mut self, view: &View, program: &Program, coverage: &mut Coverage) -> usize {
        let (kind, name) = (view.event.kind, &*view.event.name);
        let (name_sets, near, near_sets) = Default::default();
        let mut naming = Naming { kind, name_sets, near, near_sets };
        if kind == EventKind::Step {
            naming.near = self.near_names.of(name, program);
            naming.name_sets.grow(program.name_sets.len());
            for (index, set) in program.name_sets.iter().enumerate() {
                let mut near = naming.near.iter().filter_map(|&at| program.mentions.get_index(at));
                if set.matches(name) {
                    naming.name_sets.insert(index);
                } else if near.any(|(name, _)| set.has(name)) {
                    naming.near_sets.grow_and_insert(index);
                }
            }
        }
        let family = *self.by_naming.entry(naming).or_insert_with_key(|naming| {
            let atoms = open_atoms(program, |atom| naming.certain(atom));
            let tests = Formula::all(atoms.iter().copied().map(Formula::Atom));
            let lasts =
                [&tests].into_iter().chain(&program.error_when).flat_map(|it| program.lasts_of(it));
            let lasts = BTreeSet::from_iter(lasts.filter_map(|it| program.lasts.get_index_of(it)));
            self.families.push(Family {
                lasts: lasts.into_iter().collect(),
                naming: naming.clone(),
                reads_status: atoms.iter().any(|atom| matches!(atom, Atom::Status(_))),
                shapes: Default::default(),
            });
            self.families.len() - 1
        });
        if kind == EventKind::Step {
            coverage.observe_tool(name);
            self.by_name.insert(name.into(), family);
        } else {
            self.by_kind.push((kind, family));
        }
        family
    }

    fn run_tests(
        &mut self,
        family: usize,
        gap: Option<StatusGap>,
        view: &View,
        program: &Program,
        tables: &mut Tables,
    ) -> ClassId {
        let Family { naming, shapes, .. } = &mut self.families[family];
        let known = Known { naming, status: view.status, gap };
        let mut add_class = |questions: &Questions, answers: &[Answer]| {
            self.classes.push(known.class(questions, answers, program, tables));
            ClassId(self.classes.len() as u32 - 1)
        };
        let shape = shapes[view.status as usize][slot(gap)].get_or_insert_with(|| {
            match known.questions(&self.reads, program) {
                none if none.tests.is_empty() && none.reads.is_empty() => {
                    Shape::Fixed(add_class(&none, &[]))
                }
                questions => Shape::Open(Box::new(questions), HashMap::default()),
            }
        });
        match shape {
            Shape::Fixed(class) => *class,
            Shape::Open(questions, classes) => {
                let tests = questions.tests.iter().map(|&test| judge(program.test(test), view));
                let reads = questions
                    .reads
                    .iter()
                    .map(|read| Answer { holds: false, cause: read.judge(view) });
                let answers = tests.chain(reads).collect();
                *classes.entry(answers).or_insert_with_key(|answers| add_class(questions, answers))
            }
        }
    }
}

fn slot(gap: Option<StatusGap>) -> usize {
    gap.map_or(0, |gap| gap as usize + 1)
}

/// One atom for one event, with no tables. It is too slow to run on every event.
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
