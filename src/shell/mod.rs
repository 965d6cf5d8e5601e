//! What a shell script does, for `sh`, `writes` and `reads`.
//!
//! `parser` makes a `tree` of the text, and `script` follows it as a shell would. Each simple
//! `command` is split into an `invocation` for each program in it, by the table in `programs`.
//! A `pattern` is split in the same way and compared with those, and `files` finds their files.

mod braces;
mod command;
mod files;
mod hidden;
mod invocation;
mod parser;
pub mod patch;
pub mod path;
mod pattern;
mod programs;
mod script;
mod tree;

pub use self::braces::expand_braces;
pub use self::command::Command;
pub use self::hidden::HiddenBy;
pub use self::pattern::CommandPattern;
pub use self::script::{Action, ActionKind, Script};
