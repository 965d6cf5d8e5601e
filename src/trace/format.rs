//! What a format's entry in the registry provides.

use std::borrow::Cow;
use std::path::Path;

use super::builder::Builder;
use super::error::ReadResult;
use super::link::Link;
use super::options::ReadOptions;
use crate::json::Node;
use crate::run::{Run, Status};

/// All that trajc knows of one format. An entry names what it has, and ends in `..Format::BASE`.
pub struct Format {
    /// Its name for `--from`.
    pub id: &'static str,
    /// Its name in prose.
    pub title: &'static str,
    /// Recognises a record by what no format later in the registry has.
    pub marks: Marks,
    /// Recognises a record by common keys. It is tried when no format's `marks` fit.
    pub weak_marks: Marks,
    /// Recognises a list that is one piece of a run, as Python writes a tuple.
    pub is_tuple: fn(Node) -> bool,
    /// Reads a record that is one run or more. A format with no reader is refused by name.
    pub read: Option<for<'a> fn(Node<'_, 'a>, Context, Deliver<'_, 'a>)>,
    /// Starts to gather pieces, the first of which is at this offset.
    pub pieces: Option<Gather>,
    /// Cuts a record into pieces, if one run's may be anywhere in the input. `pieces` then gets
    /// those of one run.
    pub split: Option<Split>,
    /// The keys of the lists that a record may be cut in, if it is long. It is then read several
    /// times, each with some of the items and with all else. With `split`, they may be nested.
    pub long_lists: &'static [&'static str],
    /// Whether its logs have lines that are no part of a run.
    pub has_other_lines: bool,
    /// Where it keeps what looks like a call and is no new step. A place is a key, or several
    /// joined by `/`, at any depth. Lists on the way do not count.
    pub places: &'static [(&'static str, Holds)],
    /// Whether the program that writes it never runs a call that a model wrote as text.
    pub ignores_text_calls: bool,
    /// Whether a file that is no trace is one that the same tool writes beside its traces.
    pub is_companion: fn(&Path) -> bool,
    /// Lays out a zip archive with these members as one record, if it is this format's.
    pub archive: fn(&[&str]) -> Option<ArchiveLayout>,
    /// Ties a file to others of its run, given a record at its head and its absolute path.
    pub link: Option<fn(Node, &Path) -> Option<Link>>,
    /// How it writes chat messages, if in a way of its own.
    pub dialect: Option<Dialect>,
    /// Whether a dialect that is found in its messages is the better name for a run.
    pub is_generic: bool,
}

pub type Gather = for<'a> fn(Context<'a>, usize) -> Box<dyn Pieces<'a> + 'a>;
pub type Marks = fn(Node, Registry) -> Option<Extent>;

impl Format {
    pub const BASE: Self = Self {
        id: "",
        title: "",
        marks: |_, _| None,
        weak_marks: |_, _| None,
        is_tuple: |_| false,
        read: None,
        pieces: None,
        split: None,
        long_lists: &[],
        has_other_lines: false,
        places: &[],
        ignores_text_calls: false,
        is_companion: |_| false,
        archive: |_| None,
        link: None,
        dialect: None,
        is_generic: false,
    };

    pub fn is_readable(&self) -> bool {
        self.read.is_some() || self.pieces.is_some()
    }
}

impl PartialEq for Format {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl std::fmt::Debug for Format {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.id)
    }
}

/// Formats, in the order in which their marks are tried.
pub type Registry = &'static [&'static Format];

/// How much of a run one JSON record is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    /// One run or more, complete.
    Run,
    /// A step, a message, a span or a log line.
    Piece,
}

/// The parts of an archive in order, or why it cannot be read.
pub type ArchiveLayout = Result<Vec<ArchivePart>, String>;

/// A stretch of the text that an archive stands for.
pub enum ArchivePart {
    Text(&'static str),
    /// The content of the member with this index.
    Member(usize),
}

/// What a format keeps in one of its places.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holds {
    Definitions,
    /// The calls that a test case asks for.
    Expected,
    /// Calls that are recorded elsewhere too. One whose tool is not in the run is still reported.
    Copies,
    /// Anything else that is not this run's doing, such as a tool's own data or earlier turns.
    Data,
}

/// What a reader is given beside its records. `'a` is the lifetime of the text that they are in.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    /// The format that the record was taken for.
    pub format: &'static Format,
    pub registry: Registry,
    pub options: &'a ReadOptions,
}

/// Takes each run that a reader finds, with the format that it turned out to be in.
pub type Deliver<'d, 'a> = &'d mut dyn FnMut(ReadResult<(Run<'a>, &'static Format)>);

/// Calls its last argument with each piece in a record. It fails on a record of another format.
pub type Split =
    for<'t, 'a> fn(Node<'t, 'a>, &ReadOptions, &mut dyn FnMut(Piece<'t, 'a>)) -> ReadResult;

pub struct Piece<'t, 'a> {
    pub node: Node<'t, 'a>,
    /// The id of its run. Pieces with none are one run with the rest of their record, list or file.
    pub key: Option<Cow<'a, str>>,
    pub link: Option<SharedId>,
}

/// Keys that share a link are one run.
pub struct SharedId {
    pub id: String,
    /// Of a key's links only those with the lowest rank count, as a session may hold many threads.
    pub rank: usize,
}

/// What a line says of the run that it is in. The texts are only compared.
#[derive(Default)]
pub struct RunName {
    pub ids: String,
    /// If it is empty and the line above has the same `ids`, it is that line's.
    pub conversation: String,
}

/// Gathers runs whose pieces come one at a time.
pub trait Pieces<'a> {
    /// Whether this record is surely another piece, so that detection can be skipped.
    fn claims(&self, record: Node) -> bool;
    fn add(&mut self, piece: Node<'_, 'a>) -> ReadResult;
    /// Says that the next pieces of a joined run have another key.
    fn next_key(&mut self) {}
    /// The run of a piece, if each run can be read apart from the rest of its file. A long file
    /// is then not held whole.
    fn run_name(&self, _piece: Node) -> Option<ReadResult<RunName>> {
        None
    }
    /// How many runs it holds.
    fn runs(&self) -> usize;
    /// Whether a file may end in this unfinished line.
    fn forgives(&self, _last_line: &str) -> bool {
        false
    }
    fn finish(self: Box<Self>, deliver: Deliver<'_, 'a>);
}

/// What a vendor adds to the common shape of chat messages. Logs mix dialects freely, so the
/// shared reader in `chat` asks each of them.
pub struct Dialect {
    /// The messages in the body of a request.
    pub request: for<'t, 'a> fn(Node<'t, 'a>, Registry) -> Option<Node<'t, 'a>>,
    /// The message, or the list of them, in the body of a response.
    pub response: for<'t, 'a> fn(Node<'t, 'a>, Registry) -> Option<Node<'t, 'a>>,
    /// The reader for an item that stands among messages and has no `role`.
    pub item: fn(Node) -> Option<ReadNode>,
    /// What a block of a message's content is.
    pub block: for<'t, 'a> fn(Node<'t, 'a>) -> Option<Block<'t, 'a>>,
    /// A list of calls that a message has beside its `tool_calls`.
    pub more_calls: for<'t, 'a> fn(Node<'t, 'a>) -> Option<Node<'t, 'a>>,
    /// A list of blocks that a message has beside its content.
    pub more_blocks: for<'t, 'a> fn(Node<'t, 'a>) -> Option<Node<'t, 'a>>,
}

impl Dialect {
    pub const BASE: Self = Self {
        request: |_, _| None,
        response: |_, _| None,
        item: |_| None,
        block: |_| None,
        more_calls: |_| None,
        more_blocks: |_| None,
    };
}

pub type ReadNode = for<'a> fn(&mut Builder<'a>, Node<'_, 'a>, &mut Turn<'a>) -> ReadResult;

#[derive(Clone, Copy)]
pub enum Block<'t, 'a> {
    Text(Node<'t, 'a>),
    /// It wraps another block, or a list of them.
    Wrapper(Node<'t, 'a>),
    /// The calls from here to the next such block are one batch. It may wrap the first blocks.
    Batch(Option<Node<'t, 'a>>),
    /// A call that the message's `tool_calls` may list as well.
    Call(Node<'t, 'a>),
    /// A call that is listed nowhere else, and may carry its own result.
    OwnCall(Node<'t, 'a>, ReadNode),
    Result(Node<'t, 'a>, ReadNode),
    /// It is about tools, and is neither a call nor a result.
    Nothing,
}

/// What a reader knows of a message from outside it.
pub struct Turn<'a> {
    /// The format so far. A dialect's mark makes it more exact.
    pub format: &'static Format,
    /// The formats whose dialects may occur.
    pub dialects: Registry,
    /// Calls in several messages with this label are one batch. Without it, each message is one.
    pub batch: Option<Cow<'a, str>>,
    /// Tells text that a program put in a user message from what a person said.
    pub is_injected: fn(&str) -> bool,
    pub counts_tokens: bool,
    /// The status of a tool's message that states none: ok, if the format marks each failure.
    pub unstated: Status,
    /// Whether an assistant's message with nothing in it is still an event.
    pub keeps_empty: bool,
}

impl Turn<'_> {
    pub fn new(format: &'static Format, dialects: Registry) -> Self {
        Self {
            format,
            dialects,
            batch: None,
            is_injected: |_| false,
            counts_tokens: true,
            unstated: Status::Unset,
            keeps_empty: false,
        }
    }

    pub fn notice(&mut self, dialect: &'static Format) {
        if self.format.is_generic {
            self.format = dialect;
        }
    }
}

/// Each format that has a dialect, with that dialect.
pub fn dialects(registry: Registry) -> impl Iterator<Item = (&'static Format, &'static Dialect)> {
    registry.iter().filter_map(|format| Some((*format, format.dialect.as_ref()?)))
}
