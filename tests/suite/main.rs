//! The integration tests, as one program so that they link once.

#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod conformance;
mod diagnostics;
mod docs;
mod examples;
mod formats;
mod library;
mod limits;
mod model;
mod properties;
mod reasons;
mod shell;
mod support;

#[cfg(feature = "cli")]
mod check_command;
#[cfg(feature = "cli")]
mod real_runs;
#[cfg(feature = "cli")]
mod saved_files;
#[cfg(feature = "cli")]
mod show_command;
