//! `last(M by KEY).PATH` as data, and what is kept of an event for it.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::expr::Expr;
use super::ignored::Ignored;
use super::path::Field;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Last {
    /// Text that two matchers share only if they select the same events, in whichever program.
    pub identity: Arc<str>,
    /// For each key, the fields to try in turn.
    pub keys: Arc<[Vec<Expr>]>,
    /// It has no `by`, and so takes the keys of a rule's `per`.
    pub takes_keys: bool,
    /// What is kept of the event. With none, only that there was one.
    pub field: Option<Field>,
    /// The index of M among the program's matchers.
    pub matcher: Ignored<usize>,
    /// Its own index among the program's `last`s.
    pub slot: Ignored<usize>,
    /// As the spec writes it: `$order.total`.
    pub text: Ignored<String>,
}

impl Last {
    /// Whether its path or a key is known only once a call has ended.
    pub fn reads_outcomes(&self) -> bool {
        self.field.iter().any(Field::is_outcome) || self.keys.iter().flatten().any(Expr::is_outcome)
    }
}

/// What one `last` remembers of one event.
#[derive(Debug, Serialize, Deserialize)]
pub struct Kept {
    /// The event's index in its run.
    pub event: usize,
    /// The field as JSON, if the event had it.
    pub value: Option<Box<str>>,
}

/// What the `last`s that an event may read have found for it, by slot.
pub type Recalled = Vec<(usize, Arc<Kept>)>;
