//! Hands each JSON document in a chunk to the reader of its format.

use super::chunks::{Chunk, Layout};
use super::dispatch;
use super::documents::documents;
use super::error::{Doubt, Problem, ReadError, Reading};
use super::foreign::other_content;
use super::format::{Extent, Format, Pieces};
use super::text::{Locator, Position, decode};
use crate::json::{Kind, Node};
use crate::limits;
use crate::run::Run;

/// A file with this many records before the first that is recognised is taken for no trace.
const MOST_DOUBTS: usize = 10_000;

/// A run that was read.
pub struct Found<'a> {
    pub run: Run<'a>,
    pub format: Format,
    /// Turns the run's offsets into positions in the file.
    pub locator: Locator<'a>,
}

type Sink<'s> = &'s mut dyn FnMut(Result<Found, ReadError>);

impl Chunk {
    pub fn read(self, sink: Sink) {
        let text = decode(self.bytes);
        let mut reader = Reader {
            sink,
            locator: Locator::new(text.as_bytes(), self.start),
            forced: self.format,
            whole: self.layout == Layout::Whole,
            held: None,
            doubts: (self.layout == Layout::Whole).then(Vec::new),
            delivered: false,
            pieces: 0,
            gave_up: false,
        };
        if reader.whole && is_empty(&text) {
            let empty = ReadError::new(None, "it is empty, so there is nothing to check");
            return (reader.sink)(Err(empty.doubting(Doubt::Unclear)));
        }
        documents(&text, self.layout == Layout::Items, |document| {
            match document {
                Ok(node) => reader.document(node),
                Err(problem) if reader.is_forgiven(&problem, &text) => {}
                Err(problem) => reader.doubt(problem, false),
            }
            !reader.gave_up
        });
        reader.finish(&text);
    }
}

struct Reader<'r, 'a> {
    sink: Sink<'r>,
    locator: Locator<'a>,
    forced: Option<Format>,
    whole: bool,
    /// The runs whose pieces are spread over this file's lines.
    held: Option<Box<dyn Pieces<'a> + 'a>>,
    /// Until something is recognised: what was not, and whether it was at least JSON.
    doubts: Option<Vec<(Problem, bool)>>,
    delivered: bool,
    pieces: usize,
    gave_up: bool,
}

impl<'a> Reader<'_, 'a> {
    fn document(&mut self, node: Node<'_, 'a>) {
        if !node.is(Kind::Array) {
            return self.record(node);
        }
        if node.items().next().is_some_and(|first| dispatch::is_run(first, self.forced)) {
            return node.items().for_each(|item| self.document(item));
        }
        // A list of steps, messages or spans is complete in itself.
        let known = node.items().find_map(|item| dispatch::detect_item(item, self.forced));
        let (format, mut pieces) = match (known, node.items().next()) {
            (None, Some(first)) => {
                return self.doubt(
                    Problem::expected("a run, a step or a message in this list", first),
                    true,
                );
            }
            (known, _) => (
                known.unwrap_or(Format::Native),
                known.unwrap_or(Format::Native).pieces(node.offset()),
            ),
        };
        self.recognised(format);
        let add =
            |(count, item)| pieces.add(item).and_then(|()| within_limits(&*pieces, count, item));
        match node.items().enumerate().try_for_each(add) {
            Ok(()) => pieces.finish(&mut |run| self.deliver(run)),
            Err(problem) => self.complain(problem),
        }
    }

    fn record(&mut self, node: Node<'_, 'a>) {
        let outcome = match self.held.as_mut().filter(|held| held.claims(node)) {
            Some(held) => held.add(node),
            None => match dispatch::detect(node, self.forced) {
                None => {
                    return self.doubt(Problem::expected("a run", node), true);
                }
                Some((format, Extent::Run)) => {
                    self.recognised(format);
                    return format.read(node, &mut |run| self.deliver(run));
                }
                Some((format, Extent::Piece)) if self.whole => {
                    self.recognised(format);
                    self.held.get_or_insert_with(|| format.pieces(node.offset())).add(node)
                }
                Some(_) => Err(Problem::at(
                    node,
                    "this is one piece of a run, but the lines above are whole runs",
                )),
            },
        };
        outcome.unwrap_or_else(|problem| self.complain(problem));
        self.pieces += 1;
        if let Some(Err(problem)) =
            self.held.as_deref().map(|held| within_limits(held, self.pieces, node))
        {
            (self.held, self.gave_up) = (None, true);
            self.complain(problem);
        }
    }

    fn deliver(&mut self, run: Reading<(Run<'a>, Format)>) {
        let (mut run, format) = match run {
            Ok(found) => found,
            Err(problem) => return self.complain(problem),
        };
        if run.events.len() > limits::RUN_EVENTS {
            let cause =
                format!("this run has more events than the limit of {}", limits::RUN_EVENTS);
            return self.complain(Problem { offset: run.offset as usize, cause });
        }
        self.delivered = true;
        run.line = Some(self.locator.locate(run.offset as usize).line);
        (self.sink)(Ok(Found { run, format, locator: self.locator }));
    }

    fn is_forgiven(&self, problem: &Problem, text: &str) -> bool {
        self.held.as_ref().is_some_and(|held| {
            let last_line = text.rfind('\n').map_or(0, |end| end + 1);
            problem.offset >= last_line && held.forgives(&text[last_line..])
        })
    }

    fn complain(&mut self, problem: Problem) {
        self.delivered = true;
        (self.sink)(Err(ReadError::new(Some(self.locator.locate(problem.offset)), problem.cause)));
    }

    fn doubt(&mut self, problem: Problem, is_json: bool) {
        match &mut self.doubts {
            Some(doubts) => {
                doubts.push((problem, is_json));
                self.gave_up = doubts.len() >= MOST_DOUBTS;
            }
            None => self.complain(problem),
        }
    }

    /// It is a trace, so what came before was at fault, unless this format has other kinds of line.
    fn recognised(&mut self, format: Format) {
        for (problem, is_json) in self.doubts.take().unwrap_or_default() {
            if !(is_json && format.has_other_lines()) {
                self.complain(problem);
            }
        }
    }

    fn finish(mut self, text: &str) {
        if let Some(held) = self.held.take() {
            held.finish(&mut |run| self.deliver(run));
        }
        let error = match self.doubts.take().and_then(|doubts| doubts.into_iter().next()) {
            Some((problem, is_json)) => {
                let position = Some(self.locator.locate(problem.offset));
                match other_content(text) {
                    Some(what) => ReadError::new(
                        Some(Position::START),
                        format!("this is not a trace: {what}"),
                    )
                    .doubting(Doubt::Foreign),
                    None if is_json => ReadError::new(
                        position,
                        format!("this is not a trace in a known format: {}", problem.cause),
                    )
                    .doubting(Doubt::Foreign),
                    None => ReadError::new(position, problem.cause).doubting(Doubt::Unclear),
                }
            }
            None if self.whole && !self.delivered => {
                ReadError::new(None, "it has no runs, so there is nothing to check")
            }
            None => return,
        };
        (self.sink)(Err(error));
    }
}

/// Refuses to hold more, once `count` pieces have come up to `piece`.
fn within_limits(held: &dyn Pieces, count: usize, piece: Node) -> Reading {
    if count <= limits::RUN_EVENTS && held.runs() <= limits::HELD_RUNS {
        return Ok(());
    }
    let limit = format!("{} events or {} runs", limits::RUN_EVENTS, limits::HELD_RUNS);
    Err(Problem::at(
        piece,
        format!(
            "this format has to be held in memory whole, and here it passes the limit of {limit}"
        ),
    ))
}

/// Nothing, or nothing but an empty list.
fn is_empty(text: &str) -> bool {
    let visible: String =
        text.chars().filter(|&c| !c.is_whitespace() && c != '\u{feff}').take(3).collect();
    visible.is_empty() || visible == "[]"
}
