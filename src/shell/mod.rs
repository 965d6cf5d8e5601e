//! What a shell script runs, for `sh("git push --force")`.
//!
//! `parser` makes a `tree` of the text. `script` takes its simple commands, looks through
//! `wrappers` for the programs and the further scripts that they run, and tries a `pattern` on each.

mod hidden;
mod parser;
mod pattern;
mod script;
mod tree;
mod wrappers;

pub use self::hidden::HiddenBy;
pub use self::pattern::{CommandPattern, CommandPattern as Pattern};
pub use self::script::{Command, Script, commands};
