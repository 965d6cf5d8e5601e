//! Tables of steps with what they do, and in `bash` a comparison with the shell itself.

#[cfg(unix)]
mod bash;
mod files;
mod outcomes;
mod patterns;

use serde_json::json;

use super::{Action, ActionKind, actions};
use crate::run::Event;
use crate::shell::CommandPattern;

fn of_script(script: &str) -> Vec<Action> {
    actions(&Event::step("Bash").with_args(json!({"command": script})))
}

fn runs(action: &Action, pattern: &str) -> bool {
    let pattern = CommandPattern::new(pattern).unwrap();
    matches!(&action.kind, ActionKind::Command(command) if pattern.matches(command))
}

/// Reports every row that is wrong, and not just the first.
#[track_caller]
fn assert_all<T: std::fmt::Debug>(rows: &[T], holds: impl Fn(&T) -> bool) {
    let wrong = Vec::from_iter(rows.iter().filter(|row| !holds(row)));
    assert!(wrong.is_empty(), "{wrong:#?}");
}
