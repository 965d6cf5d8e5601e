//! Takes a text through the lexer, the layout and the parser.

use std::sync::Arc;

use super::lexer::Token;
use super::{ast, errors, layout, lexer, parser};
use crate::diagnostic::{Code, CompileError, Fault, FileId, SourceFile, SourceMap, Span};
use crate::limits;

/// A source map with this text as its root file, unless it is too large to read.
pub fn sources(name: &str, text: &str) -> Result<Arc<SourceMap>, CompileError> {
    check_size(name, text)?;
    Ok(Arc::new(SourceMap::new(SourceFile::new(name, text))))
}

pub fn check_size(name: &str, text: &str) -> Result<(), CompileError> {
    if text.len() > limits::SPEC_BYTES {
        let message = format!("the spec is larger than the limit of {} bytes", limits::SPEC_BYTES);
        let fault = Fault::new(Code::LimitExceeded, message, Span::START, "none of it was read");
        let sources = Arc::new(SourceMap::new(SourceFile::new(name, "")));
        return Err(CompileError::new(vec![fault], &sources));
    }
    Ok(())
}

/// What one file's `use` statements name. No other statement is parsed.
pub fn uses(sources: &SourceMap, file: FileId) -> Vec<ast::Spanned<ast::Used<'_>>> {
    let text = &sources.file(file).text;
    if !text.contains("use") {
        return Vec::new();
    }
    let (tokens, _) = layout::statements(&lexer::lex_file(file, text));
    let statements = tokens.split_inclusive(|(token, _)| *token == Token::End);
    let candidates = statements.filter(|it| matches!(it, [(Token::Word("use"), _), ..]));
    let (statements, _) = parser::parse(&Vec::from_iter(candidates.flatten().copied()));
    let used = |it| if let ast::Statement::Use(used) = it { Some(used) } else { None };
    statements.into_iter().filter_map(used).collect()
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
