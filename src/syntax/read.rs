//! Takes a text through the lexer, the layout and the parser.

use std::sync::Arc;

use super::{ast, errors, layout, lexer, parser};
use crate::diagnostic::{Code, CompileError, Fault, FileId, SourceFile, SourceMap, Span};
use crate::limits;

/// A source map with this text as its root file, unless it is too large to read.
pub fn sources(name: &str, text: &str) -> Result<Arc<SourceMap>, CompileError> {
    let map = |text| Arc::new(SourceMap::new(SourceFile::new(name, text)));
    if text.len() > limits::SPEC_BYTES {
        let message = format!("the spec is larger than the limit of {} bytes", limits::SPEC_BYTES);
        let fault = Fault::new(Code::LimitExceeded, message, Span::START, "none of it was read");
        return Err(CompileError::new(vec![fault], &map("")));
    }
    Ok(map(text))
}

/// The statements of one file that parse, and a fault for each that does not.
pub fn parse(sources: &SourceMap, file: FileId) -> (Vec<ast::Statement<'_>>, Vec<Fault>) {
    let text = &sources.file(file).text;
    let (tokens, mut faults) = layout::statements(&lexer::lex_file(file, text));
    let (statements, parse_errors) = parser::parse(&tokens);
    let shown = parse_errors.iter().take(limits::DIAGNOSTICS);
    faults.extend(shown.map(|error| errors::describe(error, &tokens, text)));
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
