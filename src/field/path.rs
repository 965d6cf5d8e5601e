//! A field as data: where it starts, and the path from there.

use std::fmt;

use crate::json::{Kind, Node};
use crate::syntax::spell_key;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Field {
    pub root: Root,
    pub path: Vec<Segment>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Root {
    Name,
    Type,
    Args,
    Result,
    Status,
    Code,
    Message,
    Duration,
    Agent,
    Depth,
    BatchSize,
    Text,
    Writes,
    Reads,
    Cwd,
    Time,
    /// Present if the call never ended. No spec can write it: the prover spells out statuses with it.
    Unfinished,
    Fact(Fact),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Fact {
    Output,
    Input,
    Grade,
    Case,
    Cost,
    Tokens,
    Duration,
    Meta,
}

pub const ROOTS: &[(&str, Root)] = &[
    ("@name", Root::Name),
    ("@type", Root::Type),
    ("@args", Root::Args),
    ("@result", Root::Result),
    ("@status", Root::Status),
    ("@code", Root::Code),
    ("@message", Root::Message),
    ("@duration", Root::Duration),
    ("@agent", Root::Agent),
    ("@depth", Root::Depth),
    ("@batch_size", Root::BatchSize),
    ("@text", Root::Text),
    ("@writes", Root::Writes),
    ("@reads", Root::Reads),
    ("@cwd", Root::Cwd),
    ("@time", Root::Time),
    ("output", Root::Fact(Fact::Output)),
    ("input", Root::Fact(Fact::Input)),
    ("grade", Root::Fact(Fact::Grade)),
    ("case", Root::Fact(Fact::Case)),
    ("cost", Root::Fact(Fact::Cost)),
    ("tokens", Root::Fact(Fact::Tokens)),
    ("duration", Root::Fact(Fact::Duration)),
    ("meta", Root::Fact(Fact::Meta)),
];

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Segment {
    Key(String),
    Index(usize),
    /// `[-1]` is `FromEnd(1)`.
    FromEnd(usize),
    Each,
}

/// The arguments that `sh` reads.
pub const SCRIPT_ARGUMENTS: [&str; 2] = ["command", "cmd"];

impl Segment {
    /// The index that `2` or `-1` spells.
    pub fn index(text: &str) -> Option<Self> {
        let index: i64 = text.parse().ok()?;
        let size = usize::try_from(index.unsigned_abs()).ok()?;
        Some(if index < 0 { Self::FromEnd(size) } else { Self::Index(size) })
    }
}

impl Root {
    /// A result may rightly be prose, or a list, where another is an object.
    pub fn is_free_form(self) -> bool {
        matches!(self, Self::Result | Self::Fact(Fact::Output | Fact::Input))
    }

    /// Whether it is a list of paths, which a spec may write with no `[*]`.
    pub fn is_files(self) -> bool {
        matches!(self, Self::Writes | Self::Reads)
    }
}

impl Field {
    pub fn whole(root: Root) -> Self {
        Self { root, path: Vec::new() }
    }

    /// Whether it is known only once the call has ended.
    pub fn is_outcome(&self) -> bool {
        matches!(
            self.root,
            Root::Result | Root::Status | Root::Code | Root::Message | Root::Duration
        )
    }

    pub fn is_fact(&self) -> bool {
        matches!(self.root, Root::Fact(_))
    }
}

/// As a spec would write it.
impl fmt::Display for Field {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let path = spell_path(&self.path);
        match (self.root, path.strip_prefix('.')) {
            (Root::Args, Some(path)) => f.write_str(path),
            _ => {
                let root = ROOTS.iter().find(|(_, root)| *root == self.root);
                write!(f, "{}{path}", root.map_or("", |row| row.0))
            }
        }
    }
}

/// `.items[*].sku`
pub fn spell_path(path: &[Segment]) -> String {
    let spell = |segment: &Segment| match segment {
        Segment::Key(key) => format!(".{}", spell_key(key)),
        Segment::Index(index) => format!("[{index}]"),
        Segment::FromEnd(index) => format!("[-{index}]"),
        Segment::Each => "[*]".to_owned(),
    };
    path.iter().map(spell).collect()
}

/// Shows `visit` each value that `path` leads to, or stops at, with what is left of the path there.
pub fn walk<'p>(
    node: Node,
    path: &'p [Segment],
    visit: &mut impl FnMut(Node, &'p [Segment]) -> bool,
) -> bool {
    let Some((segment, rest)) = path.split_first() else { return visit(node, path) };
    let mut inside = |node| walk(node, rest, visit);
    match (segment, node.kind()) {
        (Segment::Key(key), Kind::Object) => node.member(key).is_some_and(inside),
        (Segment::Index(index), Kind::Array) => node.items().nth(*index).is_some_and(inside),
        (Segment::FromEnd(index), Kind::Array) => {
            let index = node.items().count().checked_sub(*index);
            index.and_then(|index| node.items().nth(index)).is_some_and(inside)
        }
        (Segment::Each, Kind::Array | Kind::Object) => node.children().any(&mut inside),
        _ => visit(node, path),
    }
}
