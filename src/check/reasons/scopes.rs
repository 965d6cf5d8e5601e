//! Why `after a: …` or `before b: …` failed: for which anchor, and then why its body did.

use std::collections::BTreeMap;

use super::{Explainer, Stretch};
use crate::automaton::{START, State};
use crate::compile::Scope;
use crate::monitor::{Past, Reason};

impl Explainer<'_> {
    fn is_limit(&self, event: usize, scope: &Scope) -> bool {
        scope.limit.is_some_and(|limit| self.is(event, limit))
    }

    pub(super) fn after(&self, scope: &Scope, stretch: Stretch) -> Option<Reason> {
        let machine = scope.body.machine.as_ref()?;
        let closer = stretch.witness().filter(|&event| self.is_limit(event, scope));
        let items = &stretch.items[..stretch.items.len() - usize::from(closer.is_some())];
        // Anchors whose copies of the body are in one state will pass or fail together, so one is kept.
        let mut copies = BTreeMap::<State, usize>::new();
        for (position, item) in items.iter().enumerate() {
            for (state, anchor) in std::mem::take(&mut copies) {
                if !self.is_limit(item.event, scope) {
                    let latest = copies.entry(machine.next(state, item.letter)).or_insert(anchor);
                    *latest = anchor.max(*latest);
                }
            }
            if self.is(item.event, scope.anchor) {
                copies.insert(START, position);
            }
        }
        let ended = stretch.ended || closer.is_some();
        let fails = |state| {
            if ended { !machine.accepts(state) } else { machine.decided(state) == Some(false) }
        };
        let position = copies
            .into_iter()
            .filter(|&(state, _)| fails(state))
            .map(|(_, position)| position)
            .min()?;

        let (anchor, items) = (items[position].event, &items[position + 1..]);
        let inner = self.part(&scope.body, Stretch { items, ended: ended || items.is_empty() });
        let place = match closer {
            Some(closer) => format!("between {} and {}", self.label(anchor), self.label(closer)),
            None => format!("after {}", self.label(anchor)),
        };
        let (sentence, gist) = (
            format!("{place}, {}", inner.sentence),
            format!("after {}: {}", self.name(anchor), inner.gist),
        );
        Some(Reason { sentence, gist, ..inner }.noting([anchor], "the rule applies from here"))
    }

    pub(super) fn before(&self, scope: &Scope, stretch: Stretch) -> Option<Reason> {
        let anchor = stretch.witness().filter(|&event| self.is(event, scope.anchor))?;
        let earlier = &stretch.items[..stretch.items.len() - 1];
        let opener = earlier.iter().rposition(|item| self.is_limit(item.event, scope));
        let items = &earlier[opener.unwrap_or(0)..];
        let inner = self
            .part(&scope.body, self.up_to_failure(&scope.body, Stretch { items, ended: true })?);
        let opener = opener.map(|position| earlier[position].event);
        let place = match opener {
            Some(opener) => format!("from {} up to {}", self.label(opener), self.label(anchor)),
            None => format!("before {}", self.label(anchor)),
        };
        let (sentence, gist) = (
            format!("{place}, {}", inner.sentence),
            format!("before {}: {}", self.name(anchor), inner.gist),
        );
        Some(Reason { sentence, gist, ..inner }.noting(opener, "the rule applies from here"))
    }
}
