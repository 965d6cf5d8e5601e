//! Stage 2: the syntax tree to the typed form.
//!
//! | File | Makes |
//! |---|---|
//! | `statements` | A [`LoweredRule`], a `let`'s formula, or a setting |
//! | `rules` | A rule's parts, with the sugar removed |
//! | `scopes` | `after` and `before`, around an automaton or a data rule |
//! | `windows`, `expected` | The data rules for time, and for expected calls |
//! | `matchers` | A matcher's tree, and from it the matcher's row in the program |
//! | `actions` | The nodes of `sh`, `writes` and `reads` |
//! | `pitfalls` | Warnings about those three |
//! | `in_step` | The matchers that tell a rule the order inside a step |
//! | `conditions` | Tests, joined by `and`, `or` and `not` |
//! | `expressions` | Fields, and the keys of rules |
//! | `values/` | The expressions that compute, with `let $name` and `last` |
//! | `formulas` | From a tree, its formula over the program's name sets and tests |
//!
//! Each adds methods to the [`Lowerer`] in `context`, and none imports another.

mod actions;
mod conditions;
mod context;
mod expected;
mod expressions;
mod formulas;
mod in_step;
mod matchers;
mod pitfalls;
mod rules;
mod scopes;
mod statements;
mod values;
mod windows;

use std::sync::Arc;

use self::context::Lowerer;
pub use self::statements::LoweredRule;
use super::faults::Faults;
use super::program::Program;
use super::resolve::Resolution;
use crate::diagnostic::SourceMap;
use crate::syntax::ast::Statement;

/// A program with its tables filled in and no rules yet, and the rules that are to go in it.
pub fn lower(
    statements: &[Statement],
    resolution: Resolution,
    sources: &Arc<SourceMap>,
    faults: &mut Faults,
) -> (Program, Vec<LoweredRule>) {
    let (mut lowerer, mut rules) = (Lowerer::new(resolution, sources, faults), Vec::new());
    for statement in statements {
        if lowerer.faults.is_full() {
            break;
        }
        let result = lowerer.statement(statement);
        rules.extend(lowerer.faults.record(result).flatten());
    }
    (lowerer.program, rules)
}
