//! Why a rule about data or facts failed.

use std::sync::Arc;

use super::working::Working;
use super::{Explainer, Stretch};
use crate::compile::{Part, Test, TestId};
use crate::field::Fields;
use crate::json::Kind;
use crate::monitor::{DataRule, Monitor, Observation, Past, Reason, shown};
use crate::text::shorten;

impl Explainer<'_> {
    /// Steps a new monitor until it is decided. Returns it, and the events that it read.
    pub(super) fn replay(
        &self,
        rule: &Arc<dyn DataRule>,
        stretch: Stretch,
    ) -> (Box<dyn Monitor>, Vec<usize>) {
        if let Some(monitor) = self.live_monitor(rule) {
            return (monitor, stretch.events().collect());
        }
        let (mut monitor, mut read) = (Arc::clone(rule).start(), Vec::new());
        monitor.begin(self.run);
        for event in stretch.events() {
            monitor.step(
                &Observation::new(event, &self.view(event), &self.class(event).matched),
                None,
            );
            read.push(event);
            if monitor.decided().is_some() {
                break;
            }
        }
        (monitor, read)
    }

    pub(super) fn data(&self, rule: &Arc<dyn DataRule>, stretch: Stretch) -> Option<Reason> {
        let (monitor, read) = self.replay(rule, stretch);
        let witness = read.last().copied().filter(|_| monitor.decided().is_some());
        Some(monitor.evidence(&read, self)?.noting(witness, "breaks the rule"))
    }

    pub(super) fn fact(&self, part: &Part, test: TestId) -> Option<Reason> {
        let Test::Value(field, check) = self.program.test(test) else { return None };
        if !check.is_plain(field) {
            let values = Working::new(self.run, &|_| String::new()).clause(field, check);
            let gist = format!("{} fails", self.quoted(part));
            return Some(Reason::new(format!("{gist}: {values}"), gist));
        }
        let mut value = None;
        self.run.any(field, &mut |found| {
            let text = found.text();
            value = Some(if found.kind() == Kind::String {
                shown(&text)
            } else {
                shorten(&text, 80).into_owned()
            });
            true
        });
        let rule = self.quoted(part);
        Some(match value {
            Some(value) => Reason::new(
                format!("{field} is {value}, which fails {rule}"),
                format!("{field} fails {rule}"),
            ),
            None => Reason::new(
                format!("{field} is missing: the run does not record it"),
                format!("{field} is missing"),
            ),
        })
    }
}
