//! Finds the JSON documents in a chunk, and hands each to the reader of its format.

use super::ReadError;
use super::chunks::{Chunk, Layout};
use super::encoding::other_content;
use super::error::{Doubt, Problem, Reading};
use super::format::{self, Extent, Format, Pieces};
use super::text::{Locator, NOT_TEXT, decode};
use crate::json::{Kind, Node, SyntaxError, Tape};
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

pub type Sink<'s> = &'s mut dyn FnMut(Result<Found, ReadError>);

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

/// Whether the first record that is recognised is a run or a piece of one.
pub fn first_extent(text: &str, forced: Option<Format>) -> Option<Extent> {
    let mut extent = None;
    documents(text, false, |document| {
        extent = match document {
            Ok(node) if node.is(Kind::Array) => Some(Extent::Run),
            Ok(node) => format::detect(node, forced).map(|(_, extent)| extent),
            Err(_) => None,
        };
        extent.is_none()
    });
    extent
}

/// Shows `visit` each document until it returns `false`. After a broken one, the search goes on at
/// the next line that starts with a bracket.
fn documents<'a>(
    text: &'a str,
    commas: bool,
    mut visit: impl FnMut(Reading<Node<'_, 'a>>) -> bool,
) {
    let (mut tape, mut at) = (Tape::default(), 0);
    let is_gap = |c: char| c.is_ascii_whitespace() || c == '\u{feff}' || (commas && c == ',');
    loop {
        at = text.len() - text[at..].trim_start_matches(is_gap).len();
        if at == text.len() {
            return;
        }
        let document = match tape.read(text, at) {
            Ok(end) => {
                at = end;
                Ok(tape.root(text))
            }
            Err(error) => {
                let next = if commas { text.len() } else { next_document(text, at, &error) };
                let problem = not_json(text, at, next, &error);
                at = next;
                Err(problem)
            }
        };
        if !visit(document) {
            return;
        }
    }
}

#[cold]
fn next_document(text: &str, start: usize, error: &SyntaxError) -> usize {
    let mut lines =
        memchr::memchr_iter(b'\n', &text.as_bytes()[start..]).map(|found| start + found + 1);
    // One array may have an item at the start of each line.
    let is_item = |line: usize| {
        let before = text[start..line].trim_end();
        line <= error.offset && before.starts_with('[') && (before == "[" || before.ends_with(','))
    };
    lines.find(|&line| text[line..].starts_with(['{', '[']) && !is_item(line)).unwrap_or(text.len())
}

#[cold]
fn not_json(text: &str, start: usize, next: usize, error: &SyntaxError) -> Problem {
    let end = start + text[start..next].trim_end().len();
    // A line that stops short is noticed on the next one, but it is the one to name.
    let is_cut_off = error.cut_off || (error.offset >= end && !error.cause.contains("limit"));
    let cause = match text.as_bytes().get(error.offset) {
        _ if is_cut_off => "this JSON is cut off before its end".to_owned(),
        Some(&NOT_TEXT) => "this is not UTF-8 text; save the file as UTF-8".to_owned(),
        Some(b'\'') => {
            "this is not valid JSON: strings take double quotes (in Python, use `json.dumps`)"
                .to_owned()
        }
        _ if error.cause.contains("limit") => format!("this JSON is too large: {}", error.cause),
        _ => format!("this is not valid JSON: {}", error.cause),
    };
    Problem { offset: error.offset.min(end), cause }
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
        if node.items().next().is_some_and(|first| format::is_run(first, self.forced)) {
            return node.items().for_each(|item| self.document(item));
        }
        // A list of steps, messages or spans is complete in itself.
        let known = node.items().find_map(|item| format::detect_item(item, self.forced));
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
            None => match format::detect(node, self.forced) {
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
                        Some(super::Position::START),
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
