//! A failure in a long live run, of which only some events are read again.
//!
//! The failing group's own state then says which leaf is at fault. A data rule is worded from its
//! monitor as it stands. An automaton is worded as usual if the events at hand take it to the same
//! state, and else in words that need no earlier event.

use std::sync::Arc;

use super::{Explainer, Stretch};
use crate::automaton::{Bounds, State};
use crate::compile::{Leaf, Part, PartKind};
use crate::monitor::{DataRule, Monitor, Past, Reason};

impl Explainer<'_> {
    /// The state that a part has reached, if it is a leaf and only some events are at hand.
    pub(super) fn live_state(&self, part: &Part) -> Option<State> {
        let (group, machine) = (self.live?, part.machine.as_ref()?);
        let is_own = |leaf: &Leaf| matches!(leaf, Leaf::Machine(it) if Arc::ptr_eq(it, machine));
        Some(group.states[self.rule.leaves.iter().position(is_own)?])
    }

    pub(super) fn live_monitor(&self, rule: &Arc<dyn DataRule>) -> Option<Box<dyn Monitor>> {
        self.live?.monitor(self.rule.data_rules().position(|it| Arc::ptr_eq(it, rule))?)
    }

    /// `None` if the events at hand tell the story.
    pub(super) fn without_history(&self, part: &Part, stretch: Stretch) -> Option<Reason> {
        let (state, machine) = (self.live_state(part)?, part.machine.as_ref()?);
        let after = |count| machine.run(stretch.items.iter().take(count).map(|item| item.letter));
        let count = stretch.items.len();
        let fails_too_soon =
            !stretch.ended && machine.decided(after(count.saturating_sub(1))) == Some(false);
        if after(count) == state && !fails_too_soon {
            return None;
        }
        Some(match (&part.kind, stretch.witness()) {
            (
                &PartKind::Count { of, bounds: Bounds::Range { until: Some(until @ 1..), .. } },
                Some(event),
            ) if self.is(event, of) => self.past_the_limit(event, of, until - 1),
            _ => self.unexplained(&self.quoted(part), stretch),
        })
    }
}
