//! Gathers the lines of a log in which one conversation follows another.

use super::is_unmarked;
use crate::json::Node;
use crate::run::Run;
use crate::trace::error::ReadResult;
use crate::trace::format::{Context, Deliver, Pieces};

pub trait Log<'a> {
    /// Whether this is surely a line of such a log.
    fn is_line(record: Node) -> bool;
    /// `first` is then added like any other line.
    fn new(first: Node<'_, 'a>) -> Self;
    /// Whether this line starts another conversation.
    fn ends_at(&self, _line: Node) -> bool {
        false
    }
    fn add(&mut self, line: Node<'_, 'a>) -> ReadResult;
    fn finish(self) -> Vec<Run<'a>>;
}

pub fn gather<'a, L: Log<'a> + 'a>(context: Context<'a>) -> Box<dyn Pieces<'a> + 'a> {
    Box::new(Logs::<L> { context, logs: Vec::new() })
}

struct Logs<'a, L> {
    context: Context<'a>,
    logs: Vec<L>,
}

impl<'a, L: Log<'a>> Pieces<'a> for Logs<'a, L> {
    fn claims(&self, record: Node) -> bool {
        let Context { format, registry, .. } = self.context;
        L::is_line(record) || (format.has_other_lines && is_unmarked(record, registry))
    }

    fn add(&mut self, line: Node<'_, 'a>) -> ReadResult {
        if self.logs.last().is_none_or(|last| last.ends_at(line)) {
            self.logs.push(L::new(line));
        }
        self.logs.last_mut().map_or(Ok(()), |log| log.add(line))
    }

    fn runs(&self) -> usize {
        self.logs.len()
    }

    fn finish(self: Box<Self>, deliver: Deliver<'_, 'a>) {
        let format = self.context.format;
        self.logs.into_iter().flat_map(L::finish).for_each(|run| deliver(Ok((run, format))));
    }
}
