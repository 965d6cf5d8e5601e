//! Makes one run of an agent and its sub-agents, in the order of time.

use jiff::Timestamp;

use super::agent::Agent;
use super::copies::{self, Place};
use super::lineage::{self, Lineage};
use crate::json::Json;
use crate::run::Run;

/// What events are sorted by. Without a time, or at the same time, the input's order decides.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Moment {
    time: Option<Timestamp>,
    line: usize,
    depth: u32,
}

/// The run's facts are those of the agent that is least deep.
pub fn merge(mut agents: Vec<Agent<'_>>) -> Run<'_> {
    let start = |agent: &Agent| agent.stamps.first().and_then(|first| first.time);
    agents.sort_by_key(|agent| (agent.depth, agent.is_inline, start(agent)));
    let copies = copies::find(&mut agents);
    let Lineage { parents, lost } = lineage::trace(&agents, &copies);
    let lost = Vec::from_iter(
        lost.iter().map(|call| super::lost_agent(&agents[call.agent].events()[call.event])),
    );
    let mut moments = vec![Vec::new(); agents.len()];
    for index in parents_first(&parents) {
        let mut start = None;
        if let Some(call) = parents[index] {
            let parent = &mut agents[call.agent];
            let name = parent.spawn_at(call.event).and_then(|spawn| spawn.name.clone());
            let cwd = parent.events()[call.event].details().cwd.clone();
            let (depth, child) = (parent.depth + 1, &mut agents[index]);
            let steps = child.events().iter_mut().filter(|it| it.is_step() && cwd.is_some());
            for step in steps.filter(|step| step.details().cwd.is_none()) {
                step.details_mut().cwd.clone_from(&cwd);
            }
            (child.depth, child.name) = (depth, child.name.take().or(name));
            start = moments[call.agent].get(call.event).copied();
        }
        moments[index] = moments_of(&agents[index], start);
    }

    let (mut whole, mut events) = (None::<Run>, Vec::new());
    let mut batches = 0;
    for (index, (agent, moments)) in agents.into_iter().zip(moments).enumerate() {
        let name = agent.name.or_else(|| agent.id.as_deref().map(Json::string));
        let mut run = agent.builder.finish();
        let earlier_batches = batches;
        for (number, (mut event, moment)) in run.events.drain(..).zip(moments).enumerate() {
            if agent.depth > 0 {
                let details = event.details_mut();
                (details.agent, details.depth) = (name.clone(), agent.depth);
            }
            event.batch += earlier_batches;
            batches = event.batch.max(batches);
            if !copies.contains_key(&Place { agent: index, event: number }) {
                events.push((moment, event));
            }
        }
        match &mut whole {
            Some(whole) => {
                whole.unread.append(&mut run.unread);
                whole.call_ids.append(&mut run.call_ids);
            }
            None => whole = Some(run),
        }
    }
    events.sort_by_key(|&(moment, _)| moment);
    let mut run = whole.unwrap_or_default();
    run.events = events.into_iter().map(|(_, event)| event).collect();
    run.unread.extend(lost);
    run.regroup_batches();
    run.note_folder();
    run
}

/// Every agent once, after its parent unless they claim to have started each other.
fn parents_first(parents: &[Option<Place>]) -> Vec<usize> {
    let (mut order, mut seen) = (Vec::new(), vec![false; parents.len()]);
    for agent in 0..parents.len() {
        let known = order.len();
        let ancestors = std::iter::successors(Some(agent), |&it| Some(parents[it]?.agent));
        order.extend(ancestors.take_while(|&it| !std::mem::replace(&mut seen[it], true)));
        order[known..].reverse();
    }
    order
}

/// An agent's events keep their order whatever the clock says, and none is before its `start`.
fn moments_of(agent: &Agent, start: Option<Moment>) -> Vec<Moment> {
    // Where a file of its own stands in the input says nothing.
    let fixed_line = start.filter(|_| !agent.is_inline).map(|start| start.line);
    let mut last = Moment { depth: agent.depth, ..start.unwrap_or_default() };
    let stamps = agent.stamps.iter();
    let moments = stamps.map(|stamp| {
        let line = fixed_line.unwrap_or(stamp.line);
        last = last.max(Moment { time: stamp.time.max(last.time), line, ..last });
        last
    });
    moments.collect()
}
