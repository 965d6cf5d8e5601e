//! What a set of traces has in it, for someone about to write rules.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use indexmap::{IndexMap, IndexSet};

use super::blind_spots::BlindSpots;
use super::distribution::Distribution;
use super::run_name;
use crate::error::Error;
use crate::input::{Consumer, Selection, Traces, lock};
use crate::limits;
use crate::run::{Event, EventKind, Run, Status};
use crate::trace::{LocatedRun, ReadError};
use crate::warning::Warning;

const MOST_NAMES: usize = 5;

type Probe = fn(&Run) -> bool;

/// What a trace may or may not record, by the name that a spec reads it under.
pub const FEATURES: &[(&str, Probe)] = &[
    ("arguments", |run| run.steps().any(|step| step.args.is_some())),
    ("@result", |run| run.steps().any(|step| step.content.is_some())),
    ("status", |run| run.steps().any(|step| step.status != Status::Unset)),
    ("@duration", |run| run.steps().any(|step| step.details().duration.is_some())),
    ("batches", |run| run.steps().any(|step| step.batch_size > 1)),
    ("sub-agents", |run| run.steps().any(|step| step.details().depth > 0)),
    ("user", |run| run.events.iter().any(|event| event.kind == EventKind::User)),
    ("assistant", |run| run.events.iter().any(|event| event.kind == EventKind::Assistant)),
    ("span", |run| run.events.iter().any(|event| event.kind == EventKind::Span)),
    ("case", |run| run.case.is_some()),
    ("grade", |run| run.grade.is_some()),
    ("input", |run| run.input.is_some()),
    ("output", |run| run.output_json().is_some()),
    ("cost", |run| run.cost.is_some()),
    ("tokens", |run| run.tokens.is_some()),
    ("duration", |run| run.duration.is_some()),
];

/// What a set of traces has in it, for someone about to write rules.
///
/// ```
/// let inventory = trajc::Traces::new().text("log", r#"["lookup", "lookup"]"#).inventory()?;
/// assert_eq!(Vec::from_iter(inventory.tools()), [("lookup", 2)]);
/// # Ok::<(), trajc::Error>(())
/// ```
#[derive(Debug, Default)]
pub struct Inventory {
    pub(crate) runs: u64,
    /// Traces with nothing of an agent in them, which are not among `runs`.
    pub(crate) set_aside: u64,
    pub(crate) selection: Selection,
    /// By title.
    pub(crate) formats: BTreeMap<&'static str, u64>,
    pub(crate) steps: Distribution,
    /// The calls that a trajc guard denied.
    pub(crate) denied: u64,
    pub(crate) tools: IndexMap<String, Tool>,
    /// For each of [`FEATURES`], the runs that have it.
    pub(crate) features: [u64; FEATURES.len()],
    pub(crate) meta_keys: IndexSet<String>,
    /// Those of the first few runs.
    pub(crate) names: IndexSet<String>,
    pub(crate) blind_spots: BlindSpots,
}

#[derive(Debug, Default)]
pub struct Tool {
    pub calls: u64,
    pub ok: u64,
    pub failed: u64,
    pub fields: IndexSet<String>,
}

impl Traces {
    /// Reads the traces, and lists what they record. [`Inventory`] has an example.
    ///
    /// # Errors
    ///
    /// If a trace cannot be read, or there is no run.
    pub fn inventory(mut self) -> Result<Inventory, Error> {
        let total = Mutex::<Inventory>::default();
        let scanned = self.scan(&total)?.with_runs()?;
        let mut inventory = total.into_inner().unwrap_or_else(PoisonError::into_inner);
        (inventory.set_aside, inventory.blind_spots.unread) = (scanned.set_aside, scanned.unread);
        inventory.selection = scanned.selection;
        Ok(inventory)
    }
}

impl Consumer for Mutex<Inventory> {
    type Worker = ();
    type Batch = Inventory;

    fn worker(&self) {}

    fn batch(&self) -> Inventory {
        Inventory::default()
    }

    fn add(
        &self,
        (): &mut (),
        batch: &mut Inventory,
        found: &LocatedRun,
        file: &str,
    ) -> Result<(), ReadError> {
        batch.add(found, file);
        Ok(())
    }

    fn take(&self, batch: Inventory) -> Result<bool, Error> {
        lock(self).merge(batch);
        Ok(true)
    }
}

impl Inventory {
    /// Each tool that was called, with the number of its calls.
    pub fn tools(&self) -> impl Iterator<Item = (&str, u64)> {
        self.tools.iter().map(|(name, tool)| (&**name, tool.calls))
    }

    /// What was not read, and what a filter could not judge.
    pub fn warnings(&self) -> Vec<Warning> {
        [self.blind_spots.warnings(), self.selection.warnings.clone()].concat()
    }

    fn add(&mut self, LocatedRun { run, format, .. }: &LocatedRun, file: &str) {
        let steps = run.steps().count();
        self.runs += 1;
        *self.formats.entry(format.title).or_default() += 1;
        self.steps.add(steps);
        self.blind_spots.add(steps);
        self.denied += u64::from(run.denied);
        self.add_name(run, file);
        self.features
            .iter_mut()
            .zip(FEATURES)
            .for_each(|(runs, (_, has))| *runs += u64::from(has(run)));
        extend(&mut self.meta_keys, run.meta.iter().map(|(key, _)| key), limits::INVENTORY_FIELDS);
        for step in run.steps() {
            let known = self.tools.get_index_of(&*step.name);
            let index = known.unwrap_or_else(|| {
                self.tools.insert_full(step.name.to_string(), Tool::default()).0
            });
            self.tools[index].add(step);
        }
    }

    fn add_name(&mut self, run: &Run, file: &str) {
        extend(&mut self.names, std::iter::once_with(|| run_name(run, file)), MOST_NAMES);
    }

    fn merge(&mut self, later: Self) {
        self.runs += later.runs;
        later
            .formats
            .into_iter()
            .for_each(|(format, runs)| *self.formats.entry(format).or_default() += runs);
        self.steps.merge(later.steps);
        self.denied += later.denied;
        self.blind_spots.merge(later.blind_spots);
        self.features.iter_mut().zip(later.features).for_each(|(ours, theirs)| *ours += theirs);
        extend(&mut self.meta_keys, later.meta_keys, limits::INVENTORY_FIELDS);
        extend(&mut self.names, later.names, MOST_NAMES);
        for (name, theirs) in later.tools {
            let has_room =
                self.tools.len() < limits::INVENTORY_TOOLS || self.tools.contains_key(&name);
            let ours = self
                .tools
                .entry(if has_room { name } else { "(other tools)".to_owned() })
                .or_default();
            (ours.calls, ours.ok, ours.failed) =
                (ours.calls + theirs.calls, ours.ok + theirs.ok, ours.failed + theirs.failed);
            extend(&mut ours.fields, theirs.fields, limits::INVENTORY_FIELDS);
        }
    }
}

impl Tool {
    fn add(&mut self, step: &Event) {
        self.calls += 1;
        self.ok += u64::from(step.status == Status::Ok);
        self.failed += u64::from(step.status == Status::Error);
        if let Some(args) = &step.args {
            extend(
                &mut self.fields,
                args.parse_through_string().root().members().map(|member| member.key()),
                limits::INVENTORY_FIELDS,
            );
        }
    }
}

fn extend(
    set: &mut IndexSet<String>,
    names: impl IntoIterator<Item = impl AsRef<str>>,
    most: usize,
) {
    let mut names = names.into_iter();
    while set.len() < most
        && let Some(name) = names.next()
    {
        if !set.contains(name.as_ref()) {
            set.insert(name.as_ref().to_owned());
        }
    }
}
