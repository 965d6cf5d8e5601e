//! Why `after a: …` or `before b: …` failed: for which anchor, and then why its body did.

use std::collections::BTreeMap;

use super::{Explainer, Stretch};
use crate::automaton::{START, State};
use crate::compile::{InStep, Scope};
use crate::monitor::{Past, Reason};

impl Explainer<'_> {
    fn is_limit(&self, event: usize, scope: &Scope) -> bool {
        scope.limit.is_some_and(|limit| self.is(event, limit))
    }

    /// If whole steps do not explain it, the fault is in a step that the scope cuts.
    pub(super) fn after(
        &self,
        scope: &Scope,
        in_step: &InStep,
        stretch: Stretch,
    ) -> Option<Reason> {
        let cuts = !in_step.portions.is_empty();
        self.after_with(scope, stretch, false)
            .or_else(|| cuts.then(|| self.after_with(scope, stretch, true))?)
    }

    pub(super) fn before(
        &self,
        scope: &Scope,
        in_step: &InStep,
        stretch: Stretch,
    ) -> Option<Reason> {
        let cuts = !in_step.portions.is_empty();
        self.before_with(scope, stretch, false)
            .or_else(|| cuts.then(|| self.before_with(scope, stretch, true))?)
    }

    /// `with_edges` takes in the steps of the anchor and the limit.
    fn after_with(&self, scope: &Scope, stretch: Stretch, with_edges: bool) -> Option<Reason> {
        let machine = scope.body.machine.as_ref()?;
        let closer = stretch.witness().filter(|&event| self.is_limit(event, scope));
        let items =
            &stretch.items[..stretch.items.len() - usize::from(closer.is_some() && !with_edges)];
        // Anchors whose copies of the body are in one state will pass or fail together, so one is kept.
        let mut copies = BTreeMap::<State, usize>::new();
        for (position, item) in items.iter().enumerate() {
            for (state, anchor) in std::mem::take(&mut copies) {
                if !self.is_limit(item.event, scope) || Some(item.event) == closer {
                    let latest = copies.entry(machine.next(state, item.letter)).or_insert(anchor);
                    *latest = anchor.max(*latest);
                }
            }
            if self.is(item.event, scope.anchor) {
                let state = if with_edges { machine.next(START, item.letter) } else { START };
                copies.insert(state, position);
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

        let (anchor, items) =
            (items[position].event, &items[position + usize::from(!with_edges)..]);
        let inner = self.part(&scope.body, Stretch { items, ended: ended || items.is_empty() });
        let place = match closer {
            Some(closer) if closer != anchor => {
                format!("between {} and {}", self.label(anchor), self.label(closer))
            }
            _ if with_edges => format!(
                "after {} in {}",
                self.noun(scope.anchor).with_article(),
                self.label(anchor)
            ),
            _ => format!("after {}", self.label(anchor)),
        };
        let (sentence, gist) = (
            format!("{place}, {}", inner.sentence),
            format!("after {}: {}", self.name(anchor), inner.gist),
        );
        Some(Reason { sentence, gist, ..inner }.noting([anchor], "the rule applies from here"))
    }

    fn before_with(&self, scope: &Scope, stretch: Stretch, with_edges: bool) -> Option<Reason> {
        let anchor = stretch.witness().filter(|&event| self.is(event, scope.anchor))?;
        let earlier = &stretch.items[..stretch.items.len() - usize::from(!with_edges)];
        let opener = earlier.iter().rposition(|item| self.is_limit(item.event, scope));
        let items = &earlier[opener.unwrap_or(0)..];
        let inner = self
            .part(&scope.body, self.up_to_failure(&scope.body, Stretch { items, ended: true })?);
        let opener = opener.map(|position| earlier[position].event);
        let place = match opener {
            _ if with_edges => format!(
                "before {} in {}",
                self.noun(scope.anchor).with_article(),
                self.label(anchor)
            ),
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
