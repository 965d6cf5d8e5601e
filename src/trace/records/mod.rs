//! Hands each JSON document in a chunk to the reader of its format, and audits what that leaves.

mod joined;

use super::audit::{self, Leftover};
use super::chunk::{Chunk, Layout};
use super::denials;
use super::documents::documents;
use super::error::{InputKind, Problem, ReadError, ReadResult};
use super::foreign::other_content;
use super::format::{Context, Extent, Format, Pieces, RunName};
use super::join::Extracted;
use super::options::ReadOptions;
use super::registry::{self, FORMATS};
use super::results;
use super::text::{Locator, Position, as_text};
use crate::json::{Kind, Node, mend_surrogates};
use crate::limits;
use crate::run::Run;

/// A run that was read.
pub struct LocatedRun<'a> {
    pub run: Run<'a>,
    pub format: &'static Format,
    /// Turns the run's offsets into positions in the file.
    pub locator: Locator<'a>,
}

type Sink<'s> = &'s mut dyn FnMut(Result<LocatedRun, ReadError>);
type Read<'a> = ReadResult<(Run<'a>, &'static Format)>;

impl Chunk {
    /// Returns the pieces of the runs that may go on elsewhere.
    pub fn read(mut self, sink: Sink) -> Extracted {
        if self.may_have_surrogates {
            mend_surrogates(&mut self.bytes);
        }
        let text = as_text(&self.bytes);
        let whole = self.layout == Layout::Whole;
        let streamed = if let Layout::Pieces(format) = self.layout { Some(format) } else { None };
        let starts_file = self.parts.first().is_some_and(|part| part.start == Position::START);
        let mut reader = Reader {
            sink,
            locator: Locator::new(text.as_bytes(), &self.parts),
            options: &self.options,
            whole,
            streamed,
            held: Vec::new(),
            extracted: Extracted::default(),
            leftovers: Vec::new(),
            deferred: (whole || (streamed.is_some() && starts_file)).then(Vec::new),
            delivered: false,
            pieces: 0,
            gave_up: false,
        };
        if let Some(joined) = self.joined {
            reader.joined(&text, joined);
            return reader.extracted;
        }
        if reader.whole && is_empty(&text) {
            let empty = ReadError::new(None, "it is empty, so there is nothing to check");
            (reader.sink)(Err(empty.in_input(InputKind::Unclear)));
            return reader.extracted;
        }
        if let Some(format) = streamed.filter(|_| !starts_file) {
            reader.held.extend(format.pieces.map(|it| (format, it(reader.context(format), 0))));
        }
        documents(&text, self.layout == Layout::Items, |document| {
            match document {
                Ok(node) => reader.document(node),
                Err(problem) if reader.is_forgiven(&problem, &text) => {}
                Err(problem) => reader.defer(problem, false),
            }
            !reader.gave_up
        });
        reader.finish(&text);
        reader.extracted
    }
}

struct Reader<'r, 'a> {
    sink: Sink<'r>,
    locator: Locator<'a>,
    options: &'a ReadOptions,
    whole: bool,
    /// The format of the file, if all its pieces go to a spool.
    streamed: Option<&'static Format>,
    /// For each format, the runs whose pieces are spread over this file's lines. The latest is last.
    held: Vec<(&'static Format, Box<dyn Pieces<'a> + 'a>)>,
    extracted: Extracted,
    /// What the audit found in those pieces, and in records that nothing read.
    leftovers: Vec<Leftover>,
    /// Until something is recognised: what was not, and whether it was at least JSON.
    deferred: Option<Vec<(Problem, bool)>>,
    delivered: bool,
    pieces: usize,
    gave_up: bool,
}

impl<'a> Reader<'_, 'a> {
    fn context(&self, format: &'static Format) -> Context<'a> {
        Context { format, registry: FORMATS, options: self.options }
    }

    fn document(&mut self, node: Node<'_, 'a>) {
        if node.is_one_line() {
            self.locator.enter_line(node.offset(), node.offset() + node.raw_bytes().len());
        }
        if !node.is(Kind::Array) || registry::detect(node, self.options).is_some() {
            return self.record(node);
        }
        let first = node.items().next();
        if first.is_some_and(|first| registry::is_run(first, self.options)) {
            return node.items().for_each(|item| self.document(item));
        }
        // A list of steps, messages or spans is complete in itself.
        let Some(format) = registry::detect_list(node, self.options) else {
            return self.unknown(
                node,
                Problem::expected("a run, a step or a message in this list", first.unwrap_or(node)),
            );
        };
        let Some(gather) = format.pieces else { return self.unsupported(node, format) };
        self.recognised(format);
        if let Some(split) = format.split {
            let list = self.locator.locate(node.offset());
            return node.items().for_each(|item| self.cut(item, format, split, list));
        }
        let mut pieces = gather(self.context(format), node.offset());
        let add =
            |(count, item)| pieces.add(item).and_then(|()| within_limits(&*pieces, count, item));
        let mut runs = Vec::new();
        match node.items().enumerate().try_for_each(add) {
            Ok(()) => pieces.finish(&mut |run| runs.push(run)),
            Err(problem) => runs.push(Err(problem)),
        }
        self.audit(node, format, runs);
    }

    fn record(&mut self, node: Node<'_, 'a>) {
        if self.gave_up {
            return;
        }
        if self.held.last().is_some_and(|(_, held)| held.claims(node)) {
            return self.piece(node);
        }
        let Some((format, extent)) = registry::detect(node, self.options) else {
            return self.unknown(node, Problem::expected("a run", node));
        };
        match (extent, format.read, format.pieces) {
            (Extent::Run, Some(read), _) => {
                self.recognised(format);
                let mut runs = Vec::new();
                read(node, self.context(format), &mut |run| runs.push(run));
                self.audit(node, format, runs);
            }
            (Extent::Piece, _, Some(gather)) if self.whole || self.streamed.is_some() => {
                self.recognised(format);
                // Home-made steps and chat messages may be mixed.
                let is_same =
                    |held: &Format| held == format || (held.is_generic && format.is_generic);
                let held = match self.held.iter().position(|(held, _)| is_same(held)) {
                    Some(index) => self.held.remove(index),
                    None => (format, gather(self.context(format), node.offset())),
                };
                self.held.push(held);
                self.piece(node);
            }
            (Extent::Piece, _, Some(_)) => self.complain(Problem::at(
                node,
                "this is one piece of a run, but the lines above are whole runs",
            )),
            _ => self.unsupported(node, format),
        }
    }

    /// Gives a record to the latest gatherer.
    fn piece(&mut self, node: Node<'_, 'a>) {
        let Some((format, held)) = self.held.last_mut() else { return };
        if let (format, Some(split)) = (*format, format.split) {
            return self.cut(node, format, split, Position { line: 0, column: 0 });
        }
        if self.streamed.is_some() {
            let (format, run) = (*format, held.run_name(node));
            return match run.unwrap_or_else(|| Ok(RunName::default())) {
                Ok(run) => self.extracted.add_line(
                    format,
                    node.raw(),
                    run,
                    self.locator.locate(node.offset()),
                ),
                Err(problem) => self.complain(problem),
            };
        }
        self.pieces += 1;
        let outcome = held.add(node);
        if let Err(problem) = within_limits(&**held, self.pieces, node) {
            (self.held, self.gave_up) = (Vec::new(), true);
            return self.complain(problem);
        }
        match outcome {
            Ok(()) => audit::find(node, &[format], &mut self.leftovers),
            Err(problem) => self.complain(problem),
        }
    }

    /// Delivers the runs that one document held.
    fn audit(&mut self, node: Node, format: &Format, runs: Vec<Read<'a>>) {
        let mut leftovers = Vec::new();
        if let Some((_, dialect)) = runs.iter().flatten().next() {
            audit::find(node, &[format, dialect], &mut leftovers);
        }
        self.deliver_all(runs, leftovers);
    }

    /// A leftover belongs to the run that was nearest above it in the text.
    fn deliver_all(&mut self, runs: Vec<Read<'a>>, leftovers: Vec<Leftover>) {
        if leftovers.is_empty() || runs.len() == 1 {
            return runs.into_iter().for_each(|run| self.deliver(run, &leftovers));
        }
        let mut owners = Vec::new();
        for (index, read) in runs.iter().enumerate() {
            match read {
                Ok((run, _)) => {
                    let offsets = run.events.iter().map(|event| event.offset).chain([run.offset]);
                    owners.extend(offsets.map(|offset| (offset as usize, index)));
                }
                Err(problem) => owners.push((problem.offset, index)),
            }
        }
        owners.sort_unstable();
        let mut shares = Vec::from_iter(runs.iter().map(|_| Vec::new()));
        for leftover in leftovers {
            let above = owners.partition_point(|&(offset, _)| offset <= leftover.offset);
            if let Some(&(_, owner)) = owners.get(above.saturating_sub(1)) {
                shares[owner].push(leftover);
            }
        }
        runs.into_iter().zip(shares).for_each(|(run, share)| self.deliver(run, &share));
    }

    fn deliver(&mut self, run: Read<'a>, leftovers: &[Leftover]) {
        let (mut run, format) = match run {
            Ok(found) => found,
            Err(problem) => return self.complain(problem),
        };
        if run.events.len() > limits::RUN_EVENTS {
            let cause =
                format!("this run has more events than the limit of {}", limits::RUN_EVENTS);
            return self.complain(Problem { offset: run.offset as usize, cause });
        }
        audit::settle(&mut run, format, leftovers);
        run.unread.sort_by_key(|unread| unread.offset);
        if let Some(unread) = run.unread.first().filter(|_| run.steps().next().is_none()) {
            let cause = format!(
                "this run has {}, and no step that trajc can read (it was taken for: {})",
                unread.what, format.title
            );
            return self.refuse(unread.offset as usize, cause);
        }
        results::mark_failures(&mut run);
        denials::set_aside(&mut run, self.options.attempts);
        self.delivered = true;
        run.line = Some(self.locator.locate(run.offset as usize).line);
        let mut locator = self.locator;
        run.unread.iter_mut().for_each(|it| it.line = locator.locate(it.offset as usize).line);
        (self.sink)(Ok(LocatedRun { run, format, locator: self.locator }));
    }

    fn is_forgiven(&self, problem: &Problem, text: &str) -> bool {
        self.held.last().is_some_and(|(_, held)| {
            let last_line = text.rfind('\n').map_or(0, |end| end + 1);
            problem.offset >= last_line && held.forgives(&text[last_line..])
        })
    }

    fn error(&mut self, offset: usize, cause: String) -> ReadError {
        let error = ReadError::new(Some(self.locator.locate(offset)), cause);
        error.in_part(self.locator.file(offset))
    }

    fn complain(&mut self, problem: Problem) {
        self.delivered = true;
        let error = self.error(problem.offset, problem.cause);
        (self.sink)(Err(error));
    }

    /// For calls that are well formed, in a way that trajc does not read.
    fn refuse(&mut self, offset: usize, cause: String) {
        self.delivered = true;
        let error = self.error(offset, cause).in_input(InputKind::Unsupported);
        (self.sink)(Err(error));
    }

    fn unsupported(&mut self, node: Node, format: &Format) {
        // One refusal is enough for a file that has had nothing else.
        self.gave_up = self.deferred.take().is_some();
        self.refuse(
            node.offset(),
            format!("this is in the format of {}, which trajc does not read", format.title),
        );
    }

    /// Takes a record in no known format.
    fn unknown(&mut self, node: Node, problem: Problem) {
        let mut leftovers = Vec::new();
        audit::find(node, &[], &mut leftovers);
        match (&self.deferred, leftovers.first()) {
            (None, Some(first)) => self.refuse(first.offset, no_known_format(first)),
            _ => {
                self.leftovers.append(&mut leftovers);
                self.defer(problem, true);
            }
        }
    }

    fn defer(&mut self, problem: Problem, is_json: bool) {
        match &mut self.deferred {
            Some(deferred) => {
                deferred.push((problem, is_json));
                self.gave_up = deferred.len() >= limits::UNRECOGNISED_RECORDS;
            }
            None => self.complain(problem),
        }
    }

    /// It is a trace, so what came before was at fault, unless this format has other kinds of line.
    fn recognised(&mut self, format: &Format) {
        let Some(deferred) = self.deferred.take() else { return };
        if !format.has_other_lines {
            self.leftovers.clear();
        }
        for (problem, is_json) in deferred {
            if !(is_json && format.has_other_lines) {
                self.complain(problem);
            }
        }
    }

    fn finish(&mut self, text: &str) {
        if self.streamed.is_some() {
            self.held.clear();
        }
        if self.streamed.is_some() || self.extracted.has_pieces() {
            self.delivered = true;
            self.pass_on_leftovers();
        }
        let (mut runs, leftovers) = (Vec::new(), std::mem::take(&mut self.leftovers));
        std::mem::take(&mut self.held)
            .into_iter()
            .for_each(|(_, held)| held.finish(&mut |run| runs.push(run)));
        if let (true, Some(first)) = (runs.is_empty(), leftovers.first()) {
            return self.refuse(first.offset, no_known_format(first));
        }
        self.deliver_all(runs, leftovers);
        let error = match self.deferred.take().and_then(|deferred| deferred.into_iter().next()) {
            Some((problem, is_json)) => match other_content(text) {
                Some(what) => {
                    ReadError::new(Some(Position::START), format!("this is not a trace: {what}"))
                        .in_input(if text.starts_with("PK") {
                            InputKind::OtherJson
                        } else {
                            InputKind::NotJson
                        })
                }
                None if is_json => {
                    let cause = format!("this is not a trace in a known format: {}", problem.cause);
                    self.error(problem.offset, cause).in_input(InputKind::OtherJson)
                }
                None => self.error(problem.offset, problem.cause).in_input(InputKind::Unclear),
            },
            None if self.whole && !self.delivered => {
                ReadError::new(None, "it has no runs, so there is nothing to check")
            }
            None => return,
        };
        (self.sink)(Err(error));
    }
}

fn no_known_format(leftover: &Leftover) -> String {
    format!("this has {}, in a format that trajc does not read", leftover.describe())
}

/// Refuses to hold more, once `count` pieces have come up to `piece`.
fn within_limits(held: &dyn Pieces, count: usize, piece: Node) -> ReadResult {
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
