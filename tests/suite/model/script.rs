//! The commands of a step: where a matcher finds them, and what a scope leaves of them.

use std::ops::Range;

use super::{Event, Matcher};

pub const PROGRAMS: [&str; 3] = ["p", "q", "touch"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Command {
    pub program: &'static str,
    /// It has `| tail` after it.
    pub is_piped: bool,
    /// `&&` joins it to the next command, and not `;`.
    pub is_chained: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Portion {
    commands: Range<usize>,
    /// The command at which the stretch ends.
    up_to: Option<usize>,
    /// Only the step of a `since` is in a stretch as a step.
    is_step: bool,
}

/// A command's index, or `None` for the event as a whole.
pub type Place = Option<usize>;

impl Event {
    pub fn is_step(&self) -> bool {
        self.tool.is_some() && self.is_whole()
    }

    fn is_whole(&self) -> bool {
        self.portion.as_ref().is_none_or(|portion| portion.is_step)
    }

    /// Whether `command` succeeded if what stands at `later` ran.
    fn proves(&self, command: usize, later: usize) -> bool {
        !self.script[command].is_piped && self.script[command..later].iter().all(|it| it.is_chained)
    }

    /// The commands from `start` to just before `end`, or else to the last.
    pub fn cut(&self, start: usize, end: Place, is_step: bool) -> Self {
        let commands = start..end.unwrap_or(self.script.len());
        Self { portion: Some(Portion { commands, up_to: end, is_step }), ..self.clone() }
    }
}

impl Matcher {
    pub fn matches(&self, event: &Event) -> bool {
        !self.places(event, None).is_empty()
    }

    /// Where it matches, given that the command at `running` runs.
    pub fn places(&self, event: &Event, running: Place) -> Vec<Place> {
        if self.selects(event, None, false) {
            return Vec::from_iter(event.is_whole().then_some(None));
        }
        let portion = event.portion.as_ref();
        let running = [running, portion.and_then(|it| it.up_to)];
        let is_selected = |&at: &usize| {
            let has_succeeded = running.iter().flatten().any(|&it| at < it && event.proves(at, it));
            self.selects(event, Some(at), false)
                || (has_succeeded && self.selects(event, Some(at), true))
        };
        let commands = portion.map_or(0..event.script.len(), |it| it.commands.clone());
        commands.filter(is_selected).map(Some).collect()
    }

    /// The last command that it matches before `place`.
    pub fn last_before(&self, event: &Event, place: Place) -> Place {
        self.places(event, place).into_iter().filter(|&it| it < place).max().flatten()
    }

    fn selects(&self, event: &Event, place: Place, has_succeeded: bool) -> bool {
        let selects = |inner: &Self| inner.selects(event, place, has_succeeded);
        match self {
            Self::Name(name) => event.tool == Some(name),
            Self::Does(program) => place.is_some_and(|at| event.script[at].program == *program),
            Self::Any => event.tool.is_some(),
            Self::User => event.tool.is_none(),
            Self::Status(ok, inner) if has_succeeded => *ok && selects(inner),
            Self::Status(ok, inner) => {
                let is_shown = place.is_none_or(|at| {
                    event.script[at].program == "touch" || event.proves(at, event.script.len() - 1)
                });
                selects(inner) && event.ok == Some(*ok) && (is_shown || !ok)
            }
            Self::Large(inner) => selects(inner) && event.x > Some(1),
            Self::Either(pair) => selects(&pair[0]) || selects(&pair[1]),
            Self::Except(pair) => {
                selects(&pair[0]) && !pair[1].matches(&Event { portion: None, ..event.clone() })
            }
        }
    }
}
