//! Why `a < b` or `a -> b` failed.

use super::{Explainer, Miss, Stretch};
use crate::compile::{InStep, MatcherId, Order};
use crate::monitor::{Past, Reason};
use crate::text::{list, within_steps};

impl Explainer<'_> {
    pub(super) fn order(
        &self,
        order: &Order,
        in_step: &InStep,
        stretch: Stretch,
    ) -> Option<Reason> {
        let Order { earlier, later, since, .. } = *order;
        let witness = stretch.witness().filter(|&event| self.is(event, later))?;
        if let Some(reason) = self.stale(order, in_step, witness) {
            return Some(reason);
        }
        let before = || stretch.events().filter(move |&event| event < witness);
        let reset =
            since.and_then(|since| Some((before().rfind(|&event| self.is(event, since))?, since)));
        let fresh = || before().filter(move |&event| reset.is_none_or(|(reset, _)| event >= reset));
        let (label, name, needed) = (self.label(witness), self.name(witness), self.noun(earlier));

        if let Some(sibling) = fresh().find(|&event| self.is_unless(event, earlier, in_step.undone))
        {
            let sentence = format!(
                "{label} was issued together with {}, before its result was known",
                self.label(sibling)
            );
            return Some(
                Reason::new(sentence, format!("{name} in one batch with {needed}"))
                    .noting([sibling], "same batch"),
            );
        }
        let mut reason = match reset {
            Some((reset, since)) => {
                let stale = before().rfind(|&event| self.is(event, earlier));
                let note = format!("the last {}", self.noun(since));
                let missed = self.near_miss(earlier, [reset].into_iter());
                let missed = missed.filter(|&(_, miss)| miss != Miss::Hidden);
                let reason = match (missed, self.step(reset)) {
                    (Some((_, miss)), _) => Reason::new(
                        format!(
                            "{label} needs {}, but {note} before it {}",
                            needed.with_article(),
                            miss.phrase()
                        ),
                        format!("{name} when {note} {}", miss.phrase()),
                    ),
                    (None, step) => {
                        let cause = step.map_or_else(
                            || note.clone(),
                            |_| self.label_with_deed(reset, since, ""),
                        );
                        Reason::new(
                            format!("{label} has no {needed} since {cause}"),
                            format!("{name} with no {needed} since {note}"),
                        )
                    }
                };
                reason.noting(stale, "out of date").noting([reset], &note)
            }
            None => Reason::new(
                format!("{label} has no earlier {needed}"),
                format!("{name} with no earlier {needed}"),
            ),
        };
        if let Some(miss) = self.own_miss(order, witness) {
            reason.sentence += &format!(": {miss}");
            return Some(reason);
        }
        let noted = reason.related.len();
        let is_try = |&event: &usize| {
            reset.is_none_or(|(reset, _)| event > reset || self.hidden(event, earlier).is_some())
        };
        reason = self.with_near_miss(reason, earlier, fresh().filter(is_try));
        if reason.related.len() == noted {
            reason =
                self.with_other_key(reason, earlier, reset.map_or(0, |(reset, _)| reset)..witness);
        }
        let late =
            self.group.iter().find(|item| item.event > witness && self.is(item.event, earlier));
        reason.afterwards =
            late.filter(|_| reset.is_none()).map(|item| (item.event, "too late".to_owned()));
        Some(reason)
    }

    pub(super) fn response(
        &self,
        cause: MatcherId,
        effect: MatcherId,
        within: Option<u64>,
        in_step: &InStep,
        stretch: Stretch,
    ) -> Option<Reason> {
        let answered = stretch.events().rfind(|&event| self.is(event, effect));
        let open =
            stretch.events().filter(|&event| answered.is_none_or(|answered| event >= answered));
        let waiting: Vec<usize> =
            open.filter(|&event| self.is_unless(event, cause, in_step.undone)).collect();
        let (&oldest, last) = (waiting.first()?, stretch.events().next_back()?);
        let deadline = within_steps(within);
        let missing = format!("not followed by {}{deadline}", self.noun(effect).with_article());
        let reason = Reason::new(
            format!("{} is {missing}", self.label_with_deed(oldest, cause, ",")),
            format!("{} {missing}", self.name(oldest)),
        );
        let reason = reason.noting(waiting.iter().copied(), "still waiting");
        let tries = stretch.events().filter(|&event| {
            event > oldest || event == oldest && self.hidden(event, effect).is_some()
        });
        let mut reason = self.with_near_miss(reason, effect, tries);
        if reason.related.len() == waiting.len() {
            let end = if stretch.ended && self.group.last().is_some_and(|item| item.event == last) {
                self.events.len()
            } else {
                last
            };
            reason = self.with_other_key(reason, effect, oldest + 1..end);
        }
        let late = self.group.iter().find(|item| item.event > last && self.is(item.event, effect));
        reason.afterwards = late.map(|item| (item.event, "too late".to_owned()));
        Some(reason)
    }

    /// Adds to `reason` that the step which it misses did happen, but for another key.
    fn with_other_key(
        &self,
        mut reason: Reason,
        matcher: MatcherId,
        among: std::ops::Range<usize>,
    ) -> Reason {
        let Some(per) = &self.rule.per else { return reason };
        let Some(other) = self
            .events
            .among(among)
            .into_iter()
            .rfind(|&event| self.is(event, matcher) && !self.is_in_group(event))
        else {
            return reason;
        };
        let key = list(per.keys.iter().filter_map(|key| key.first()), "or");
        let was = match self.keys(other).first().filter(|value| !value.is_empty()) {
            Some(value) => format!("was for {}", self.group_name(value)),
            None => format!("has no {key}"),
        };
        reason.sentence += &format!(": {} {was}", self.label(other));
        reason.gist += &format!(" (only for another {key})");
        reason.noting([other], &format!("another {key}"))
    }
}
