//! The integration tests, as one program so that they link once.

#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod conformance;
mod diagnostics;
mod docs;
mod examples;
mod library;
mod model;
mod properties;
mod reasons;
mod shell;
mod support;

#[cfg(feature = "cli")]
mod check_command;
#[cfg(feature = "cli")]
mod real_runs;
