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
//! | To | Start at |
//! |---|---|
//! | Check files, folders and streams, with rates and reports | [`Spec::check_all`], [`Traces`], [`Summary`] |
//! | Add up counts from several threads or processes | [`Tally`] |
//! | Read single runs, and accept old failures | [`RunQuery`], [`Failures`], [`KnownFailures`] |
//! | Compare two sets of runs | [`diff()`] |
//! | Check a run as it happens | [`Monitor`] |
//! | Judge each call before it runs | [`Guard`], [`Hook`], [`McpProxy`] |
//! | Compile a spec that uses files, and run its tests | [`Spec::from_file`], [`Loader`], [`Spec::test`] |
//! | Reason about a spec | [`Spec::explain`], [`Spec::lint`], [`Spec::compare`], [`infer()`] |
//! | Help with a spec that is being written | [`Outline`], [`Diagnostic`], [`format()`] |
//!
//! The default feature `cli` adds the `trajc` command, which uses only what is listed here. A
//! library user can turn it off.

// The command names the library as any other program would.
#[cfg(feature = "cli")]
extern crate self as trajc;

// Data flows down this list, and a module imports only from those above it.
mod limits;
mod packs;
mod text;

mod formula;
mod number;

mod diagnostic;
mod digest;
mod json;
mod show_command;

mod automaton;
mod run;
mod shell;
mod syntax;

mod action;
mod fraction;
mod trace;

mod field;

mod monitor;

mod compile;

mod check;
mod error;

mod analysis;
mod guard;
mod warning;

mod input;
mod spec;

mod host;
mod infer;
mod spec_file;
mod summary;

mod diff;
mod outline;
mod select;
mod testing;

mod report;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;

pub use crate::analysis::{
    Comparison, Explanation, Finding, FindingKind, Lint, Relation, ToolList, ToolListError,
};
pub use crate::check::{Related, RuleResult, Verdict, Witness};
pub use crate::compile::Loader;
pub use crate::diagnostic::{CompileError, Diagnostic, Edit, Place, Severity};
pub use crate::diff::{CaseDiff, CaseStatus, Diff, DiffOptions, DiffVerdict, Repeats, diff};
pub use crate::error::{Error, InferError};
pub use crate::guard::{CallId, Decision, Guard, LoadError, Objection};
pub use crate::host::{Hook, HookEvent, HookHost, Host, McpProxy, Routing};
pub use crate::infer::infer;
pub use crate::input::{Filter, Progress, Traces};
pub use crate::limits::{RUN_BYTES as MAX_RUN_BYTES, SPEC_BYTES as MAX_SPEC_BYTES};
pub use crate::outline::{Completion, NameKind, Outline, Symbol};
pub use crate::report::Layout;
pub use crate::run::{Event, EventKind, Run, Status, Unread};
pub use crate::select::{ChangedRun, FailingRun, Failures, RunComparison, RunQuery, SelectedRun};
pub use crate::show_command::ShowCommand;
pub use crate::spec::{Monitor, Spec};
pub use crate::spec_file::Files;
pub use crate::summary::{
    CheckOptions, GradeSummary, GroupBy, GroupRule, GroupSummary, Inventory, Rates, Reason,
    RuleSummary, Spread, Summary, Tally,
};
pub use crate::summary::{KnownEntry, KnownFailures, KnownSummary};
pub use crate::syntax::{format, format_named};
pub use crate::testing::{TestReport, TestResult};
pub use crate::text::printable;
pub use crate::trace::{Cases, ReadError, ReadOptions, RunBy, read_runs};
pub use crate::warning::{Warning, WarningKind};

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;

#[cfg(doctest)]
#[doc = include_str!("../docs/guard.md")]
struct GuardPage;

#[cfg(doctest)]
#[doc = include_str!("../docs/diagnostics.md")]
struct DiagnosticsPage;

#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct LibraryPage;
