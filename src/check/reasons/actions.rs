//! What hid a command's outcome, and why the order of one step's actions broke a rule.

use super::{Explainer, Stretch};
use crate::action::{Action, ActionKind, HiddenBy};
use crate::check::in_step::select;
use crate::compile::{InStep, MatcherId, Order, PartKind};
use crate::monitor::{Past, Reason};
use crate::text::{printable, shorten};

/// A command that would count as a matcher, if it were known to have succeeded.
pub(super) struct Hidden {
    command: String,
    by: HiddenBy,
}

impl Hidden {
    fn of(action: &Action) -> Option<Self> {
        let by = action.hidden_by.clone()?;
        matches!(action.kind, ActionKind::Command(_)).then(|| Self { command: object(action), by })
    }

    pub fn reason(&self) -> String {
        self.by.reason(&self.command)
    }
}

/// The command or the file, in backticks.
fn object(action: &Action) -> String {
    let text = match &action.kind {
        ActionKind::Command(command) => command.text(),
        ActionKind::Write(path) | ActionKind::Read(path) => path.clone(),
    };
    format!("`{}`", printable(&shorten(&text, 60)))
}

/// "runs `make`", "writes `a.py`"
fn deed(action: &Action) -> String {
    let verb = match action.kind {
        ActionKind::Command(_) => "runs",
        ActionKind::Write(_) => "writes",
        ActionKind::Read(_) => "reads",
    };
    format!("{verb} {}", object(action))
}

impl Explainer<'_> {
    /// The step's last command of `matcher`, if only its outcome is in doubt.
    pub(super) fn hidden(&self, event: usize, matcher: MatcherId) -> Option<Hidden> {
        let (selector, view) = (self.program.selector(matcher), self.events.recalled_view(event));
        let selected = selector.has_actions().then(|| select(&selector, &view, view.status))?;
        let last = selected.if_succeeded.last().filter(|at| !selected.own.contains(at))?;
        Hidden::of(&view.actions()[*last])
    }

    /// What the step does that makes it one of `matcher`'s.
    pub(super) fn deed(&self, event: usize, matcher: MatcherId) -> Option<String> {
        let (selector, view) = (self.program.selector(matcher), self.events.recalled_view(event));
        let selected = selector.has_actions().then(|| select(&selector, &view, view.status))?;
        Some(deed(&view.actions()[*selected.own.first()?]))
    }

    /// "step 1 (Bash), which writes `a.py`". `end` closes that clause, if there is one.
    pub(super) fn label_with_deed(&self, event: usize, matcher: MatcherId, end: &str) -> String {
        let deed = self.deed(event, matcher).map(|deed| format!(", which {deed}{end}"));
        self.label(event) + &deed.unwrap_or_default()
    }

    /// For a step that resets the rule and then needs it.
    pub(super) fn stale(&self, order: &Order, in_step: &InStep, event: usize) -> Option<Reason> {
        let since = order.since.filter(|_| in_step.stale.is_some_and(|it| self.is(event, it)))?;
        let (reset, later) = (self.deed(event, since)?, self.deed(event, order.later)?);
        let [needed, later_noun, since] =
            [order.earlier, order.later, since].map(|it| self.noun(it));
        let mut reason = Reason::new(
            format!("{} {reset} and then {later}, with no {needed} between", self.label(event)),
            format!("{later_noun} with no {needed} since the last {since}"),
        );
        reason.sentence.extend(self.own_miss(order, event).map(|miss| format!(": {miss}")));
        Some(reason)
    }

    /// Why the `a` that the witness of `a < b` has itself does not count.
    pub(super) fn own_miss(&self, order: &Order, event: usize) -> Option<String> {
        let view = self.events.recalled_view(event);
        let select = |id| select(&self.program.selector(id), &view, view.status);
        let (earlier, later) = (select(order.earlier), *select(order.later).own.first()?);
        let reset = order.since.and_then(|id| select(id).own.into_iter().rfind(|&at| at < later));
        let mut tries = earlier.if_succeeded.iter().copied().filter(|&at| Some(at) >= reset);
        match tries.clone().rfind(|&at| at < later) {
            Some(_) if order.separate_batches => Some("one in the same step does not count".into()),
            Some(at) => {
                let action = &view.actions()[at];
                let unproven = format!("it goes on whether or not {} passed", object(action));
                Some(Hidden::of(action).map_or(unproven, |hidden| hidden.reason()))
            }
            None => {
                let late = tries.find(|&at| at > later)?;
                Some(format!("it {} too late", deed(&view.actions()[late])))
            }
        }
    }

    /// How to run the command of `matcher` so that it counts, if the last try hid its outcome.
    pub(super) fn unhiding(&self, matcher: MatcherId, stretch: Stretch) -> Option<String> {
        let success = stretch.events().rfind(|&event| self.is(event, matcher));
        let (event, _) =
            self.near_miss(matcher, stretch.events().filter(|&it| Some(it) > success))?;
        Some(self.hidden(event, matcher)?.by.remedy("it"))
    }

    /// For a call that is at fault by the order of its own actions.
    pub(super) fn reordering(&self, event: usize) -> Option<String> {
        self.rule.root.descendants().find_map(|part| {
            let PartKind::Order(order) = &part.kind else { return None };
            part.in_step.stale.filter(|&stale| self.is(event, stale))?;
            let (reset, later) = (self.deed(event, order.since?)?, self.deed(event, order.later)?);
            let needed = self.instruction(order.earlier);
            Some(format!("{needed} after the part of this call that {reset}, and before the part that {later}"))
        })
    }
}
