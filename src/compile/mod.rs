//! A spec's text to a [`Program`], in three stages after [`imports`] has had `syntax` parse its files.
//!
//! 1. [`resolve`] decides whether each name is a `let` or a tool, and checks it against `tools`.
//!    It is the only stage that knows what is in scope.
//! 2. [`lower`] makes the typed form. Literals are read, sugar is removed, and either side of a test
//!    becomes an [`Expr`]. Later code never sees the syntax tree.
//! 3. [`build`] splits each rule's matchers into letters and builds its automata. It is the only
//!    stage whose cost can grow exponentially, so it has a budget.
//!
//! A stage records one error for a broken statement and drops it. The others go on through every
//! stage, so that one compile reports all that is wrong.
//!
//! The typed form, from the inside out, is in [`crate::field`] (expressions), [`predicate`] (tests),
//! [`tree`] (matchers) and [`program`] (rules). Sentences are made from it too: see [`noun`].

mod action_test;
mod alphabet;
mod atoms;
mod build;
mod faults;
mod filter;
pub mod imports;
mod in_step;
pub mod literals;
mod loader;
mod lower;
mod names;
mod needs;
mod noun;
mod predicate;
mod probe;
mod program;
mod resolve;
mod selector;
mod tree;

use std::sync::Arc;

pub use self::action_test::{ActionTest, CommandTest, Target};
pub use self::alphabet::{EventTraits, Ways, event_kinds};
pub use self::build::connect;
use self::faults::Faults;
pub use self::filter::compile_filter;
pub use self::in_step::{Cut, Exception, InStep, OrderTest, Piece, Question, Role};
pub use self::loader::Loader;
pub use self::names::{Name, NameSet, short_name};
pub use self::noun::Noun;
pub use self::predicate::{Check, Test};
pub use self::probe::{Probe, Want};
pub use self::program::*;
pub use self::selector::{Selector, Term};
use crate::diagnostic::{Code, CompileError, Fault, SourceMap, Span};
pub use crate::field::{Constant, Expr, Fact, Field, Root, SCRIPT_ARGUMENTS, Segment};
use crate::syntax::ast::Statement;

pub fn compile(name: &str, text: &str) -> Result<Program, CompileError> {
    compile_with(name, text, None)
}

/// With no loader, the spec can use packs and no files.
pub fn compile_with(
    name: &str,
    text: &str,
    loader: Option<&mut dyn Loader>,
) -> Result<Program, CompileError> {
    let (sources, mut errors) = imports::load(name, text, loader)?;
    let statements = imports::statements(&sources, &mut errors);
    stages(statements, &sources, errors, |_| true)
}

/// The rule that is this statement, whatever is wrong with the other rules.
pub fn compile_rule(sources: &Arc<SourceMap>, statement: Span) -> Result<Program, CompileError> {
    let mut statements = imports::statements(sources, &mut Vec::new());
    statements.retain(|it| !matches!(it, Statement::Rule(it) if !statement.contains(it.rule.span)));
    stages(statements, sources, Vec::new(), |_| false)
}

/// Each use of a `let`, with the name in that `let`.
pub fn definitions(
    statements: Vec<Statement>,
    sources: &SourceMap,
    errors: &mut Vec<Fault>,
) -> Vec<(Span, Span)> {
    let mut faults = Faults { errors: Vec::new(), warnings: Vec::new() };
    let (_, resolution) = resolve::resolve(statements, sources, &mut faults);
    errors.append(&mut faults.errors);
    resolution.definitions.into_iter().collect()
}

/// `errors` are those of parsing, and `is_told` picks the warnings to keep.
fn stages(
    statements: Vec<Statement>,
    sources: &Arc<SourceMap>,
    errors: Vec<Fault>,
    is_told: impl Fn(&Fault) -> bool,
) -> Result<Program, CompileError> {
    let mut faults = Faults { errors, warnings: Vec::new() };

    let (statements, resolution) = resolve::resolve(statements, sources, &mut faults);
    let (mut program, rules) = lower::lower(&statements, resolution, sources, &mut faults);
    program.rules = build::build(rules, &program, &mut faults);

    let Faults { mut errors, mut warnings } = faults;
    warnings.retain(is_told);
    warnings.sort_by_key(Fault::position);
    program.warnings = warnings;
    if errors.is_empty() && program.rules.is_empty() {
        let fault = Fault::new(
            Code::NoRule,
            "this spec has no rule",
            Span::START,
            "it would pass every run",
        );
        errors.push(fault.hint("add one, such as `never delete_*`"));
    }
    if errors.is_empty() {
        return Ok(program);
    }
    Err(CompileError::new(errors, sources).with_warnings(program.diagnostics()))
}
