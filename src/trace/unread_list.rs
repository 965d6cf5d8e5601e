//! What a whole input has that was not read, as warnings.

use serde::{Deserialize, Serialize};

use super::records::LocatedRun;
use crate::limits;
use crate::text::plural;

/// The first few are kept, and all are counted.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct UnreadList {
    named: Vec<String>,
    count: usize,
}

impl UnreadList {
    /// Adds what the run's reader left unread.
    pub fn add(&mut self, found: &LocatedRun, file: &str) {
        for unread in &found.run.unread {
            let place = || found.locator.place(unread.offset as usize, file);
            self.push(|| {
                format!("{}: {} was not read, so no rule can see it", place(), unread.what)
            });
        }
    }

    pub fn push(&mut self, message: impl FnOnce() -> String) {
        self.named.extend((self.named.len() < limits::UNREAD_SHOWN).then(message));
        self.count += 1;
    }

    /// Adds those of the input that comes next.
    pub fn merge(&mut self, later: Self) {
        let room = limits::UNREAD_SHOWN - self.named.len();
        self.named.extend(later.named.into_iter().take(room));
        self.count += later.count;
    }

    pub fn messages(&self) -> Vec<String> {
        let more = self.count - self.named.len();
        let rest = (more > 0).then(|| format!("{} like those", plural(more, "more warning")));
        self.named.iter().cloned().chain(rest).collect()
    }
}
