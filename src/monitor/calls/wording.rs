//! Why steps and expected calls do not pair off.

use indexmap::IndexSet;

use super::differences::Differences;
use super::list::{Call, CallList, Comparing};
use super::pairing::Pairing;
use crate::field::View;
use crate::monitor::observation::MatcherId;
use crate::monitor::reason::{Past, Reason};
use crate::run::Status;
use crate::text::{list, plural, shorten};

/// The tools that a sentence names as expected.
const MOST_NAMES: usize = 4;

/// A pairing that has failed, and the run that it failed on.
pub struct Wording<'w> {
    pub of: MatcherId,
    /// The list, as the spec writes it.
    pub source: &'w str,
    pub comparing: &'w Comparing,
    pub list: &'w CallList,
    pub pairing: &'w Pairing,
    /// The events that were read.
    pub events: &'w [usize],
    pub past: &'w dyn Past,
}

/// `refund {"id":1}`
pub fn spelled_out(call: &Call) -> String {
    let args = View::new(&call.event).args().map(|args| format!(" {}", shorten(&args.text(), 120)));
    format!("{}{}", name(call), args.unwrap_or_default())
}

fn name(call: &Call) -> String {
    shorten(&call.event.name, 80).into_owned()
}

impl Wording<'_> {
    /// For a step that could be given no call.
    pub fn unexpected(&self, step: usize) -> Reason {
        let view = self.past.view(step);
        let fits = self.list.fits(&view, self.comparing);
        if let Some(call) = self.list.calls.iter().rfind(|call| fits.contains(&call.kind)) {
            return self.repeated_or_late(step, call);
        }
        let calls = self.list.calls.iter().enumerate();
        let candidates = calls.filter(|(_, call)| call.event.name == view.event.name);
        let scored = candidates.map(|(place, call)| {
            (self.pairing.is_free(place, self.list), self.differences(&view, call), call)
        });
        let nearest = scored.min_by_key(|(is_free, differences, _)| (!is_free, differences.count));
        let Some((is_free, differences, call)) = nearest else { return self.unlisted(step) };
        let (label, tool, place) = (self.past.label(step), self.past.name(step), self.place(call));
        let sentence = differences.sentence();
        let mut reason = match is_free {
            true => Reason::new(
                format!("{label} differs from the nearest expected call ({place}): {sentence}"),
                format!("{tool} differs from the expected call in {}", differences.fields()),
            ),
            false => Reason::new(
                format!(
                    "{label} is not expected, and no expected {tool} is left; \
                     it differs from the nearest ({place}): {sentence}"
                ),
                format!("one {tool} more than expected"),
            )
            .noting(self.steps_that_fit(call), "made the nearest expected call"),
        };
        reason.excerpts.push((step, sentence));
        reason
    }

    /// For a step that leaves an earlier call with no step to take it.
    pub fn too_soon(&self, step: usize) -> Option<Reason> {
        let call = self.list.calls.get(self.pairing.first_free)?;
        let (label, tool) = (self.past.label(step), self.past.name(step));
        Some(Reason::new(
            format!(
                "{label} is out of order: {} ({}) has to come first",
                spelled_out(call),
                self.place(call)
            ),
            format!("{tool} before the expected {}", name(call)),
        ))
    }

    /// For a run that has ended with a call still free.
    pub fn missing(&self, in_order: bool) -> Option<Reason> {
        let call = self.list.calls.get(self.pairing.first_free)?;
        let is_free = |&place: &usize| self.pairing.is_free(place, self.list);
        let others = (self.pairing.first_free + 1..self.list.calls.len()).filter(is_free).count();
        let mut reason = Reason::new(
            format!("no step makes the expected call {} ({})", spelled_out(call), self.place(call)),
            format!("an expected {} is missing", name(call)),
        );
        if others > 0 && !in_order {
            reason.sentence += &format!(", nor {}", plural(others, "other"));
        }
        let Some((step, differences)) = self.nearest_step(call, in_order) else {
            return Some(reason);
        };
        let note = match (differences.count, self.past.is(step, self.of)) {
            (0, true) if in_order => "comes too soon, or is needed for another".to_owned(),
            (0, true) => "is needed for another".to_owned(),
            (0, false) if self.past.view(step).status == Status::Error => "failed".to_owned(),
            (0, false) => format!("is no {}", self.past.matcher_noun(self.of)),
            _ => format!("differs in {}", differences.fields()),
        };
        let label = self.past.label(step);
        if differences.count == 0 {
            reason.sentence += &format!("; {label} is the same call, but {note}");
        } else {
            reason.sentence +=
                &format!("; the nearest is {label}, where {}", differences.sentence());
            reason.excerpts.push((step, differences.sentence()));
        }
        reason.gist += &format!(" (one {note})");
        Some(reason.noting([step], &note))
    }

    /// The step of the same tool that is most like `call`, of those that make no other expected call.
    fn nearest_step(&self, call: &Call, in_order: bool) -> Option<(usize, Differences)> {
        let candidate = |step: usize| {
            let view = Some(self.past.view(step)).filter(|it| it.event.name == call.event.name)?;
            let fits = self.list.fits(&view, self.comparing);
            let is_for_another = !fits.is_empty() && !fits.contains(&call.kind);
            let is_paired = !in_order && !fits.is_empty() && self.past.is(step, self.of);
            (!is_for_another).then(|| (is_paired, self.differences(&view, call), step))
        };
        let scored = self.steps().rev().filter_map(candidate);
        let nearest =
            scored.min_by_key(|(is_paired, differences, _)| (*is_paired, differences.count));
        nearest.map(|(_, differences, step)| (step, differences))
    }

    fn repeated_or_late(&self, step: usize, call: &Call) -> Reason {
        let (label, tool, place) = (self.past.label(step), self.past.name(step), self.place(call));
        let earlier = Vec::from_iter(self.steps_that_fit(call).filter(|&other| other != step));
        if let Some(&latest) = earlier.last() {
            let sentence = format!(
                "{label} is one call too many: the expected call that it fits ({place}) was made by {}",
                self.past.label(latest)
            );
            let reason = Reason::new(sentence, format!("one {tool} more than expected"));
            return reason.noting(earlier, "made that call");
        }
        let before = self.steps().rfind(|&other| other != step && self.past.is(other, self.of));
        let other = before.map_or("an earlier step".to_owned(), |other| self.past.label(other));
        let sentence =
            format!("{label} is out of order: as {place}, it has to come before {other}");
        Reason::new(sentence, format!("{tool} later than expected"))
            .noting(before, "is expected later")
    }

    /// For a step whose tool no expected call has.
    fn unlisted(&self, step: usize) -> Reason {
        let (label, tool) = (self.past.label(step), self.past.name(step));
        let names: IndexSet<String> = self.list.calls.iter().map(name).collect();
        let others = names.len().checked_sub(MOST_NAMES).filter(|&others| others > 0);
        let shown =
            names.into_iter().take(MOST_NAMES).chain(others.map(|it| plural(it, "other tool")));
        let expected = match list(shown, "and") {
            names if names.is_empty() => "no such call".to_owned(),
            names => format!("no {tool}, only {names}"),
        };
        Reason::new(
            format!("{label} is not expected: {} lists {expected}", self.source),
            format!("{tool} where none is expected"),
        )
    }

    fn steps(&self) -> impl DoubleEndedIterator<Item = usize> {
        self.events.iter().copied().filter(|&event| self.past.step(event).is_some())
    }

    fn steps_that_fit(&self, call: &Call) -> impl Iterator<Item = usize> {
        self.steps().filter(|&step| {
            self.past.is(step, self.of)
                && self.list.fits(&self.past.view(step), self.comparing).contains(&call.kind)
        })
    }

    fn differences(&self, step: &View, call: &Call) -> Differences {
        Differences::between(step, &View::new(&call.event), self.comparing)
    }

    /// `item 2 of meta.expected`
    fn place(&self, call: &Call) -> String {
        format!("item {} of {}", call.number, self.source)
    }
}
