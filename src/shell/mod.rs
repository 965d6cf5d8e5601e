//! What a shell script runs, for `sh("git push --force")`.
//!
//! `parser` makes a `tree` of the text. `script` takes its simple commands, looks through
//! `wrappers` for the programs and the further scripts that they run, and tries a `pattern` on each.

mod parser;
mod pattern;
mod script;
mod tree;
mod wrappers;

pub use self::pattern::CommandPattern;
pub use self::script::{Script, commands};
