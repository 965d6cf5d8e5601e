//! The integration tests, as one program so that they link once.

#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod analysis;
mod analysis_commands;
mod audit;
mod browser;
mod check_command;
/// The command, built outside the library. So it can use nothing but the public API.
#[path = "../../src/cli/mod.rs"]
mod cli;
mod coding_logs;
mod conformance;
mod denied_calls;
mod diagnostics;
mod diff_command;
mod diff_gate;
mod docs;
mod embedding;
mod examples;
mod expected_calls;
mod faults;
mod fixes;
mod fmt_command;
mod formats;
mod formatting;
mod frameworks;
mod guard;
mod guard_hook;
mod guard_mcp;
mod harnesses;
mod help;
mod in_step;
mod infer_command;
mod joined_files;
mod large_inputs;
mod layers;
mod library;
mod limits;
mod line_ends;
mod long_numbers;
mod model;
mod nouns;
mod other_agents;
mod properties;
mod rates;
mod real_runs;
mod reasons;
mod releases;
mod reports;
mod reuse;
mod run_command;
mod same_file;
mod saved_files;
mod schemas;
mod searching;
mod shell;
mod show_command;
mod spans;
mod spec_tests;
mod statuses;
mod stores;
mod support;
mod triggered;
mod unjudged;
mod wild;
mod windows;
