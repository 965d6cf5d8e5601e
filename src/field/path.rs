//! A field as data: where it starts, and the path from there.

use std::fmt;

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
    Each,
}

/// The arguments that `sh` reads.
pub const SCRIPT_ARGUMENTS: [&str; 2] = ["command", "cmd"];

impl Root {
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
        let mut text = match (self.root, self.path.first()) {
            (Root::Args, Some(Segment::Key(_))) => String::new(),
            _ => ROOTS.iter().filter(|(_, root)| *root == self.root).map(|row| row.0).collect(),
        };
        for segment in &self.path {
            match segment {
                Segment::Key(key) => {
                    text.push_str(if text.is_empty() { "" } else { "." });
                    text.push_str(&spell_key(key));
                }
                Segment::Index(index) => text.push_str(&format!("[{index}]")),
                Segment::Each => text.push_str("[*]"),
            }
        }
        f.write_str(&text)
    }
}
