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
}
