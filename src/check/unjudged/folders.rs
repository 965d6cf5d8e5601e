//! Files that a glob such as `src/**` may mean, in a trace that does not say where the run worked.

use crate::action::ActionKind;
use crate::compile::{ActionTest, Target};
use crate::field::View;
use crate::shell::path;

/// The working folder is not looked for deeper than this.
const DEEPEST_FOLDER: usize = 32;

/// Whether the step has an absolute path that `wanted` would select, had the run worked above it.
pub fn may_miss_file(step: &View, wanted: &ActionTest) -> bool {
    if step.event.details().cwd.is_some() {
        return false;
    }
    step.actions().iter().any(|action| match (&wanted.target, &action.kind) {
        (Target::Write(test), ActionKind::Write(file))
        | (Target::Read(test), ActionKind::Read(file)) => {
            let mut ends =
                file.match_indices('/').take(DEEPEST_FOLDER).map(|(at, _)| &file[at + 1..]);
            let is_absolute = file.starts_with('/') || path::has_drive(file);
            is_absolute && ends.any(|end| test.glob.matches(end))
        }
        _ => false,
    })
}
