//! How a trace store's records are found in an export, and to which run each belongs.

use std::borrow::Cow;

use crate::json::{Kind, Node};
use crate::trace::error::{Problem, ReadResult};
use crate::trace::format::{Extent, Piece, SharedId};
use crate::trace::options::{ReadOptions, RunBy};

pub struct Store {
    /// What a record is, for errors.
    pub record: &'static str,
    pub is_record: fn(Node) -> bool,
    /// The keys under which a page of results, or a request, lists records.
    pub lists: &'static [&'static str],
    pub trace_id: for<'a> fn(Node<'_, 'a>) -> Option<Cow<'a, str>>,
    /// The conversation that a record's trace is part of.
    pub session: for<'a> fn(Node<'_, 'a>) -> Option<Cow<'a, str>>,
}

impl Store {
    fn lists<'t, 'a>(&self, page: Node<'t, 'a>) -> impl Iterator<Item = Node<'t, 'a>> {
        self.lists.iter().filter_map(move |key| page.get(key)).filter(|list| list.is(Kind::Array))
    }

    pub fn marks(&self, record: Node) -> Option<Extent> {
        let is_page = || self.lists(record).filter_map(|it| it.items().next()).any(self.is_record);
        ((self.is_record)(record) || is_page()).then_some(Extent::Piece)
    }

    /// The last page of an export may be empty.
    pub fn claims(&self, record: Node) -> bool {
        let is_empty_page = || {
            self.lists(record).any(|list| list.items().next().is_none())
                && record.members().all(|it| it.items().next().is_none())
        };
        self.marks(record).is_some() || is_empty_page()
    }

    pub fn split<'t, 'a>(
        &self,
        node: Node<'t, 'a>,
        options: &ReadOptions,
        add: &mut dyn FnMut(Piece<'t, 'a>),
    ) -> ReadResult {
        if (self.is_record)(node) {
            let session = (options.run_by == RunBy::Conversation).then(|| (self.session)(node));
            let link = session.flatten().map(|id| SharedId { id: id.into_owned(), rank: 0 });
            add(Piece { node, key: (self.trace_id)(node), link });
            return Ok(());
        }
        self.lists(node).next().ok_or_else(|| Problem::expected(self.record, node))?;
        self.lists(node).flat_map(Node::items).try_for_each(|item| self.split(item, options, add))
    }
}
