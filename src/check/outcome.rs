//! What the pass keeps of a rule's result.

use serde::{Deserialize, Serialize};

use super::keys::Key;

/// How one rule fared in one run.
#[derive(Clone, Copy, Debug, Default)]
pub struct Outcome {
    pub passed: bool,
    pub triggered: bool,
}

/// Where a rule failed: at an event or at the end, and under `per` in which group.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Failure {
    pub event: Option<usize>,
    pub key: Option<Key>,
    /// The rule was given up at the event, for its number of keys. That is never a pass.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_past_limit: bool,
}

impl Failure {
    pub fn new(event: Option<usize>, key: Option<Key>) -> Self {
        Self { event, key, is_past_limit: false }
    }
}
