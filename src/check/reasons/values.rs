//! Adds to a reason the values of the computed tests that decided whether an event matches.

use indexmap::IndexSet;

use super::Explainer;
use super::working::Working;
use crate::check::classify::decide;
use crate::check::keys::key_values;
use crate::compile::{Atom, MatcherId, Test};
use crate::field::{Fields, Last, View};
use crate::formula::Formula;
use crate::monitor::{Past, Reason, shown};
use crate::text::{list, shorten};

/// The tests of one event whose values are shown.
const MOST_TESTS: usize = 4;

impl Explainer<'_> {
    /// The values at `event` as a clause, if a computed test decided one of `matchers` there. The
    /// earlier events that they came from are noted in `reason`.
    pub(super) fn values(
        &self,
        event: usize,
        matchers: impl Iterator<Item = MatcherId>,
        reason: &mut Reason,
    ) -> Option<String> {
        let is_computed =
            |atom: &Atom| self.test_of(*atom).is_some_and(|it| it.computed().is_some());
        let formulas = matchers.map(|id| &self.program.matcher(id).formula);
        let formulas = Vec::from_iter(formulas.filter(|it| it.atoms().iter().any(is_computed)));
        if formulas.is_empty() || !self.shown_events.borrow_mut().insert(event) {
            return None;
        }
        let view = self.events.recalled_view(event);
        let answer = |atom| decide(atom, &view, self.program);
        let each = formulas.into_iter().map(|formula| deciding(formula, &answer));
        let atoms: IndexSet<Atom> =
            each.filter(|it| it.iter().any(is_computed)).flatten().collect();
        let tests = atoms.into_iter().filter_map(|atom| match self.test_of(atom)? {
            Test::Value(left, check) => Some((left, check)),
            Test::Action(_) | Test::Order(_) => None,
        });
        let source = |last: &Last| self.source(last, &view);
        let mut clauses = Vec::new();
        for (left, check) in tests.take(MOST_TESTS) {
            clauses.push(Working::new(&view, &source).clause(left, check));
            let sides = [left].into_iter().chain(check.operands());
            sides.flat_map(|side| side.lasts()).for_each(|last| note_source(last, &view, reason));
        }
        (!clauses.is_empty()).then(|| clauses.join("; "))
    }

    /// Adds the values at the witness, or else at the latest related event that has some.
    pub(super) fn with_values(&self, mut reason: Reason, witness: Option<usize>) -> Reason {
        let mut related = Vec::from_iter(reason.related.iter().map(|(event, _)| *event));
        related.sort_unstable();
        let is_written = |id: &MatcherId| self.program.matcher(*id).is_written;
        for event in witness.into_iter().chain(related.into_iter().rev().take(2)) {
            let matchers = self.rule.alphabet.matchers().filter(is_written);
            if self.shown_events.borrow().is_empty() || witness != Some(event) {
                let Some(clause) = self.values(event, matchers, &mut reason) else { continue };
                reason.sentence += &format!("; at {}, {clause}", self.short_label(event));
            }
            if witness != Some(event) {
                break;
            }
        }
        reason
    }

    fn test_of(&self, atom: Atom) -> Option<&Test> {
        if let Atom::Test(test) = atom { Some(self.program.test(test)) } else { None }
    }

    fn short_label(&self, event: usize) -> String {
        self.step(event).map_or_else(|| self.label(event), |step| format!("step {step}"))
    }

    /// "from step 2", or "no earlier get has id "A-1""
    fn source(&self, last: &Last, view: &View) -> String {
        let noun = self.noun(MatcherId(last.matcher.0));
        let names = || last.keys.iter().filter_map(|options| options.first());
        let keys = key_values(&last.keys, view, || false).unwrap_or_default();
        match (view.earlier(last.slot.0), keys.first()) {
            (Some(kept), _) if kept.value.is_some() => {
                format!("from {}", self.short_label(kept.event))
            }
            (Some(kept), _) => format!("{} lacks it", self.short_label(kept.event)),
            (None, None) => format!("there is no {} to look for", list(names(), "or no")),
            (None, Some(key)) if key.is_empty() => format!("there is no earlier {noun}"),
            (None, Some(key)) => {
                let values =
                    names().zip(key).map(|(name, value)| format!("{name} {}", shown(value)));
                format!("no earlier {noun} has {}", list(values, "and"))
            }
        }
    }
}

fn note_source(last: &Last, view: &View, reason: &mut Reason) {
    let Some(kept) = view.earlier(last.slot.0) else { return };
    let name = shorten(&last.text.0, 60);
    match reason.related.iter_mut().find(|(event, _)| *event == kept.event) {
        Some(_) => {}
        None if kept.value.is_some() => reason.related.push((kept.event, format!("gives {name}"))),
        None => reason.related.push((kept.event, format!("lacks {name}"))),
    }
}

/// The atoms that give a formula its value: all that it needs, or the first that is enough.
fn deciding(formula: &Formula<Atom>, answer: &impl Fn(Atom) -> bool) -> Vec<Atom> {
    match formula {
        Formula::Constant(_) => Vec::new(),
        Formula::Atom(atom) => vec![*atom],
        Formula::Not(inner) => deciding(inner, answer),
        Formula::All(parts) | Formula::Any(parts) => {
            let settling = matches!(formula, Formula::Any(_));
            match parts.iter().find(|part| part.holds(answer) == settling) {
                Some(part) => deciding(part, answer),
                None => parts.iter().flat_map(|part| deciding(part, answer)).collect(),
            }
        }
    }
}
