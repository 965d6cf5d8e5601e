//! Text to tree, and text to formatted text.
//!
//! 1. `lexer` makes tokens. It never fails, so a stray character spoils only its own statement.
//! 2. `layout` decides where statements end, so that the grammar need not know of line breaks.
//! 3. `parser` makes the `ast`, and skips a broken statement up to its end.
//! 4. `errors` words each parse error, and `fixes` tries small edits until one parses.
//!
//! `format` and `spacing` work on tokens and not on the tree, which has no comments.

pub mod ast;
mod errors;
mod fixes;
mod format;
#[cfg(test)]
mod grammar_files;
mod layout;
mod lexer;
mod next;
mod parser;
mod read;
mod reuse_errors;
mod spacing;
pub mod test_lines;
mod walk;

pub use fixes::rule_against;
pub use format::{format, format_named};
pub use lexer::{FACTS, Token, is_literal, one_line, spell_key, spell_name};
pub use next::{Next, Wanted, next, statement_at};
pub use read::{check_size, looks_like_a_spec, parse, uses};
