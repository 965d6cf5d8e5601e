//! Collects the spans of one run, and takes them through each stage.

use std::borrow::Cow;

use foldhash::{HashMap, HashSet};

use super::record::Record;
use super::span::Span;
use super::{listed, parameters, timeline, tree};
use crate::json::{Json, Node};
use crate::run::{EventKind, Status, Unread};
use crate::trace::builder::Builder;
use crate::trace::error::{Problem, ReadResult};
use crate::trace::format::{Context, Deliver, Format, Pieces};

pub type ReadPiece = for<'a> fn(Node<'_, 'a>, &mut Spans<'a>) -> ReadResult;

/// What a store says of a trace as a whole.
#[derive(Default)]
pub struct Header<'a> {
    pub offset: usize,
    pub input: Option<Json<'a>>,
    pub output: Option<Json<'a>>,
    /// It says that the trace has no spans. Otherwise the export has left them out.
    pub is_empty: bool,
}

pub struct Spans<'a> {
    format: &'static Format,
    claims: fn(Node) -> bool,
    read: ReadPiece,
    /// Which of the run's traces the next pieces are in.
    trace: usize,
    spans: Vec<Span<'a>>,
    /// This trace's records that a later one may add to, and their places by id.
    open: Vec<Record<'a, 'a>>,
    open_by_id: HashMap<Cow<'a, str>, usize>,
    header: Option<Header<'a>>,
    /// The ids of spans that some record names, with that record's offset.
    expected: Vec<(Cow<'a, str>, usize)>,
    /// The first input and the last output that are stated for a trace or its root.
    input: Option<Json<'a>>,
    output: Option<Json<'a>>,
}

impl<'a> Spans<'a> {
    pub fn gather(
        context: Context,
        claims: fn(Node) -> bool,
        read: ReadPiece,
    ) -> Box<dyn Pieces<'a> + 'a> {
        Box::new(Self {
            format: context.format,
            claims,
            read,
            trace: 0,
            spans: Vec::new(),
            open: Vec::new(),
            open_by_id: HashMap::default(),
            header: None,
            expected: Vec::new(),
            input: None,
            output: None,
        })
    }

    /// Adds a span that is all in one record.
    pub fn add_whole(&mut self, mut record: Record<'_, 'a>) {
        record.stated.count_tokens();
        if record.parent.is_none() && record.id.is_some() {
            self.state_ends(record.stated.input.clone(), record.stated.output.clone());
        }
        self.spans.push(Span::new(record, self.trace));
    }

    /// Adds a record of a store that may write a span in parts, and that marks every failure.
    pub fn add_part(&mut self, record: Record<'a, 'a>) {
        let next = self.open.len();
        let place = record.id.clone().map(|id| *self.open_by_id.entry(id).or_insert(next));
        match place.and_then(|place| self.open.get_mut(place)) {
            Some(earlier) => earlier.update(record),
            None => self.open.push(record),
        }
    }

    pub fn add_header(&mut self, header: Header<'a>) {
        self.state_ends(header.input.clone(), header.output.clone());
        self.header.get_or_insert(header);
    }

    /// Takes a list of the ids of spans that have to be somewhere in the input.
    pub fn expect(&mut self, ids: Node<'_, 'a>) {
        self.expected.extend(ids.items().filter_map(|id| Some((id.as_str()?, ids.offset()))));
    }

    fn state_ends(&mut self, input: Option<Json<'a>>, output: Option<Json<'a>>) {
        self.input = self.input.take().or(input);
        self.output = output.or(self.output.take());
    }

    fn close_trace(&mut self) {
        self.open_by_id.clear();
        for mut record in std::mem::take(&mut self.open) {
            let has_ended =
                record.end.is_some() || (record.start.is_none() && record.stated.output.is_some());
            if has_ended && record.status == Status::Unset {
                record.status = Status::Ok;
            }
            self.add_whole(record);
        }
        self.trace += 1;
    }

    fn missing(&self) -> Option<Unread> {
        self.expected.first()?;
        let ids: HashSet<_> = self.spans.iter().flat_map(|span| &span.id).collect();
        let (id, offset) = self.expected.iter().find(|(id, _)| !ids.contains(id))?;
        Some(Unread::new(*offset, format!("a span that the export leaves out (`{id}`)")))
    }
}

impl<'a> Pieces<'a> for Spans<'a> {
    fn claims(&self, record: Node) -> bool {
        (self.claims)(record)
    }

    fn add(&mut self, piece: Node<'_, 'a>) -> ReadResult {
        (self.read)(piece, self)
    }

    fn next_key(&mut self) {
        self.close_trace();
    }

    fn runs(&self) -> usize {
        1
    }

    fn finish(mut self: Box<Self>, deliver: Deliver<'_, 'a>) {
        self.close_trace();
        let missing = self.missing();
        let Self { mut spans, header, input, output, format, .. } = *self;
        let offset = match (spans.first(), header) {
            (Some(first), _) => first.offset,
            (None, Some(Header { offset, is_empty: true, .. })) => offset,
            (None, Some(Header { offset, .. })) => {
                let cause = "this trace was exported without its spans, so its calls are unknown";
                return deliver(Err(Problem { offset, cause: cause.to_owned() }));
            }
            (None, None) => return,
        };
        let mut builder = Builder::new(offset);
        builder.run.has_no_agent = missing.is_none() && !spans.iter().any(|span| span.is_agentic);
        tree::arrange(&mut spans);
        parameters::name(&mut spans);
        builder.run.unread = listed::settle(&mut spans);
        builder.run.unread.extend(missing);
        let mut run = timeline::run(spans, builder);
        // What is stated is often a dump of the agent's state, and then a message says more.
        let is_prose = |it: &Json| it.is_string() && !it.text().starts_with(['{', '[']);
        let has_user = run.events.iter().any(|event| event.kind == EventKind::User);
        run.input = input.filter(|it| !has_user || is_prose(it));
        run.output = output.filter(|it| run.output.is_none() || is_prose(it)).or(run.output);
        deliver(Ok((run, format)));
    }
}
