//! Why a rule made with `not`, `and`, `or` or `if` failed.

use super::{Explainer, Stretch};
use crate::automaton::START;
use crate::check::predicate::holds;
use crate::compile::{Part, PartKind, connect};
use crate::formula::Formula;
use crate::monitor::{Past, Reason};
use crate::text::list;

impl Explainer<'_> {
    /// What `part` comes to on `stretch`, if that is decided.
    fn judge(&self, part: &Part, stretch: Stretch) -> Option<bool> {
        match (&part.machine, &part.kind) {
            (Some(machine), _) => {
                let letters = stretch.items.iter().map(|item| item.letter);
                let state = self.live_state(part).unwrap_or_else(|| machine.run(letters));
                if stretch.ended { Some(machine.accepts(state)) } else { machine.decided(state) }
            }
            (None, PartKind::Data(rule)) => {
                let (monitor, _) = self.replay(rule, stretch);
                monitor.decided().or_else(|| stretch.ended.then(|| monitor.finish()))
            }
            (None, PartKind::Fact(test)) => {
                stretch.ended.then(|| holds(self.program.test(*test), self.run))
            }
            (None, kind) => {
                let answer =
                    |child| self.judge(child, stretch).map_or(Formula::Atom(()), Formula::Constant);
                connect(kind, part.children().iter().map(answer).collect()).evaluate(&mut |()| None)
            }
        }
    }

    /// `stretch` up to where `part` itself fails, if it does.
    pub(super) fn up_to_failure<'s>(
        &self,
        part: &Part,
        stretch: Stretch<'s>,
    ) -> Option<Stretch<'s>> {
        if self.judge(part, stretch) != Some(false) {
            return None;
        }
        let machine = part.machine.as_ref().filter(|_| self.live_state(part).is_none());
        let witness = machine.and_then(|machine| {
            let mut state = START;
            stretch.items.iter().position(|item| {
                state = machine.next(state, item.letter);
                machine.decided(state) == Some(false)
            })
        });
        Some(
            witness
                .map_or(stretch, |last| Stretch { items: &stretch.items[..=last], ended: false }),
        )
    }

    /// Why `part` fails, if it does. Its own witness may be earlier than the whole rule's.
    fn failing(&self, part: &Part, stretch: Stretch) -> Option<Reason> {
        let own = self.up_to_failure(part, stretch)?;
        Some(self.part(part, own).noting(own.witness(), &format!("breaks {}", self.quoted(part))))
    }

    /// Why `part` fails, or else what it is still owed.
    fn failing_or_owed(&self, part: &Part, stretch: Stretch) -> Option<Reason> {
        let owed = || self.failing(part, Stretch { ended: true, ..stretch });
        self.failing(part, stretch)
            .or_else(|| Some(owed()?.reworded(|text| format!("so far {text}"))))
    }

    pub(super) fn and(&self, parts: &[Part], stretch: Stretch) -> Option<Reason> {
        parts.iter().find_map(|part| self.failing(part, stretch)).or_else(|| {
            let all = list(parts.iter().take(5).map(|part| self.quoted(part)), "and");
            let joint = self.unexplained(&format!("{all} together"), stretch);
            let Some(owed) = parts.iter().find_map(|part| self.failing_or_owed(part, stretch))
            else {
                return Some(joint);
            };
            Some(Reason {
                sentence: format!("{}: {}", joint.sentence, owed.sentence),
                gist: joint.gist,
                ..owed
            })
        })
    }

    pub(super) fn or(&self, parts: &[Part], stretch: Stretch) -> Reason {
        let mut whole = Reason::default();
        for reason in parts.iter().filter_map(|part| self.failing(part, stretch)).take(5) {
            let joint = if whole.sentence.is_empty() { "" } else { "; and " };
            whole.sentence += &format!("{joint}{}", reason.sentence);
            whole.gist += &format!("{joint}{}", reason.gist);
            whole.related.extend(reason.related);
            whole.excerpts.extend(reason.excerpts);
        }
        whole
    }

    pub(super) fn conditional(
        &self,
        [premise, then]: &[Part; 2],
        stretch: Stretch,
    ) -> Option<Reason> {
        let reason = self.failing(then, stretch)?;
        Some(Reason {
            sentence: format!("{} holds, but {}", self.quoted(premise), reason.sentence),
            ..reason
        })
    }

    pub(super) fn not(&self, inner: &Part, stretch: Stretch) -> Reason {
        let gist = format!("{} holds", self.quoted(inner));
        let since = stretch.witness().map(|event| format!("from {} on, ", self.label(event)));
        Reason::new(format!("{}{gist}, and it must not", since.unwrap_or_default()), gist)
    }

    pub(super) fn unsurfaced(
        &self,
        [no_errors, _]: &[Part; 2],
        stretch: Stretch,
    ) -> Option<Reason> {
        let failed = self.up_to_failure(no_errors, stretch)?.witness()?;
        let silence = match self.run.output_json() {
            Some(_) => "the output does not say so",
            None => "the run has no output to say so",
        };
        let sentence = format!("{} failed, and {silence}", self.label(failed));
        Some(
            Reason::new(sentence, format!("{} failed, and {silence}", self.name(failed)))
                .noting([failed], "failed"),
        )
    }
}
