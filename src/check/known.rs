//! From what is known of an event to the questions that are left, and from their answers to a class.

use std::sync::Arc;

use fixedbitset::FixedBitSet;

use super::class::Class;
use super::predicate::Answer;
use super::status::StatusGap;
use super::tables::Tables;
use super::unjudged::{Answers, Read};
use crate::automaton::Letter;
use crate::compile::{Atom, MatcherId, Program, TestId, Want};
use crate::run::{EventKind, Status};

/// What the spec sees of an event's kind and name.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Naming {
    pub kind: EventKind,
    pub name_sets: FixedBitSet,
    /// The mentions that the name is like, and the name sets that it misses for that reason alone.
    pub near: Vec<usize>,
    pub near_sets: FixedBitSet,
}

/// What is left to ask of an event. Its answers are the tests', and then the reads'.
#[derive(Debug)]
pub struct Questions {
    pub tests: Vec<TestId>,
    pub reads: Vec<Arc<Read>>,
}

/// What is known of an event before any test is run.
#[derive(Clone, Copy)]
pub struct Known<'k> {
    pub naming: &'k Naming,
    pub status: Status,
    pub gap: Option<StatusGap>,
}

impl Naming {
    fn assumed(&self, atom: Atom) -> Option<bool> {
        match atom {
            Atom::Kind(wanted) => Some(wanted == self.kind),
            Atom::Name(set) => Some(self.name_sets[set.0]),
            Atom::Status(_) | Atom::Test(_) => None,
        }
    }

    pub fn certain(&self, atom: Atom) -> Option<bool> {
        self.assumed(atom).filter(|_| !matches!(atom, Atom::Name(set) if self.near_sets[set.0]))
    }
}

impl Known<'_> {
    fn certain(self, atom: Atom) -> Option<bool> {
        match atom {
            Atom::Status(wanted) if self.gap.is_none() || wanted == Status::Unset => {
                Some(wanted == self.status)
            }
            _ => self.naming.certain(atom),
        }
    }

    /// The tests on which some matcher still depends, in order, and the reads that may apply.
    pub fn questions(self, reads: &[Arc<Read>], program: &Program) -> Questions {
        let mut tests: Vec<TestId> = open_atoms(program, |atom| self.certain(atom))
            .into_iter()
            .filter_map(|atom| if let Atom::Test(test) = atom { Some(test) } else { None })
            .collect();
        tests.sort_unstable();
        tests.dedup();
        let is_possible = |&id: &MatcherId| {
            program.matcher(id).formula.evaluate(&mut |atom| self.certain(atom)) != Some(false)
        };
        let applies = |read: &&Arc<Read>| {
            (self.naming.kind == EventKind::Step || !read.is_key)
                && read.matchers.iter().any(is_possible)
        };
        Questions { tests, reads: reads.iter().filter(applies).cloned().collect() }
    }

    pub fn class(
        self,
        questions: &Questions,
        answers: &[Answer],
        program: &Program,
        tables: &mut Tables,
    ) -> Class {
        let (of_tests, of_reads) = answers.split_at(questions.tests.len());
        let answer = |test| {
            questions.tests.binary_search(&test).map(|found| of_tests[found]).unwrap_or_default()
        };
        let assumed = |atom| match atom {
            Atom::Test(test) => answer(test).holds,
            Atom::Status(wanted) => wanted == self.status,
            _ => self.naming.assumed(atom) == Some(true),
        };
        let mut class =
            new_class(program, self.status, assumed, |atom| self.naming.assumed(atom), tables);
        let has_gaps = self.gap.is_some()
            || !self.naming.near_sets.is_clear()
            || answers.iter().any(|answer| answer.cause.is_some());
        if has_gaps {
            let unread = questions.reads.iter().zip(of_reads);
            let evidence = Answers {
                certain: &|atom| match atom {
                    Atom::Test(test) => answer(test).certain(),
                    _ => self.certain(atom),
                },
                assumed: &assumed,
                answer: &answer,
                status: self.gap,
                near: &self.naming.near,
                unread: unread.filter_map(|(read, answer)| Some((read, answer.cause?))).collect(),
            };
            class.gaps = evidence.gaps(program);
        }
        class
    }
}

/// The atoms on which some matcher still depends.
pub fn open_atoms(program: &Program, known: impl Fn(Atom) -> Option<bool>) -> Vec<Atom> {
    program.matchers.iter().flat_map(|matcher| matcher.formula.assume(&known).atoms()).collect()
}

fn new_class(
    program: &Program,
    status: Status,
    answer: impl Fn(Atom) -> bool,
    mut by_name: impl Fn(Atom) -> Option<bool>,
    tables: &mut Tables,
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
    Class {
        status,
        moves: tables.moves(&letters, program),
        matched,
        letters,
        probes,
        gaps: Vec::new(),
    }
}
