//! Puts a failure into words.
//!
//! The pass keeps only the witness's place, since most failures are counted and never read. For one
//! that will be read:
//!
//! 1. The failing group's events are collected, each with its letter.
//! 2. From the rule's root, each `and`, `or`, `if` and scope judges its parts again, and hands the
//!    one at fault the stretch of events on which it failed.
//! 3. That part words the failure, and names the event that came nearest to preventing it. A data
//!    rule's words come from its monitor.

mod actions;
mod combined;
mod counts;
mod cuts;
mod data;
mod events;
mod order;
mod partial;
mod remedy;
mod scopes;
mod values;
mod working;

use std::cell::RefCell;
use std::collections::BTreeSet;

use self::events::Checked;
pub use self::events::Events;
use super::class::Class;
use super::classify::decide;
use super::group::Group;
use super::keys::{Key, keys_of, too_many};
use super::verdict::{Related, Witness};
use super::{Checker, Failure};
use crate::automaton::Letter;
use crate::compile::{Atom, MatcherId, Noun, Part, PartKind, Program, Rule, Test};
use crate::field::View;
use crate::limits;
use crate::monitor::{Observation, Past, Reason, shown};
use crate::run::{EventKind, Run, Status};
use crate::text::{list, shorten};

/// One event as the rule saw it.
#[derive(Clone, Copy)]
struct Item {
    event: usize,
    letter: Letter,
}

/// The events that a part is judged on. Unless it has `ended`, the last one is the witness.
#[derive(Clone, Copy)]
struct Stretch<'s> {
    items: &'s [Item],
    ended: bool,
}

impl<'s> Stretch<'s> {
    fn witness(self) -> Option<usize> {
        self.items.last().filter(|_| !self.ended).map(|item| item.event)
    }

    fn events(self) -> impl DoubleEndedIterator<Item = usize> + Clone + 's {
        self.items.iter().map(|item| item.event)
    }
}

/// Words one failure of one rule.
pub struct Explainer<'b> {
    events: &'b dyn Events,
    program: &'b Program,
    rule: &'b Rule,
    run: &'b Run<'b>,
    key: Option<&'b Key>,
    /// The failing group's state, if only some of its events are at hand.
    live: Option<&'b Group>,
    /// The failing group's events, also those after the witness.
    group: Vec<Item>,
    /// The events whose values the reason has.
    shown_events: RefCell<BTreeSet<usize>>,
}

pub fn witness(checker: &Checker, rule: usize, run: &Run, failure: &Failure) -> Witness {
    let events = Checked::new(checker, run);
    Explainer::new(&events, rule, failure, 0..events.len(), None).witness(failure)
}

/// How an event came close to a matcher.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Miss {
    Status(Status),
    /// The step's success would say nothing of the command.
    Hidden,
    Condition,
}

impl Miss {
    fn phrase(self) -> &'static str {
        match self {
            Self::Status(Status::Error) => "failed",
            Self::Status(Status::Ok) => "succeeded",
            Self::Status(_) => "has no status",
            Self::Hidden => "hides its outcome",
            Self::Condition => "does not match",
        }
    }
}

impl<'b> Explainer<'b> {
    /// `read` are in order. Without `live`, they have all of the failing group's that the rule has read.
    pub fn new(
        events: &'b dyn Events,
        index: usize,
        failure: &'b Failure,
        read: impl IntoIterator<Item = usize>,
        live: Option<&'b Group>,
    ) -> Self {
        let (program, run, key) = (events.program(), events.run(), failure.key.as_ref());
        let rule = &program.rules[index];
        let (group, shown_events) = Default::default();
        let mut this = Self { events, program, rule, run, key, live, group, shown_events };
        this.group = this.items(index, read.into_iter());
        this
    }

    fn stretch(&self, failure: &Failure) -> Stretch<'_> {
        let is_seen = |item: &Item| failure.event.is_none_or(|last| item.event <= last);
        let items = &self.group[..self.group.partition_point(is_seen)];
        Stretch { items, ended: failure.event.is_none() }
    }

    pub fn witness(&self, failure: &Failure) -> Witness {
        if let Some(event) = failure.event.filter(|_| failure.is_past_limit) {
            let reason = format!("the rule cannot be checked: {}", too_many());
            return Witness {
                event: Some(event),
                step: self.step(event),
                ..Witness::at_end(&reason)
            };
        }
        let reason = self.part(&self.rule.root, self.stretch(failure));
        let mut reason = self.with_values(reason, failure.event);
        if let Some(key) = self.key {
            reason.sentence = format!("for {}, {}", self.group_name(key), reason.sentence);
        }

        reason.related.retain(|&(event, _)| Some(event) != failure.event);
        reason.related.sort_by_key(|&(event, _)| event);
        reason.related.dedup_by_key(|&mut (event, _)| event);
        let related = |(event, note)| Related { event, step: self.step(event), note };
        let skipped = reason.related.len().saturating_sub(limits::RELATED_EVENTS);
        Witness {
            event: failure.event,
            step: failure.event.and_then(|event| self.step(event)),
            key: self.key.filter(|key| !key.is_empty()).map(|key| key.join(", ")),
            reason: reason.sentence,
            gist: reason.gist,
            related: reason.related.into_iter().skip(skipped).map(related).collect(),
            afterwards: reason.afterwards.map(related),
            excerpts: reason.excerpts,
        }
    }

    fn items(&self, rule: usize, events: impl Iterator<Item = usize>) -> Vec<Item> {
        let mut last_batch = 0;
        let events = events.filter(|&event| self.is_in_group(event));
        let item = |event: usize| {
            let (letter, this) = (self.class(event).letters[rule], self.events.event(event));
            let joins =
                this.is_step() && std::mem::replace(&mut last_batch, this.batch) == this.batch;
            let is_relevant = self.rule.alphabet.is_relevant(letter);
            is_relevant.then(|| Item {
                event,
                letter: if joins { self.rule.alphabet.same_batch_letter(letter) } else { letter },
            })
        };
        events.filter_map(item).collect()
    }

    fn is_in_group(&self, event: usize) -> bool {
        self.key
            .is_none_or(|key| !self.events.event(event).is_step() || self.keys(event).contains(key))
    }

    fn keys(&self, event: usize) -> Vec<Key> {
        let view = self.view(event);
        let event = Observation::new(event, &view, &self.class(event).matched);
        let keys = self.rule.per.as_ref().and_then(|per| keys_of(per, &event));
        keys.unwrap_or_default().into_vec()
    }

    fn part(&self, part: &Part, stretch: Stretch) -> Reason {
        if let Some(reason) = self.without_history(part, stretch) {
            return reason;
        }
        let reason = match &part.kind {
            PartKind::Order(order) => self.order(order, &part.in_step, stretch),
            PartKind::Response { cause, effect, within } => {
                self.response(*cause, *effect, *within, &part.in_step, stretch)
            }
            PartKind::Count { of, bounds } => Some(self.count(*of, *bounds, stretch)),
            PartKind::Path { items, form } => self.path(part, items, *form, stretch),
            PartKind::After(scope) => {
                self.cut(part, scope, stretch).or_else(|| self.after(scope, stretch))
            }
            PartKind::Before(scope) => {
                self.cut(part, scope, stretch).or_else(|| self.before(scope, stretch))
            }
            PartKind::Data(rule) => self.data(rule, stretch),
            PartKind::Fact(test) => self.fact(part, *test),
            PartKind::Surfaced(pair) => self.unsurfaced(pair, stretch),
            PartKind::Not(inner) => Some(self.not(inner, stretch)),
            PartKind::And(parts) => self.and(parts, stretch),
            PartKind::Or(parts) => Some(self.or(parts, stretch)),
            PartKind::If(pair) => self.conditional(pair, stretch),
        };
        reason.unwrap_or_else(|| self.unexplained(&self.quoted(part), stretch))
    }

    /// For a failure that no single part explains.
    fn unexplained(&self, what: &str, stretch: Stretch) -> Reason {
        match stretch.witness() {
            Some(event) => Reason::new(
                format!("{} leaves no way to satisfy {what}", self.label(event)),
                format!("no way left to satisfy {what}"),
            ),
            None => Reason::new(format!("{what} does not hold"), format!("{what} does not hold")),
        }
    }

    /// The latest of `events` that has the right name for `matcher` and yet does not match it.
    fn near_miss(
        &self,
        matcher: MatcherId,
        events: impl DoubleEndedIterator<Item = usize>,
    ) -> Option<(usize, Miss)> {
        let formula = &self.program.matcher(matcher).formula;
        let is_named = formula.atoms().iter().any(|atom| match atom {
            Atom::Kind(kind) => *kind != EventKind::Step,
            Atom::Test(test) => !matches!(self.program.test(*test), Test::Value(..)),
            Atom::Name(_) => true,
            Atom::Status(_) => false,
        });
        events.rev().filter(|&event| is_named && !self.is(event, matcher)).find_map(|event| {
            let could_match = |any_condition: bool, view: &View| {
                let mut known = |atom| match atom {
                    Atom::Status(_) => None,
                    Atom::Test(test) if self.program.test(test).must_show() => None,
                    Atom::Test(test)
                        if any_condition && matches!(self.program.test(test), Test::Value(..)) =>
                    {
                        None
                    }
                    _ => Some(decide(atom, view, self.program)),
                };
                formula.evaluate(&mut known) != Some(false)
            };
            could_match(true, &self.view(event)).then(|| {
                let view = self.events.recalled_view(event);
                let is_hidden =
                    || view.status != Status::Error && self.hidden(event, matcher).is_some();
                match could_match(false, &view) {
                    true if is_hidden() => (event, Miss::Hidden),
                    true => (event, Miss::Status(view.status)),
                    false => (event, Miss::Condition),
                }
            })
        })
    }

    /// Adds to `reason` why the likeliest of `events` did not count as `matcher`.
    fn with_near_miss(
        &self,
        mut reason: Reason,
        matcher: MatcherId,
        events: impl DoubleEndedIterator<Item = usize>,
    ) -> Reason {
        let Some((event, miss)) = self.near_miss(matcher, events) else { return reason };
        let label = self.label(event);
        reason.sentence += &match self.hidden(event, matcher).filter(|_| miss == Miss::Hidden) {
            Some(hidden) => format!(": in {label}, {}", hidden.reason()),
            None => format!(": {label} {}", miss.phrase()),
        };
        if miss != Miss::Condition {
            reason.gist += &format!(" (one {})", miss.phrase());
        }
        reason.noting([event], miss.phrase())
    }

    fn class(&self, event: usize) -> &Class {
        self.events.class(event)
    }

    /// Whether the event is one of `matcher`'s, and not `excused` by the order of its actions.
    fn is_unless(&self, event: usize, matcher: MatcherId, excused: Option<MatcherId>) -> bool {
        self.is(event, matcher) && !excused.is_some_and(|excused| self.is(event, excused))
    }

    fn noun(&self, matcher: MatcherId) -> &Noun {
        &self.program.matcher(matcher).noun
    }

    fn quoted(&self, part: &Part) -> String {
        format!("`{}`", shorten(&self.program.text(part.span), 100))
    }

    /// `order_id "A-2"`, `the steps with no order_id`
    fn group_name(&self, key: &Key) -> String {
        let fields =
            self.rule.per.iter().flat_map(|per| &per.keys).filter_map(|options| options.first());
        if key.is_empty() {
            return format!("the steps with no {}", list(fields, "or"));
        }
        list(fields.zip(key).map(|(field, value)| format!("{field} {}", shown(value))), "and")
    }
}

impl Past for Explainer<'_> {
    fn view(&self, event: usize) -> View<'_> {
        let mut view = self.class(event).view(self.events.event(event));
        view.run = Some(self.run);
        view
    }

    fn is(&self, event: usize, matcher: MatcherId) -> bool {
        self.class(event).is(matcher)
    }

    fn before(&self, event: usize) -> Vec<usize> {
        self.events.among(0..event)
    }

    fn step(&self, event: usize) -> Option<usize> {
        self.events.steps(event).filter(|_| self.events.event(event).is_step())
    }

    fn matcher_noun(&self, matcher: MatcherId) -> String {
        self.noun(matcher).to_string()
    }

    fn name(&self, event: usize) -> String {
        let name = shorten(&self.events.event(event).name, 80);
        match self.events.event(event).kind {
            EventKind::Step => name.into_owned(),
            EventKind::User => "user message".to_owned(),
            EventKind::Assistant => "assistant message".to_owned(),
            EventKind::Span => format!("span {name}"),
        }
    }

    fn label(&self, event: usize) -> String {
        match (self.step(event), self.events.steps(event)) {
            (_, None) => "an earlier event".to_owned(),
            (Some(step), _) => format!("step {step} ({})", self.name(event)),
            (None, Some(0)) => format!("the {} before any step", self.name(event)),
            (None, Some(steps)) => format!("the {} after step {steps}", self.name(event)),
        }
    }
}
