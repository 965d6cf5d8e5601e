//! Gathers a framework's messages or steps, which carry no case id.

use std::borrow::Cow;

use indexmap::IndexMap;

use super::message::{is_message, message};
use crate::json::Node;
use crate::trace::builder::Builder;
use crate::trace::error::ReadResult;
use crate::trace::format::{Context, Deliver, Pieces, Turn};

/// What a line says of the run that it is in. With nothing, it goes on from the line above.
#[derive(Default)]
pub struct Position<'a> {
    pub run: Option<Cow<'a, str>>,
    pub is_first: bool,
    pub is_last: bool,
}

pub type Locate = for<'a> fn(Node<'_, 'a>) -> Position<'a>;

/// A list is one run. Lines may be many, which `locate` tells apart.
pub fn sequence<'a>(
    context: Context<'a>,
    offset: usize,
    locate: Locate,
) -> Box<dyn Pieces<'a> + 'a> {
    let turn = Turn::new(context.format, context.registry);
    let (runs, named) = (Vec::new(), IndexMap::new());
    Box::new(Sequence { turn, offset, locate, is_list: false, runs, named, open: None })
}

struct Sequence<'a> {
    turn: Turn<'a>,
    offset: usize,
    locate: Locate,
    is_list: bool,
    runs: Vec<Builder<'a>>,
    named: IndexMap<Cow<'a, str>, usize>,
    /// The run that the line above was in, unless it has ended.
    open: Option<usize>,
}

impl<'a> Pieces<'a> for Sequence<'a> {
    fn claims(&self, record: Node) -> bool {
        is_message(record, self.turn.dialects)
    }

    fn add(&mut self, piece: Node<'_, 'a>) -> ReadResult {
        // A list starts before its first item.
        self.is_list |= self.runs.is_empty() && piece.offset() != self.offset;
        let position = if self.is_list { Position::default() } else { (self.locate)(piece) };
        let next = self.runs.len();
        let index = match position.run.clone() {
            Some(id) => *self.named.entry(id).or_insert(next),
            None => self.open.filter(|_| !position.is_first).unwrap_or(next),
        };
        if index == next {
            let mut builder = Builder::new(if next == 0 { self.offset } else { piece.offset() });
            builder.run.case = position.run;
            self.runs.push(builder);
        }
        self.open = (!position.is_last).then_some(index);
        message(&mut self.runs[index], piece, &mut self.turn)
    }

    fn runs(&self) -> usize {
        self.runs.len()
    }

    fn finish(mut self: Box<Self>, deliver: Deliver<'_, 'a>) {
        if self.runs.is_empty() {
            self.runs.push(Builder::new(self.offset));
        }
        self.runs.into_iter().for_each(|run| deliver(Ok((run.finish(), self.turn.format))));
    }
}
