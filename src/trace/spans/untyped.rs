//! Tools that are traced as plain functions, which is what every store's decorator does by default.

use std::collections::VecDeque;

use foldhash::{HashMap, HashSet};

use super::span::Span;
use super::{conventions, payload};
use crate::run::EventKind;

/// In a trace with no tool span, a function is a step if a model has just asked for one of its name.
/// `spans` are in order.
pub fn find_steps(spans: &mut [Span]) {
    let with_tool_spans: HashSet<usize> =
        spans.iter().filter(|span| span.event.is_step()).map(|span| span.trace).collect();
    let mut asked = HashMap::<_, VecDeque<_>>::default();
    for span in spans.iter_mut().filter(|span| !with_tool_spans.contains(&span.trace)) {
        let calls = span.dialogue.calls.iter().filter(|call| !call.is_hosted);
        // An earlier request may be a copy of this one, or have had no function run for it.
        for call in calls.clone() {
            asked.remove(&(span.trace, call.step.name.to_string()));
        }
        for call in calls {
            let queue = asked.entry((span.trace, call.step.name.to_string())).or_default();
            queue.push_back(call.step.args.clone());
        }
        let Some(function) = span.function.take() else { continue };
        let queue = asked.get_mut(&(span.trace, span.event.name.to_string()));
        let Some(args) = queue.and_then(VecDeque::pop_front) else { continue };
        // Parallel calls may start in any order, so the function's own arguments come first.
        span.event.args = function.named_args.or(args);
        span.event.kind = EventKind::Step;
        let id = function.result.and_then(|result| payload::set_result(&mut span.event, &result));
        span.call_id = id.or(span.call_id.take());
        (span.is_untyped_step, span.sign) = (true, None);
        conventions::mark_command(&mut span.event);
    }
}
