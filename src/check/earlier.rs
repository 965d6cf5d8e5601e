//! The memory behind `last`: for each path that is read, one value for each key.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Checker;
use super::class::Class;
use super::keys::{Key, key_values, weight};
use crate::compile::{MatcherId, Program};
use crate::field::{Fields, Kept, Last, Reached, Recalled, Value, View};
use crate::json::Json;
use crate::limits;
use crate::monitor::ForkMap;
use crate::run::Run;

/// It owns its values, and a clone shares them with the original.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Memory {
    /// One for each of the program's `last`s.
    slots: Vec<ForkMap<Key, Arc<Kept>>>,
    /// The keys that came from lists. Past their limit, every `last` finds nothing.
    listed_keys: usize,
}

impl Memory {
    pub fn new(program: &Program) -> Self {
        Self { slots: vec![ForkMap::default(); program.lasts.len()], listed_keys: 0 }
    }

    pub fn clear(&mut self) {
        self.slots.iter_mut().for_each(ForkMap::clear);
        self.listed_keys = 0;
    }

    pub fn fits(&self, program: &Program) -> bool {
        self.slots.len() == program.lasts.len()
    }

    pub fn is_past_limit(&self) -> bool {
        self.listed_keys > limits::LISTED_KEYS
    }

    /// What the `last`s in these slots find for an event. Of several keys, the latest event's wins.
    pub fn recall(&self, slots: &[usize], view: &View, program: &Program) -> Recalled {
        let find = |&slot: &usize| {
            let (table, keys) = (&self.slots[slot], keys(&program.lasts[slot], view)?);
            let found = keys.iter().filter_map(|key| Some(table.at(table.index_of(key)?)?.1));
            Some((slot, Arc::clone(found.max_by_key(|kept| kept.event)?)))
        };
        slots.iter().filter(|_| !self.is_past_limit()).filter_map(find).collect()
    }

    /// Takes in the event at `index`, once it has been tested.
    #[inline]
    pub fn record(&mut self, index: usize, view: &View, class: &Class, program: &Program) {
        for (table, last) in self.slots.iter_mut().zip(&program.lasts) {
            if !class.is(MatcherId(last.matcher.0)) || self.listed_keys > limits::LISTED_KEYS {
                continue;
            }
            let Some(keys) = keys(last, view) else {
                self.listed_keys = usize::MAX;
                return;
            };
            let (kept, is_listed) = (keep(last, index, view), keys.len() > 1);
            for key in keys {
                let new = || Arc::clone(&kept);
                let is_new = is_listed && table.index_of(&key).is_none();
                self.listed_keys += if is_new { weight(&key) } else { 0 };
                if let Some((_, value)) = table.entry(key, new) {
                    *value = new();
                }
            }
        }
    }
}

/// An event that lacks a key has none. `None` if its lists alone are past the limit.
fn keys(last: &Last, view: &View) -> Option<smallvec::SmallVec<[Key; 1]>> {
    key_values(&last.keys, view, || false)
}

/// What `last` remembers of the event at this index.
pub fn keep(last: &Last, event: usize, view: &View) -> Arc<Kept> {
    let mut value = None;
    match &last.field {
        Some(field) => drop(view.read(field, &mut |reached| {
            value = match reached {
                Reached::Value(Value::Json(node)) => Some(node.raw().into()),
                Reached::Value(other) => Some(other.canonical().into()),
                _ => None,
            };
            true
        })),
        None => value = Some(Json::from_value(true).raw().into()),
    }
    Arc::new(Kept { event, value })
}

impl Checker {
    /// An event as the rules saw it. This searches the run, so it is only for wording
    /// a failure or a warning.
    pub(super) fn recalled_view<'v>(&self, index: usize, run: &'v Run<'v>) -> View<'v> {
        let view_of = |event: usize| self.class(event).view(&run.events[event]);
        let mut view = view_of(index);
        let search = |(slot, last): (usize, &Last)| {
            let wanted = keys(last, &view).filter(|keys| !keys.is_empty())?;
            let wanted = foldhash::HashSet::from_iter(wanted);
            let matching =
                (0..index).rev().filter(|&it| self.class(it).is(MatcherId(last.matcher.0)));
            matching.map(|event| (event, view_of(event))).find_map(|(event, other)| {
                let shares_key = keys(last, &other)?.iter().any(|key| wanted.contains(key));
                shares_key.then(|| (slot, keep(last, event, &other)))
            })
        };
        view.recalled = self.program.lasts.iter().enumerate().filter_map(search).collect();
        view.run = Some(run);
        view
    }
}
