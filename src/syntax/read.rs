//! Takes a text through the lexer, the layout and the parser.

use std::sync::Arc;

use super::{ast, errors, layout, lexer, parser};
use crate::diagnostic::{CompileError, Fault, Source};
use crate::limits;

/// A spec's text as diagnostics count it, unless it is too large to read.
pub fn source(name: &str, text: &str) -> Result<Arc<Source>, CompileError> {
    if text.len() > limits::SPEC_BYTES {
        let message = format!("the spec is larger than the limit of {} bytes", limits::SPEC_BYTES);
        let fault = Fault::new(message, 0..0, "none of it was read");
        return Err(CompileError::new(vec![fault], &Source::new(name, "")));
    }
    // Editors do not count a byte-order mark as a column.
    Ok(Source::new(name, text.strip_prefix('\u{feff}').unwrap_or(text)))
}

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
