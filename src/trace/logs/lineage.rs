//! Works out which call started each sub-agent.

use std::collections::VecDeque;

use foldhash::{HashMap, HashSet};

use super::agent::{Agent, Spawn};
use super::copies::Place;
use crate::run::Status;

pub struct Lineage {
    /// For each agent, the call that started it.
    pub parents: Vec<Option<Place>>,
    /// The calls that started a sub-agent of which there is no trace.
    pub lost: Vec<Place>,
}

/// Goes by the call's id, or else the sub-agent's id, or else its prompt, or else the time.
pub fn trace(agents: &[Agent], copies: &HashMap<Place, Place>) -> Lineage {
    let spawns: Vec<(Place, &Spawn)> = (agents.iter().enumerate())
        .flat_map(|(agent, it)| it.spawns.iter().map(move |spawn| (agent, spawn)))
        .map(|(agent, spawn)| (Place { agent, event: spawn.event }, spawn))
        .collect();
    let stamp = |place: Place| &agents[place.agent].stamps[place.event];
    let failed = |at: Place| agents[at.agent].builder.run.events[at.event].status == Status::Error;
    let (mut by_call, mut by_id) = (HashMap::default(), HashMap::default());
    let mut by_prompt = HashMap::<&str, VecDeque<Place>>::default();
    for &(place, spawn) in &spawns {
        let original = copies.get(&place).copied().unwrap_or(place);
        by_call.extend(stamp(place).call_id.as_deref().map(|id| (id, original)));
        if let Some(id) = spawn.agent_id.as_deref() {
            by_id.entry(id).or_insert(original);
        } else if let Some(prompt) = spawn.prompt.as_deref()
            && original == place
        {
            by_prompt.entry(prompt).or_default().push_back(place);
        }
    }
    // An agent's own file lacks the call's id, which its progress lines have.
    for agent in agents {
        let call = agent.started_by.as_deref().and_then(|id| by_call.get(id));
        if let (Some(id), Some(&call)) = (agent.id.as_deref(), call) {
            by_id.entry(id).or_insert(call);
        }
    }
    let parent_of = |(index, agent): (usize, &Agent)| {
        let called = agent.started_by.as_deref().and_then(|id| by_call.get(id));
        let named = called.or_else(|| by_id.get(agent.id.as_deref()?)).copied();
        let parent = named.or_else(|| by_prompt.get_mut(agent.prompt.as_deref()?)?.pop_front());
        parent.filter(|parent| agent.depth > 0 && parent.agent != index)
    };
    let mut parents: Vec<_> = agents.iter().enumerate().map(parent_of).collect();

    let present: HashSet<&str> = agents.iter().filter_map(|agent| agent.id.as_deref()).collect();
    let mut taken: HashSet<Place> = parents.iter().flatten().copied().collect();
    let mut childless: Vec<_> = (spawns.iter().copied())
        .filter(|(place, _)| !copies.contains_key(place) && !taken.contains(place))
        .filter(|(_, spawn)| spawn.agent_id.as_deref().is_none_or(|id| !present.contains(id)))
        .filter(|&(place, spawn)| !spawn.made_no_calls && !failed(place))
        .collect();
    childless.sort_by_key(|&(place, _)| stamp(place).time);

    let mut unnamed = childless.iter().filter(|(_, spawn)| spawn.agent_id.is_none()).peekable();
    let mut waiting = Vec::new();
    for (index, agent) in agents.iter().enumerate() {
        if agent.depth > 0 && parents[index].is_none() && agent.builder.run.steps().next().is_some()
        {
            let start = agent.stamps.first().and_then(|first| first.time);
            let is_earlier = |it: &&(Place, &Spawn)| start.is_none() || stamp(it.0).time <= start;
            waiting.extend(std::iter::from_fn(|| unnamed.next_if(is_earlier)).map(|it| it.0));
            parents[index] = waiting.pop_if(|call| call.agent != index);
            taken.extend(parents[index]);
        }
    }
    let lost = childless.iter().map(|it| it.0).filter(|place| !taken.contains(place)).collect();
    Lineage { parents, lost }
}
