//! Tree to [`Program`]: names resolved, sugar removed, matchers split into letters, automata built.

mod alphabet;
mod atoms;
mod conditions;
mod event_kinds;
mod leaves;
mod literals;
mod machines;
mod matchers;
mod name_classes;
mod names;
mod needs;
mod nouns;
mod predicate;
mod program;
mod rules;
mod statements;

use std::sync::Arc;

pub use self::event_kinds::{Traits, event_kinds};
pub use self::leaves::connect;
pub use self::names::{Name, NameSet, short_name};
pub use self::nouns::article;
pub use self::predicate::{Check, Literal, Test};
pub use self::program::*;
use crate::diagnostic::{Code, CompileError, Fault, FileId, Span};
pub use crate::field::{Fact, Field, Root, SCRIPT_ARGUMENTS, Segment};
use crate::syntax;

pub fn compile(name: &str, text: &str) -> Result<Program, CompileError> {
    let sources = syntax::sources(name, text)?;
    let (statements, mut faults) = syntax::parse(&sources, FileId::ROOT);
    let program = statements::compile(&statements, Arc::clone(&sources), &mut faults);
    if faults.is_empty() && program.rules.is_empty() {
        let fault = Fault::new(
            Code::NoRule,
            "this spec has no rule",
            Span::START,
            "it would pass every run",
        );
        faults.push(fault.hint("add one, such as `never delete_*`"));
    }
    if faults.is_empty() {
        Ok(program)
    } else {
        Err(CompileError::new(faults, &sources).with_warnings(program.diagnostics()))
    }
}
