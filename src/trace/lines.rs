//! Steps or messages one after another: one run, or one for each id that they carry.

use std::borrow::Cow;

use indexmap::IndexMap;

use super::builder::Builder;
use super::chat::Turn;
use super::error::Reading;
use super::format::{Deliver, Format, Pieces};
use super::native::facts::{self, CASE_ID, Key, RUN_ID, TASK_ID};
use super::{chat, native, spelling};
use crate::json::Node;

/// A run's id, its case and its trial.
type Identity<'a> = (Option<Cow<'a, str>>, Option<Cow<'a, str>>, Option<u64>);

pub struct Lines<'a> {
    turn: Turn<'a>,
    offset: usize,
    runs: IndexMap<Identity<'a>, Builder<'a>, foldhash::fast::RandomState>,
}

impl Lines<'_> {
    pub fn new(format: Format, offset: usize) -> Self {
        Self { turn: Turn::new(format), offset, runs: IndexMap::default() }
    }
}

impl<'a> Pieces<'a> for Lines<'a> {
    fn claims(&self, record: Node) -> bool {
        chat::is_message(record)
    }

    fn add(&mut self, piece: Node<'_, 'a>) -> Reading {
        let (mut identity, mut grade) = (Identity::default(), None);
        for member in piece.members().filter(|&member| !spelling::is_empty(member)) {
            match facts::key(member) {
                Some(RUN_ID) => identity.0 = identity.0.or(Some(member.text())),
                Some(CASE_ID) => identity.1 = Some(member.text()),
                Some(TASK_ID) => identity.1 = identity.1.or(Some(member.text())),
                Some(Key::Trial) => identity.2 = spelling::whole_number(member),
                Some(Key::Grade) if member.raw_key().eq_ignore_ascii_case(b"grade") => {
                    grade = spelling::grade(member)
                }
                _ => {}
            }
        }
        let offset = if self.runs.is_empty() { self.offset } else { piece.offset() };
        let builder = self.runs.entry(identity).or_insert_with(|| Builder::new(offset));
        builder.run.grade = grade.or(builder.run.grade);
        native::item(builder, piece, &mut self.turn)
    }

    fn runs(&self) -> usize {
        self.runs.len()
    }

    fn finish(mut self: Box<Self>, deliver: Deliver<'_, 'a>) {
        if self.runs.is_empty() {
            self.runs.insert(Identity::default(), Builder::new(self.offset));
        }
        for ((id, case, trial), mut builder) in self.runs {
            (builder.run.case, builder.run.trial) = (case.or(id), trial);
            deliver(Ok((builder.finish(), self.turn.format)));
        }
    }
}
