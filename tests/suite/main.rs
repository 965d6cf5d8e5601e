//! The integration tests, as one program so that they link once.

#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod analysis;
mod analysis_commands;
mod audit;
mod browser;
mod check_command;
mod conformance;
mod diagnostics;
mod diff_command;
mod diff_gate;
mod docs;
mod examples;
mod faults;
mod fmt_command;
mod formats;
mod formatting;
mod guard;
mod guard_hook;
mod guard_mcp;
mod help;
mod infer_command;
mod layers;
mod library;
mod limits;
mod line_ends;
mod long_numbers;
mod model;
mod properties;
mod rates;
mod real_runs;
mod reasons;
mod releases;
mod reports;
mod run_command;
mod same_file;
mod saved_files;
mod schemas;
mod searching;
mod shell;
mod show_command;
mod statuses;
mod support;
mod unjudged;
mod wild;
