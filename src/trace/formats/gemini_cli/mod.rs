//! Gemini CLI's saved sessions, and what it prints with `--output-format stream-json`.
//!
//! ```text
//! chats/session-TIME-ID.jsonl      one document, in .json, in older versions
//! chats/SESSION/AGENT.jsonl        a sub-agent
//! ```

mod saved;
pub mod shell;
mod stream;

use std::path::Path;

use self::saved::Saved;
use self::stream::Stream;
use crate::json::Node;
use crate::trace::error::ReadResult;
use crate::trace::format::{Deliver, Extent, Format, Holds, Pieces, Registry};
use crate::trace::link::{Link, Search};
use crate::trace::logs::is_unmarked;
use crate::trace::logs::session::runs;
use crate::trace::spelling::type_of;

pub static FORMAT: Format = Format {
    id: "gemini-cli",
    title: "Gemini CLI",
    marks: |record, _| {
        let is_reply = || type_of(record) == b"gemini" && saved::is_message(record);
        (saved::is_header(record) || is_reply() || stream::is_start(record))
            .then_some(Extent::Piece)
    },
    weak_marks: |record, _| saved::is_message(record).then_some(Extent::Piece),
    pieces: Some(|context, _| Box::new(Logs { registry: context.registry, ..Logs::default() })),
    has_other_lines: true,
    places: &[("memoryScratchpad", Holds::Data)],
    is_companion: |path| {
        path.ends_with("logs.json") || path.ancestors().any(|it| it.ends_with("tool-outputs"))
    },
    link: Some(link),
    ..Format::BASE
};

fn link(header: Node, path: &Path) -> Option<Link> {
    let (id, folder) = (header.str("sessionId")?, path.parent()?);
    let is_sub_agent = saved::is_sub_agent(header);
    let chats = if is_sub_agent { folder.parent()? } else { folder };
    // The host makes a folder's name of the id in this way, so it cannot lead elsewhere.
    let own = chats.join(id.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_"));
    Some(Link {
        names: vec![own.display().to_string()],
        parents: Vec::from_iter(is_sub_agent.then(|| folder.display().to_string())),
        searches: vec![Search { folder: own, depth: 1, prefix: "" }],
    })
}

#[derive(Default)]
struct Logs<'a> {
    registry: Registry,
    saved: Vec<Saved<'a>>,
    streams: Vec<Stream<'a>>,
    is_in_stream: bool,
}

impl<'a> Pieces<'a> for Logs<'a> {
    fn claims(&self, record: Node) -> bool {
        let is_own = if self.is_in_stream { stream::is_line } else { saved::is_line };
        is_own(record) || is_unmarked(record, self.registry)
    }

    fn add(&mut self, line: Node<'_, 'a>) -> ReadResult {
        if saved::is_header(line) || saved::is_message(line) {
            self.is_in_stream = false;
            if self.saved.last().is_none_or(|last| last.ends_at(line)) {
                self.saved.push(Saved::new(line));
            }
        } else if stream::is_line(line) {
            self.is_in_stream = true;
            if self.streams.last().is_none_or(|last| last.ends_at(line)) {
                self.streams.push(Stream::new(line));
            }
        }
        match self.is_in_stream {
            true => self.streams.last_mut().map_or(Ok(()), |stream| stream.add(line)),
            false => self.saved.last_mut().map_or(Ok(()), |saved| saved.add(line)),
        }
    }

    fn runs(&self) -> usize {
        self.saved.len() + self.streams.len()
    }

    fn finish(self: Box<Self>, deliver: Deliver<'_, 'a>) {
        let saved = runs(self.saved.into_iter().map(Saved::finish).collect());
        let streamed = runs(self.streams.into_iter().map(Stream::finish).collect());
        saved.chain(streamed).for_each(|run| deliver(Ok((run, &FORMAT))));
    }
}
