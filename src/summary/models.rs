//! Notices when the trials of one case are by different models.
//!
//! A run has one model, its `meta.model`, so a sub-agent's or a fallback plays no part. Nor do
//! different cases with different models, as in a log of real traffic.

use std::hash::BuildHasher;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::json::Kind;
use crate::limits;
use crate::run::Run;
use crate::text::{list, plural, shorten};
use crate::warning::{Warning, WarningKind};

const NAMES_SHOWN: usize = 4;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Models {
    /// By their hashes.
    names: IndexMap<u64, String>,
    /// For the hash of each case, those of its models.
    by_case: IndexMap<u64, SmallVec<[u64; 2]>, foldhash::fast::RandomState>,
}

fn hash(text: &str) -> u64 {
    foldhash::quality::FixedState::default().hash_one(text)
}

impl Models {
    pub fn add(&mut self, run: &Run) {
        let model = run.meta.iter().rfind(|(key, _)| key == "model");
        let (Some(case), Some((_, model))) = (run.case(), model) else { return };
        if !model.is_string() && model.parse().root().kind() == Kind::Null {
            return;
        }
        let name = model.text();
        if !name.is_empty() {
            self.name(hash(&name), || shorten(&name, 80).into_owned());
            self.enter(hash(case), hash(&name));
        }
    }

    fn name(&mut self, model: u64, name: impl FnOnce() -> String) {
        if self.names.len() < limits::GROUPS {
            self.names.entry(model).or_insert_with(name);
        }
    }

    fn enter(&mut self, case: u64, model: u64) {
        if self.by_case.len() < limits::CASES || self.by_case.contains_key(&case) {
            let models = self.by_case.entry(case).or_default();
            // A few are enough to tell that a case is mixed.
            if models.len() <= NAMES_SHOWN && !models.contains(&model) {
                models.push(model);
            }
        }
    }

    pub fn merge(&mut self, later: Self) {
        later.names.into_iter().for_each(|(model, name)| self.name(model, || name));
        for (case, models) in later.by_case {
            models.into_iter().for_each(|model| self.enter(case, model));
        }
    }

    /// The models of each case that has several.
    fn mixed(&self) -> impl Iterator<Item = &[u64]> {
        let differ = |a: &u64, b: &u64| match (self.names.get(a), self.names.get(b)) {
            (Some(a), Some(b)) => !is_dated(a, b) && !is_dated(b, a),
            _ => true,
        };
        self.by_case.values().map(|models| &models[..]).filter(move |models| {
            (1..models.len()).any(|at| models[..at].iter().any(|it| differ(it, &models[at])))
        })
    }

    pub fn are_mixed(&self) -> bool {
        self.mixed().next().is_some()
    }

    /// `place` starts the sentence, as "in the baseline, " does.
    pub fn warning(&self, place: &str) -> Option<Warning> {
        let cases = Some(self.mixed().count()).filter(|&cases| cases > 0)?;
        let mixed: foldhash::HashSet<&u64> = self.mixed().flatten().collect();
        let names = self.names.iter().filter(|(model, _)| mixed.contains(model));
        let shown = Vec::from_iter(names.take(NAMES_SHOWN).map(|(_, name)| format!("`{name}`")));
        let more = (mixed.len() > shown.len()).then(|| "others".to_owned());
        let (names, cases) = (list(shown.into_iter().chain(more), "and"), plural(cases, "case"));
        let message = format!("{place}runs by {names} count as trials of one agent, in {cases}");
        Some(Warning::new(WarningKind::MixedModels, message))
    }
}

/// A request names `gpt-4o` and its response `gpt-4o-2024-08-06`. A run may record either.
fn is_dated(long: &str, short: &str) -> bool {
    let date = long.strip_prefix(short).and_then(|rest| rest.strip_prefix(['-', '@']));
    date.map(|date| date.replace('-', ""))
        .is_some_and(|date| date.len() == 8 && date.bytes().all(|byte| byte.is_ascii_digit()))
}
