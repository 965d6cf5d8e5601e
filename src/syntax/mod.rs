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

/// Whether a short text is nothing but statements.
pub fn looks_like_a_spec(text: &str) -> bool {
    if text.len() > limits::SPEC_BYTES / 16 {
        return false;
    }
    let (tokens, too_deep) = layout::statements(&lexer::lex(text));
    !tokens.is_empty() && too_deep.is_empty() && parser::parse(&tokens).1.is_empty()
}
