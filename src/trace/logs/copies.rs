//! Finds the events that a conversation's logs have more than once.
//!
//! A streamed message is written again as it grows, a sub-agent's calls are in its own file and in
//! its parent's progress lines, and a fork starts with its parent's history.

use foldhash::HashMap;
use smallvec::SmallVec;

use super::agent::Agent;
use crate::json::Json;
use crate::limits;
use crate::run::Event;

/// An event of one of a conversation's agents.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Place {
    pub agent: usize,
    pub event: usize,
}

/// Returns each copy with its original, which gains what only the copy has. Earlier agents have
/// the originals.
pub fn find(agents: &mut [Agent]) -> HashMap<Place, Place> {
    let event = |place: Place| &agents[place.agent].builder.run.events[place.event];
    let line = |place: Place| agents[place.agent].stamps[place.event].line;
    let mut originals = HashMap::<_, SmallVec<[Place; 1]>>::default();
    let mut copies = Vec::new();
    for (index, agent) in agents.iter().enumerate() {
        for (number, stamp) in agent.stamps.iter().enumerate() {
            let Some(record) = stamp.record.as_deref() else { continue };
            let place = Place { agent: index, event: number };
            let this = event(place);
            let text = this.content.as_ref().filter(|_| this.is_message()).map(Json::raw);
            let key = (record, stamp.call_id.as_deref(), this.name(), text);
            let alike = originals.entry(key).or_default();
            let is_original =
                |&&other: &&Place| line(other) != stamp.line && repeats(this, event(other));
            let mut latest = alike.iter().rev().take(limits::COPIES_COMPARED);
            match latest.find(is_original).filter(|_| stamp.may_be_copy) {
                Some(&original) => copies.push((place, original)),
                None => alike.push(place),
            }
        }
    }
    for &(copy, original) in &copies {
        let copy = agents[copy.agent].events()[copy.event].clone();
        let original = &mut agents[original.agent].events()[original.event];
        if original.content.is_none() {
            original.args.clone_from(&copy.args);
            original.take_outcome(copy);
        }
    }
    copies.into_iter().collect()
}

/// An id that comes back with other arguments is a new call, unless the first was cut short.
fn repeats(later: &Event, first: &Event) -> bool {
    let canonical = |event: &Event| {
        let mut text = String::new();
        event.args.iter().for_each(|args| args.write_canonical(&mut text));
        text
    };
    let was_partial = || later.content.is_some() || matches!(first.args(), None | Some("{}"));
    later.args == first.args
        || (first.content.is_none() && was_partial())
        || canonical(later) == canonical(first)
}
