//! What the spans of a run owe to their parents and children, and which are copies.

use foldhash::{HashMap, HashSet};

use super::signs::Sign;
use super::span::Span;
use super::stated::Role;
use super::untyped;
use crate::json::Json;
use crate::run::{EventKind, Status};

/// Puts the spans in the order of their starts, with each fact on one of them.
pub fn arrange(spans: &mut Vec<Span>) {
    drop_resent(spans);
    drop_scorers(spans);
    spans.sort_by_key(|span| span.start);
    untyped::find_steps(spans);
    let tree = Tree::new(spans);
    tree.inherit(spans);
    tree.silence_sub_agents(spans);
    tree.count_once(spans);
}

/// An exporter sends a batch again if it gets no answer, and some send a span as it starts too.
fn drop_resent(spans: &mut Vec<Span>) {
    let mut best = HashMap::default();
    let mut keep = vec![true; spans.len()];
    for (index, span) in spans.iter().enumerate() {
        let Some(id) = span.id.as_deref() else { continue };
        let best = best.entry((span.trace, id, span.start, &*span.event.name)).or_insert(index);
        if *best != index {
            let rank = |span: &Span| (span.end, span.event.status as u8);
            let is_better = rank(span) > rank(&spans[*best]);
            keep[if is_better { std::mem::replace(best, index) } else { index }] = false;
        }
    }
    let mut keep = keep.into_iter();
    spans.retain(|_| keep.next().unwrap_or(true));
}

/// What grades a run, such as a model that acts as a judge, is no part of it.
fn drop_scorers(spans: &mut Vec<Span>) {
    let mut scores = Vec::from_iter(spans.iter().map(|span| span.role == Some(Role::Scorer)));
    if scores.contains(&true) {
        Tree::new(spans).edges().for_each(|(index, parent)| scores[index] |= scores[parent]);
        let mut scores = scores.into_iter();
        spans.retain(|_| scores.next() == Some(false));
    }
}

/// Each span's index with its parent's, parents first. Spans in a cycle are not listed.
struct Tree(Vec<(usize, Option<usize>)>);

/// What some span below another has.
#[derive(Default)]
struct Below {
    tokens: bool,
    cost: bool,
    answer: bool,
    step: bool,
    /// The tools that models asked for, but for those inside a step.
    calls: HashSet<String>,
}

impl Tree {
    fn new(spans: &[Span]) -> Self {
        let by_id: HashMap<(usize, &str), usize> = spans
            .iter()
            .enumerate()
            .filter_map(|(index, span)| Some(((span.trace, span.id.as_deref()?), index)))
            .collect();
        let (mut order, mut children) = (Vec::new(), vec![Vec::new(); spans.len()]);
        for (index, span) in spans.iter().enumerate() {
            match span.parent.as_deref().and_then(|parent| by_id.get(&(span.trace, parent))) {
                Some(&parent) => children[parent].push(index),
                None => order.push((index, None)),
            }
        }
        let mut done = 0;
        while let Some(&(parent, _)) = order.get(done) {
            order.extend(children[parent].iter().map(|&child| (child, Some(parent))));
            done += 1;
        }
        Self(order)
    }

    fn edges(&self) -> impl Iterator<Item = (usize, usize)> {
        self.0.iter().filter_map(|&(index, parent)| Some((index, parent?)))
    }

    /// Passes agents and depths down, and outcomes up.
    fn inherit(&self, spans: &mut [Span]) {
        let mut step_above = vec![None; spans.len()];
        // Whether a span is, or is inside, a second record of the step above it.
        let mut in_copy = vec![false; spans.len()];
        // When a step's latest such record ended. What starts after that is another call.
        let mut copy_end = vec![None; spans.len()];
        // Whether an agent stands between a span and the step above it.
        let mut in_sub_agent = vec![false; spans.len()];
        for (index, parent) in self.edges() {
            let is_below_step = spans[parent].event.is_step();
            step_above[index] = if is_below_step { Some(parent) } else { step_above[parent] };
            in_copy[index] = in_copy[parent] && !is_below_step;
            in_sub_agent[index] =
                !is_below_step && (in_sub_agent[parent] || spans[parent].is_agent);
            let agent = |at: usize| spans[at].event.details().agent.clone();
            let agent = agent(index).or_else(|| agent(parent));
            let depth =
                step_above[index].map_or(0, |step: usize| spans[step].event.details().depth + 1);
            let details = spans[index].event.details_mut();
            (details.agent, details.depth) = (agent, depth.max(details.depth));

            let Some(above) = step_above[index] else { continue };
            let Ok([step, span]) = spans.get_disjoint_mut([above, index]) else { continue };
            let is_next = copy_end[above].is_some_and(|end| span.start >= Some(end));
            if is_same_call(span, step) && (in_copy[index] || !is_next) {
                (in_copy[index], copy_end[above]) = (true, copy_end[above].max(span.end));
                merge(span, step);
            } else if let Some((status, message)) = span.parents_outcome.take() {
                report_up(step, status, Some(Json::from_value(status as u8)), message);
            }
            // The workings of a call may be named after it.
            span.sign.take_if(|sign| matches!(sign, Sign::IsCall(_)) && !in_sub_agent[index]);
        }
    }

    /// What an agent is told by the agent above it has the role of a user, and is not the user's.
    fn silence_sub_agents(&self, spans: &mut [Span]) {
        let mut owner: Vec<Option<usize>> =
            spans.iter().enumerate().map(|(index, span)| span.is_agent.then_some(index)).collect();
        self.edges().for_each(|(index, parent)| owner[index] = owner[index].or(owner[parent]));
        // An agent's span that does nothing of its own may just wrap the real agent's.
        let mut acts = vec![false; spans.len()];
        for (span, owner) in spans.iter().zip(&owner) {
            if let Some(owner) = *owner {
                acts[owner] |= span.dialogue.is_model || !span.dialogue.asked.is_empty();
            }
        }
        let mut is_delegated = vec![false; spans.len()];
        for (index, parent) in self.edges() {
            let delegates = |outer: usize| match (&spans[outer].agent_key, &spans[index].agent_key)
            {
                (Some(outer), Some(inner)) if outer != inner => true,
                (Some(_), Some(_)) => acts[outer] && spans[outer].dialogue.asked.is_empty(),
                _ => acts[outer],
            };
            is_delegated[index] = is_delegated[parent]
                || (spans[index].is_agent && owner[parent].is_some_and(delegates));
            if is_delegated[index] && !spans[index].dialogue.marks_relayed {
                spans[index].is_sub_agents = true;
            }
        }
    }

    /// A span that wraps others repeats their usage, answer and calls, so only the innermost count.
    fn count_once(&self, spans: &mut [Span]) {
        let mut below: Vec<Below> = spans.iter().map(|_| Below::default()).collect();
        for &(index, parent) in self.0.iter().rev() {
            let (span, mut inner) = (&mut spans[index], std::mem::take(&mut below[index]));
            let dialogue = &mut span.dialogue;
            span.tokens.take_if(|_| inner.tokens);
            span.cost.take_if(|_| inner.cost);
            span.sign.take_if(|sign| matches!(sign, Sign::IsCall(_)) && inner.step);
            if inner.answer && dialogue.is_model {
                dialogue.answers.clear();
            }
            dialogue.calls.retain(|call| !inner.calls.contains(&*call.step.name));

            let Some(outer) = parent.map(|parent| &mut below[parent]) else { continue };
            outer.tokens |= inner.tokens || span.tokens.is_some();
            outer.cost |= inner.cost || span.cost.is_some();
            outer.answer |= inner.answer || (dialogue.is_model && !dialogue.answers.is_empty());
            outer.step |= span.event.is_step();
            if !span.event.is_step() {
                inner.calls.extend(dialogue.calls.iter().map(|call| call.step.name.to_string()));
                if inner.calls.len() > outer.calls.len() {
                    std::mem::swap(&mut inner.calls, &mut outer.calls);
                }
                outer.calls.extend(inner.calls);
            }
        }
    }
}

/// A framework, an MCP client and its server may each have a span for one call. The outer ones may
/// put the server's name before the tool's.
fn is_same_call(span: &Span, step: &Span) -> bool {
    let prefix = step.event.name.strip_suffix(&*span.event.name);
    let is_same_tool = prefix.is_some_and(|it| !it.ends_with(char::is_alphanumeric));
    let is_mcp = span.is_mcp || step.is_mcp || step.event.name.starts_with("mcp__");
    // With arguments of its own, a tool of a similar name is one that the outer tool uses.
    let args = |span: &Span| {
        let mut text = String::new();
        span.event.args.as_ref()?.parse_through_string().root().write_canonical(&mut text);
        Some(text)
    };
    let is_qualified = |prefix: &str| {
        !prefix.ends_with(['_', '-'])
            || prefix.ends_with("__")
            || args(span).zip(args(step)).is_none_or(|(inner, outer)| inner == outer)
    };
    // A tool that is traced by its framework and by a decorator.
    let is_traced_twice = || {
        span.role == Some(Role::Tool)
            && prefix == Some("")
            && span.parent == step.id
            && args(span).is_some_and(|inner| Some(inner) == args(step))
    };
    span.event.is_step()
        && is_same_tool
        && (is_traced_twice()
            || (is_mcp && prefix.is_some_and(is_qualified))
            || (span.call_id.is_some() && span.call_id == step.call_id))
}

/// Gives `step` what a span below it knows of the same call.
fn merge<'a>(span: &mut Span<'a>, step: &mut Span<'a>) {
    span.event.kind = EventKind::Span;
    step.is_mcp |= span.is_mcp;
    step.event.args = step.event.args.take().or(span.event.args.take());
    step.event.content = step.event.content.take().or(span.event.content.take());
    let details = span.event.details();
    report_up(step, span.event.status, details.code.clone(), details.message.clone());
}

fn report_up<'a>(
    step: &mut Span<'a>,
    status: Status,
    code: Option<Json<'a>>,
    message: Option<Json<'a>>,
) {
    if status != Status::Unset && step.event.status != Status::Error {
        (step.event.status, step.event.unfinished) = (status, false);
        let details = step.event.details_mut();
        (details.code, details.message) = (code, message);
    }
}
