//! Checks what an AI agent did on the way to its answer.
//!
//! A [`Spec`] says what must hold whatever route the agent takes. It compiles to automata that
//! check a [`Run`] in one pass, and a failure comes with its exact [`Witness`].
//!
//! ```
//! let spec = trajc::Spec::compile("lookup < refund; steps <= 5")?;
//! let log = r#"{"trajectory": [{"tool": "refund"}, {"tool": "lookup"}]}"#;
//! for run in trajc::read_runs(log.as_bytes()) {
//!     let verdict = spec.check(&run?);
//!     assert_eq!(verdict.to_string(), "lookup < refund: step 1 (refund) has no earlier lookup");
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A run can also be built in code from [`Event`]s, or fed to a [`Monitor`] as it happens. A
//! [`Guard`] judges each call before it runs.
//!
//! The default feature `cli` adds the `trajc` command. A library user can turn it off.

// Some of the core serves the command alone. The default build finds what nothing uses.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

// Data flows down this list, and a module imports only from those above it.
mod limits;
mod text;

mod formula;
mod number;

mod diagnostic;
mod json;

mod automaton;
mod run;
mod shell;
mod syntax;

mod field;

mod monitor;

mod compile;
mod trace;

mod check;

mod analysis;
mod guard;

mod spec;

mod infer;

#[cfg(feature = "cli")]
mod summary;

#[cfg(feature = "cli")]
mod diff;

#[cfg(feature = "cli")]
mod report;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod bindings;

pub use crate::analysis::{
    Comparison, Explanation, Finding, FindingKind, Lint, Relation, ToolList, ToolListError,
};
pub use crate::check::{Related, RuleResult, Verdict, Witness};
pub use crate::diagnostic::{CompileError, Diagnostic, Edit, Severity};
pub use crate::guard::{CallId, Decision, Guard, Objection};
pub use crate::infer::{InferError, infer};
pub use crate::run::{Event, EventKind, Run, Status, Unread};
pub use crate::spec::{Monitor, Spec};
pub use crate::syntax::format;
pub use crate::trace::{ReadError, read_runs};

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;

#[cfg(doctest)]
#[doc = include_str!("../docs/guard.md")]
struct GuardPage;

#[cfg(doctest)]
#[doc = include_str!("../docs/diagnostics.md")]
struct DiagnosticsPage;
