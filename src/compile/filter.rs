//! Compiles rules that select runs. They see a spec's names and statuses, and none of its rules.

use std::sync::Arc;

use super::{Program, imports, stages};
use crate::diagnostic::{Code, CompileError, Fault, FileId, SourceFile, SourceMap, Span};
use crate::syntax::{self, ast::Statement};

/// What diagnostics call a filter's text.
const NAME: &str = "<where>";

pub fn compile_filter(text: &str, spec: Option<&Program>) -> Result<Program, CompileError> {
    syntax::check_size(NAME, text)?;
    let mut own = SourceFile::new(NAME, text);
    let (sources, file) = match spec {
        Some(spec) => {
            // So the spec's `tools` bind it.
            own.uses = spec.sources.files().map(|(file, _)| file).collect();
            let mut sources = SourceMap::clone(&spec.sources);
            let file = sources.add(own);
            (Arc::new(sources), file)
        }
        None => (Arc::new(SourceMap::new(own)), FileId::ROOT),
    };
    let mut statements = Vec::new();
    if spec.is_some() {
        statements = imports::statements(&sources, &mut Vec::new());
        statements.retain(|it| !matches!(it, Statement::Rule(_) | Statement::Test(_)));
    }
    let (written, mut errors) = syntax::parse(&sources, file);
    let whole = Span::new(file, 0..sources.file(file).text.len());
    errors.extend(written.iter().filter_map(|statement| misplaced(statement, whole)));
    if errors.is_empty() && !written.iter().any(|it| matches!(it, Statement::Rule(_))) {
        let fault =
            Fault::new(Code::NoRule, "this filter has no rule", whole, "it would keep every run");
        errors.push(fault.hint("give one, such as `called refund` or `grade == \"pass\"`"));
    }
    statements.extend(written);
    stages(statements, &sources, errors, |warning| warning.span.file == file)
}

fn misplaced(statement: &Statement, whole: Span) -> Option<Fault> {
    let (what, span) = match statement {
        Statement::Use(used) => ("`use`", used.span),
        Statement::Test(_) => ("`test`", whole),
        Statement::Rule(rule) if rule.warn => ("`warn`", rule.rule.span),
        Statement::Rule(rule) if rule.asks => ("`else ask`", rule.rule.span),
        Statement::Rule(rule) => ("a share of runs", rule.percent.as_ref()?.span),
        _ => return None,
    };
    let fault = Fault::new(
        Code::NotAllowedInFilter,
        format!("a filter cannot have {what}"),
        span,
        "in a filter",
    );
    Some(fault.hint("a filter is rules that hold or fail for one run"))
}
