//! Why a rule about how many steps there are, or in what shape, failed.

use super::{Explainer, Stretch};
use crate::automaton::Bounds;
use crate::compile::{Atom, EVERY_STEP, MatcherId, Part, PathForm, PathItem};
use crate::formula::Formula;
use crate::monitor::{Past, Reason};
use crate::run::{EventKind, Status};
use crate::text::{list, plural};

impl Explainer<'_> {
    pub(super) fn count(&self, of: MatcherId, bounds: Bounds, stretch: Stretch) -> Reason {
        let counted: Vec<usize> = stretch.events().filter(|&event| self.is(event, of)).collect();
        let (count, noun) = (counted.len() as u64, self.noun(of));
        let amount = |count: u64| self.amount(of, count);
        match (bounds, counted.last()) {
            (Bounds::Range { until: Some(1), .. }, Some(&event)) if count == 1 => {
                self.forbidden(event, of)
            }
            (Bounds::Range { until: Some(until @ 1..), .. }, Some(&event)) if count >= until => {
                let reason = self.past_the_limit(event, of, until - 1);
                reason.noting(counted.into_iter().filter(|_| of != EVERY_STEP), "counted")
            }
            (Bounds::Range { from: 1, .. }, None) => self.with_near_miss(
                Reason::new(format!("there is no {noun}"), format!("no {noun}")),
                of,
                stretch.events(),
            ),
            (Bounds::Range { from, .. }, _) if count < from => {
                let sentence = format!("there should be at least {}, not {count}", amount(from));
                Reason::new(sentence, format!("fewer than {}", amount(from)))
            }
            _ => Reason::new(format!("there must not be {}", amount(count)), amount(count)),
        }
    }

    fn amount(&self, of: MatcherId, count: u64) -> String {
        if of == EVERY_STEP { plural(count, "step") } else { self.noun(of).counted(count) }
    }

    pub(super) fn past_the_limit(&self, event: usize, of: MatcherId, limit: u64) -> Reason {
        let limit = self.amount(of, limit);
        let sentence = format!("{} passes the limit of {limit}", self.label(event));
        Reason::new(sentence, format!("more than {limit}"))
    }

    pub(super) fn forbidden(&self, event: usize, matcher: MatcherId) -> Reason {
        let (label, name, noun) = (self.label(event), self.name(event), self.noun(matcher));
        let step = Formula::Atom(Atom::Kind(EventKind::Step));
        let formula = &self.program.matcher(matcher).formula;
        if *formula == Formula::all([step.clone(), Formula::Atom(Atom::Status(Status::Error))]) {
            Reason::new(format!("{label} failed"), format!("{name} failed"))
        } else if *formula == step
            || matches!(formula, Formula::Atom(Atom::Name(_) | Atom::Kind(_)))
        {
            Reason::new(format!("{label} is not allowed"), format!("{name} is not allowed"))
        } else {
            let noun = noun.with_article();
            let mut reason = Reason::new(String::new(), format!("{noun} is not allowed"));
            let values = self.values(event, [matcher].into_iter(), &mut reason);
            let why = match (self.deed(event, matcher), values) {
                (Some(deed), Some(values)) => format!("it {deed}, and {values}"),
                (Some(deed), None) => format!("it {deed}"),
                (None, values) => values.unwrap_or_else(|| format!("it matches {noun}")),
            };
            Reason { sentence: format!("{label} is not allowed: {why}"), ..reason }
        }
    }

    pub(super) fn path(
        &self,
        part: &Part,
        items: &[PathItem],
        form: PathForm,
        stretch: Stretch,
    ) -> Option<Reason> {
        let last_step = stretch.events().rfind(|&event| self.step(event).is_some());
        let Some(step) = last_step else {
            return Some(Reason::new("there is no step".to_owned(), "no step".to_owned()));
        };
        let (label, name) = (self.label(step), self.name(step));
        let (end, wanted) = match form {
            PathForm::Only => {
                return Some(Reason::new(
                    format!("{label} is not among the allowed steps"),
                    format!("{name} is not allowed"),
                ));
            }
            PathForm::Listed => return self.off_the_path(part, items, stretch, step),
            PathForm::First(wanted) => ("first", wanted),
            PathForm::Last(wanted) => ("last", wanted),
        };
        let noun = self.noun(wanted).with_article();
        let reason = Reason::new(
            format!("{label} comes {end}, instead of {noun}"),
            format!("{name} comes {end}, not {noun}"),
        );
        Some(
            self.with_near_miss(reason, wanted, [step].into_iter())
                .noting([step], &format!("the {end} step")),
        )
    }

    fn off_the_path(
        &self,
        part: &Part,
        items: &[PathItem],
        stretch: Stretch,
        last_step: usize,
    ) -> Option<Reason> {
        let machine = part.machine.as_ref()?;
        let on_path = &stretch.items[..stretch.items.len() - usize::from(!stretch.ended)];
        let state = machine.run(on_path.iter().map(|item| item.letter));
        let leads_on = |&matcher: &MatcherId| {
            // Under `...` any step will do, so name only those that make progress.
            let is_progress =
                |next| machine.decided(next) != Some(false) && !(stretch.ended && next == state);
            self.rule
                .alphabet
                .letters_of(matcher)
                .ones()
                .all(|letter| is_progress(machine.next(state, letter)))
        };
        let mut expected: Vec<String> = items
            .iter()
            .map(|item| item.matcher)
            .filter(|&matcher| matcher != EVERY_STEP)
            .filter(leads_on)
            .map(|matcher| self.noun(matcher).with_article())
            .collect();
        expected.dedup();
        if machine.accepts(state) {
            expected.push("the end".to_owned());
        }
        let expected =
            if expected.is_empty() { "another step".to_owned() } else { list(expected, "or") };
        let (label, name) = (self.label(last_step), self.name(last_step));
        Some(if stretch.ended {
            let sentence =
                format!("the steps end at {label}, where the path goes on with {expected}");
            Reason::new(sentence, format!("stops short of {expected}"))
                .noting([last_step], "the last step")
        } else {
            Reason::new(
                format!("{label} comes where the path has {expected}"),
                format!("{name} in place of {expected}"),
            )
        })
    }
}
