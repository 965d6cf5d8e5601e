//! Why a rule about data or facts failed.

use std::sync::Arc;

use super::nearest::nearest;
use super::{Blame, Reason, Stretch, shown};
use crate::check::class::Seen;
use crate::check::data::{Breach, Memory, identity, stands_in};
use crate::compile::{DataRule, Field, MatcherId, Part, Sameness, Test, TestId};
use crate::field::Fields;
use crate::json::Kind;
use crate::text::{shorten, within_steps};

impl Blame<'_> {
    /// Runs a fresh monitor up to its first breach.
    pub(super) fn replay(
        &self,
        rule: &Arc<DataRule>,
        stretch: Stretch,
    ) -> (Memory, Option<(usize, Breach)>) {
        let mut memory = Memory::new(rule);
        let breach = stretch.events().find_map(|index| {
            let seen = Seen {
                events: &self.run.events,
                index,
                view: &self.view(index),
                class: self.class(index),
                is_outcome_open: false,
            };
            Some((index, memory.observe(&seen, None)?))
        });
        (memory, breach)
    }

    pub(super) fn data(&self, rule: &Arc<DataRule>, stretch: Stretch) -> Option<Reason> {
        let (memory, breach) = self.replay(rule, stretch);
        let last = breach.as_ref().map(|&(event, _)| event);
        let events: Vec<usize> =
            stretch.events().filter(|&event| last.is_none_or(|last| event <= last)).collect();
        let reason = match (&**rule, breach) {
            (DataRule::Loop { times, sameness }, Some((_, Breach::Loop { block }))) => {
                self.looped(&self.calls(&events, sameness), block, *times as usize)?
            }
            (DataRule::Repeat { times, within, sameness }, Some(_)) => {
                self.repeated(&self.calls(&events, sameness), sameness, *times as usize, *within)?
            }
            (DataRule::Sum { of, field, operator, bound }, _) => {
                let (sum, needed) = (
                    format!("{field} over {}", self.noun(*of)),
                    format!("{} {bound}", operator.english()),
                );
                let sentence = match last {
                    Some(event) => format!(
                        "{} brings the sum of {field} to {}",
                        self.label(event),
                        memory.total
                    ),
                    None => format!("the sum of {sum} is {}", memory.total),
                };
                let reason = Reason::new(
                    format!("{sentence}, and it must be {needed}"),
                    format!("the total {field} is not {needed}"),
                );
                let adds = |&event: &usize| {
                    self.is(event, *of)
                        && self.view(event).any(field, &mut |value| value.number().is_some())
                };
                reason.noting(events.iter().copied().filter(adds), "adds to the sum")
            }
            (DataRule::From { field, source, .. }, Some((event, Breach::Unsourced(value)))) => {
                self.unsourced(event, field, &value, *source, &events)
            }
            _ => return None,
        };
        Some(reason.noting(last, "breaks the rule"))
    }

    fn calls(&self, events: &[usize], sameness: &Sameness) -> Vec<usize> {
        let is_call = |&event: &usize| {
            self.step(event).is_some() && !sameness.except.is_some_and(|skip| self.is(event, skip))
        };
        events.iter().copied().filter(is_call).collect()
    }

    fn looped(&self, calls: &[usize], block: usize, times: usize) -> Option<Reason> {
        let calls = &calls[calls.len().checked_sub(block * times)?..];
        let names: Vec<String> = calls[..block].iter().map(|&event| self.name(event)).collect();
        let names = shorten(&names.join(", "), 120).into_owned();
        let (from, to) = (self.step(*calls.first()?)?, self.step(*calls.last()?)?);
        let (what, names) = if block == 1 {
            (format!("call of {names}"), names)
        } else {
            (format!("{block} calls ({names})"), format!("({names})"))
        };
        let sentence = format!("steps {from} to {to} make the same {what} {times} times in a row");
        let mut reason = Reason::new(sentence, format!("{names} {times} times in a row"));
        for (round, calls) in calls.chunks(block).enumerate() {
            reason = reason.noting(calls.iter().copied(), &format!("round {}", round + 1));
        }
        Some(reason)
    }

    fn repeated(
        &self,
        calls: &[usize],
        sameness: &Sameness,
        times: usize,
        within: Option<u64>,
    ) -> Option<Reason> {
        let identify = |event: usize| {
            let mut text = String::new();
            identity(&self.view(event), &sameness.by, &mut text);
            text
        };
        let (&last, earlier) = calls.split_last()?;
        let wanted = identify(last);
        let twins = earlier
            .iter()
            .rev()
            .copied()
            .filter(|&event| identify(event) == wanted)
            .take(times - 1);
        let window = within_steps(within);
        let sentence =
            format!("with {}, the same call has been made {times} times{window}", self.label(last));
        Some(
            Reason::new(
                sentence,
                format!("the same {} call {times} times{window}", self.name(last)),
            )
            .noting(twins, "the same call"),
        )
    }

    fn unsourced(
        &self,
        user: usize,
        field: &Field,
        value: &str,
        source: MatcherId,
        events: &[usize],
    ) -> Reason {
        let (label, origin) = (self.label(user), self.noun(source));
        let sources: Vec<usize> = events
            .iter()
            .copied()
            .filter(|&event| event < user && self.is(event, source))
            .collect();
        let missing = if sources.is_empty() {
            format!("and there is no earlier {origin} that it could come from")
        } else {
            format!("which appears in no earlier {origin}")
        };
        let gist = format!("{} with a made-up {field}", self.name(user));
        let mut reason =
            Reason::new(format!("{label} uses {field} {}, {missing}", shown(value)), gist);
        reason.excerpts.push((user, format!("{field}: {}", shown(value))));

        let text = |event: usize| {
            let text = self.run.events[event].text().unwrap_or_default();
            crate::json::decode_escapes(&text).map_or(text, Into::into)
        };
        if let Some((event, similar)) =
            nearest(value, sources.iter().rev().map(|&event| (event, text(event))))
        {
            reason.sentence += &format!(
                "; the nearest real value is {}, from {}",
                shown(&similar),
                self.label(event)
            );
            reason.excerpts.push((event, format!("… {} …", shown(&similar))));
            reason = reason.noting([event], "has the nearest real value");
        }
        if let Some(elsewhere) = (0..user).rfind(|&event| stands_in(value, &text(event))) {
            let why = if self.is(elsewhere, source) {
                "is for another key"
            } else {
                "does not count as a source"
            };
            reason.sentence += &format!("; {} has it, but {why}", self.label(elsewhere));
            reason.excerpts.push((elsewhere, format!("… {} …", shown(value))));
            reason = reason.noting([elsewhere], &format!("has the value, but {why}"));
        }
        reason
    }

    pub(super) fn fact(&self, part: &Part, test: TestId) -> Option<Reason> {
        let Test::Field(field, _) = self.program.test(test) else { return None };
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
