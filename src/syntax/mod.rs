//! Text to tree, and text to formatted text.

pub mod ast;
mod errors;
mod fixes;
mod format;
#[cfg(test)]
mod grammar_files;
mod layout;
mod lexer;
mod parser;
mod read;
mod spacing;

pub use fixes::rule_against;
pub use format::{format, format_named};
pub use lexer::{one_line, spell_key, spell_name};
pub use read::{looks_like_a_spec, parse, sources};
