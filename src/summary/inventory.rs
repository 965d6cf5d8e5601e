//! What a set of traces has in it, for someone about to write rules.

use std::collections::BTreeMap;

use indexmap::{IndexMap, IndexSet};

use super::blind_spots::BlindSpots;
use super::distribution::Distribution;
use super::run_name;
use crate::run::{Event, EventKind, Run, Status};
use crate::trace::Found;

const MOST_NAMES: usize = 5;
const MOST_FIELDS: usize = 40;
const MOST_TOOLS: usize = 10_000;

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
    ("output", |run| run.output().is_some()),
    ("cost", |run| run.cost.is_some()),
    ("tokens", |run| run.tokens.is_some()),
    ("duration", |run| run.duration.is_some()),
];

#[derive(Debug, Default)]
pub struct Inventory {
    pub runs: u64,
    /// Traces with nothing of an agent in them, which are not among `runs`.
    pub set_aside: u64,
    /// By title.
    pub formats: BTreeMap<&'static str, u64>,
    pub steps: Distribution,
    /// The calls that a trajc guard denied.
    pub denied: u64,
    pub tools: IndexMap<String, Tool>,
    /// For each of [`FEATURES`], the runs that have it.
    pub features: [u64; FEATURES.len()],
    pub meta_keys: IndexSet<String>,
    /// Those of the first few runs.
    pub names: IndexSet<String>,
    pub blind_spots: BlindSpots,
}

#[derive(Debug, Default)]
pub struct Tool {
    pub calls: u64,
    pub ok: u64,
    pub failed: u64,
    pub fields: IndexSet<String>,
}

impl Inventory {
    pub fn add(&mut self, Found { run, format, .. }: &Found, file: &str) {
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
        extend(&mut self.meta_keys, run.meta.iter().map(|(key, _)| key), MOST_FIELDS);
        for step in run.steps() {
            let known = self.tools.get_index_of(&*step.name);
            let index = known.unwrap_or_else(|| {
                self.tools.insert_full(step.name.to_string(), Tool::default()).0
            });
            self.tools[index].add(step);
        }
    }

    pub fn add_name(&mut self, run: &Run, file: &str) {
        extend(&mut self.names, std::iter::once_with(|| run_name(run, file)), MOST_NAMES);
    }

    pub fn merge(&mut self, later: Self) {
        self.runs += later.runs;
        later
            .formats
            .into_iter()
            .for_each(|(format, runs)| *self.formats.entry(format).or_default() += runs);
        self.steps.merge(later.steps);
        self.denied += later.denied;
        self.blind_spots.merge(later.blind_spots);
        self.features.iter_mut().zip(later.features).for_each(|(ours, theirs)| *ours += theirs);
        extend(&mut self.meta_keys, later.meta_keys, MOST_FIELDS);
        extend(&mut self.names, later.names, MOST_NAMES);
        for (name, theirs) in later.tools {
            let has_room = self.tools.len() < MOST_TOOLS || self.tools.contains_key(&name);
            let ours = self
                .tools
                .entry(if has_room { name } else { "(other tools)".to_owned() })
                .or_default();
            (ours.calls, ours.ok, ours.failed) =
                (ours.calls + theirs.calls, ours.ok + theirs.ok, ours.failed + theirs.failed);
            extend(&mut ours.fields, theirs.fields, MOST_FIELDS);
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
                MOST_FIELDS,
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
