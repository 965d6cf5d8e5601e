//! Steps or messages one after another: one run, or one for each id that they carry.

use std::borrow::Cow;

use indexmap::IndexMap;

use super::facts::{self, CASE_ID, CONVERSATION_ID, ID, Key, RUN_ID, TASK_ID};
use super::{record, step};
use crate::json::Node;
use crate::run::Run;
use crate::trace::builder::Builder;
use crate::trace::error::{Problem, ReadResult};
use crate::trace::format::{Context, Deliver, Pieces, RunName, Turn};
use crate::trace::{chat, spelling};

type Text<'a> = Cow<'a, str>;

/// What a line says of the run that it is in.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Identity<'a> {
    run: Option<Text<'a>>,
    case: Option<Text<'a>>,
    trial: Option<u64>,
    /// Its conversation, session and thread, as far as it names them.
    conversation: Vec<Text<'a>>,
}

struct Lines<'a> {
    turn: Turn<'a>,
    offset: usize,
    runs: IndexMap<Identity<'a>, Builder<'a>, foldhash::fast::RandomState>,
    /// The run that the line above was in.
    latest: usize,
    /// The `id` of each line, for as long as all are steps with that and no other key.
    ids: Option<Vec<Text<'a>>>,
}

pub fn gather<'a>(context: Context<'a>, offset: usize) -> Box<dyn Pieces<'a> + 'a> {
    let (turn, runs) = (record::turn(context), IndexMap::default());
    Box::new(Lines { turn, offset, runs, latest: 0, ids: Some(Vec::new()) })
}

/// What a line says beside its step or message.
struct Line<'a> {
    identity: Identity<'a>,
    grade: Option<bool>,
    id: Option<Text<'a>>,
    is_message: bool,
}

impl Lines<'_> {
    fn line<'a>(&self, piece: Node<'_, 'a>) -> ReadResult<Line<'a>> {
        let (mut identity, mut grade, mut id) = (Identity::default(), None, None);
        for member in piece.members().filter(|&member| !spelling::is_empty(member)) {
            match facts::key(member) {
                Some(RUN_ID) => identity.run = identity.run.or(Some(member.text())),
                Some(CASE_ID) => identity.case = Some(member.text()),
                Some(TASK_ID) => identity.case = identity.case.or(Some(member.text())),
                Some(CONVERSATION_ID) => identity.conversation.push(member.text()),
                Some(ID) => id = Some(member.text()),
                Some(Key::Trial) => identity.trial = spelling::whole_number(member),
                Some(Key::Grade) if member.raw_key().eq_ignore_ascii_case(b"grade") => {
                    grade = spelling::grade(member)
                }
                _ => {}
            }
        }
        identity.conversation.sort();
        let is_message = chat::is_message(piece, self.turn.dialects);
        if !is_message && step::is_named_holder(piece) {
            return Err(Problem::expected(
                "a step with a `tool`, or a run with a `trajectory`",
                piece,
            ));
        }
        Ok(Line { identity, grade, id, is_message })
    }
}

impl<'a> Pieces<'a> for Lines<'a> {
    fn claims(&self, record: Node) -> bool {
        chat::is_message(record, self.turn.dialects) || step::is_thought(record)
    }

    fn add(&mut self, piece: Node<'_, 'a>) -> ReadResult {
        let Line { mut identity, grade, id, is_message } = self.line(piece)?;
        // Some logs name the conversation on only some of its lines.
        if let Some((above, _)) = self.runs.get_index(self.latest)
            && identity.conversation.is_empty()
            && (&identity.run, &identity.case, identity.trial)
                == (&above.run, &above.case, above.trial)
        {
            identity.conversation.clone_from(&above.conversation);
        }
        match (&mut self.ids, id) {
            (Some(ids), Some(id)) if !is_message && identity == Identity::default() => ids.push(id),
            _ => self.ids = None,
        }
        let offset = if self.runs.is_empty() { self.offset } else { piece.offset() };
        let entry = self.runs.entry(identity);
        self.latest = entry.index();
        let builder = entry.or_insert_with(|| Builder::new(offset));
        builder.run.grade = grade.or(builder.run.grade);
        record::item(builder, piece, &mut self.turn)
    }

    fn run_name(&self, piece: Node) -> Option<ReadResult<RunName>> {
        let spelt = |text: &Text| format!("{}:{text}", text.len());
        Some(self.line(piece).map(|line| {
            let Identity { run, case, trial, conversation } = line.identity;
            let [run, case] = [run, case].map(|id| id.as_ref().map(spelt).unwrap_or_default());
            let conversation = conversation.iter().map(spelt).collect();
            RunName { ids: format!("{run},{case},{trial:?}"), conversation }
        }))
    }

    fn runs(&self) -> usize {
        self.runs.len()
    }

    fn finish(mut self: Box<Self>, deliver: Deliver<'_, 'a>) {
        if self.runs.is_empty() {
            self.runs.insert(Identity::default(), Builder::new(self.offset));
        }
        for (identity, mut builder) in self.runs {
            builder.run.case =
                (identity.case.or(identity.run)).or(identity.conversation.into_iter().next());
            builder.run.trial = identity.trial;
            let runs = split_by_id(builder.finish(), self.ids.take().unwrap_or_default());
            runs.into_iter().for_each(|run| deliver(Ok((run, self.turn.format))));
        }
    }
}

/// An `id` is a step's own, unless steps in a row share one. Some models give every call the same
/// id, so one that is spelt as a call's never names a run.
fn split_by_id<'a>(run: Run<'a>, ids: Vec<Text<'a>>) -> Vec<Run<'a>> {
    let is_calls = |id: &Text| ["call", "tool"].iter().any(|word| id.contains(word));
    let names_runs = ids.windows(2).any(|pair| pair[0] == pair[1]) && !ids.iter().any(is_calls);
    if !names_runs || ids.len() != run.events.len() {
        return vec![run];
    }
    let mut runs = IndexMap::<Text, Run>::new();
    for (id, event) in ids.into_iter().zip(run.events) {
        let new = || Run { case: Some(id.clone()), offset: event.offset, ..Run::default() };
        runs.entry(id.clone()).or_insert_with(new).events.push(event);
    }
    runs.into_values().collect()
}
