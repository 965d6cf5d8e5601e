//! Text to tree.

pub mod ast;
mod errors;
mod fixes;
mod layout;
mod lexer;
mod parser;

pub use lexer::{one_line, spell_name};

use crate::diagnostic::Fault;
use crate::limits;

/// The statements that parse, and a fault for each that does not.
pub fn parse(text: &str) -> (Vec<ast::Statement<'_>>, Vec<Fault>) {
    let (tokens, mut faults) = layout::statements(&lexer::lex(text));
    let (statements, surprises) = parser::parse(&tokens);
    let shown = surprises.iter().take(limits::DIAGNOSTICS);
    faults.extend(shown.map(|surprise| errors::describe(surprise, &tokens, text)));
    (statements, faults)
}
