//! Applies filters to runs, and keeps account of those that are left out.
//!
//! No rule sees such a run, so whatever may have misled a filter about it becomes a warning.

use std::sync::Mutex;

use serde::{Deserialize, Serialize};

use super::filter::Filter;
use super::pipeline::lock;
use crate::check::{Checker, Coverage, Unjudged};
use crate::compile::{Check, Expr, Fact, Field, Leaf, Program, Root, Segment, Test};
use crate::error::Error;
use crate::field::Fields;
use crate::run::Run;
use crate::text::{list, plural, shorten};
use crate::trace::{LocatedRun, ReadError, UnreadList};
use crate::warning::{Warning, WarningKind};

/// What the filters of one reading share between threads.
pub struct Selector {
    filters: Vec<Filter>,
    /// Sets of checkers that are not in use, with one for each filter.
    idle: Mutex<Vec<Vec<Checker>>>,
}

/// What the filters have made of some runs.
#[derive(Default)]
pub struct Counts {
    pub left_out: u64,
    /// Left out, though they might have been kept had they finished.
    crashed: Runs,
    /// Empty, or one for each filter.
    filters: Vec<FilterCounts>,
}

#[derive(Default)]
struct FilterCounts {
    held: u64,
    unjudged: Unjudged,
    /// Left out, and without a fact that the filter reads.
    lacking: Runs,
    /// The first such fact.
    fact: String,
}

#[derive(Default)]
struct Runs {
    count: u64,
    first: String,
}

/// What came of the filters, once the runs have ended.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Selection {
    pub left_out: u64,
    /// Each filter's text, and the runs that passed it.
    filters: Vec<(String, u64)>,
    pub warnings: Vec<Warning>,
}

impl Selector {
    pub fn new(filters: &[Filter]) -> Self {
        Self { filters: filters.to_vec(), idle: Mutex::default() }
    }

    pub fn checkers(&self) -> Vec<Checker> {
        let new = |filter: &Filter| Checker::new(filter.program.clone());
        lock(&self.idle).pop().unwrap_or_else(|| self.filters.iter().map(new).collect())
    }

    pub fn put_back(&self, checkers: Vec<Checker>) {
        lock(&self.idle).push(checkers);
    }

    pub fn finish(&self, mut counts: Counts) -> Selection {
        counts.filters.resize_with(self.filters.len(), FilterCounts::default);
        let (mut selection, idle) = (Selection::default(), lock(&self.idle));
        for (index, (filter, own)) in self.filters.iter().zip(&counts.filters).enumerate() {
            let mut coverage = Coverage::new(&filter.program);
            idle.iter().for_each(|checkers| coverage.merge(checkers[index].coverage()));
            let mut warnings = Warning::of_spec(&filter.program, &coverage, &own.unjudged);
            warnings.retain(|warning| warning.kind() != WarningKind::Spec);
            // If no run at all has the fact, that has been said.
            let is_said = |it: &Warning| it.message().contains(&format!("`{}`", own.fact));
            let (runs, fact) = (&own.lacking, &own.fact);
            if runs.count > 0 && !warnings.iter().any(is_said) {
                let text = shorten(&filter.text(), 80).into_owned();
                let what = format!("with no `{fact}` to judge by");
                warnings.push(runs.warning(&format!("the filter `{text}`"), &what));
            }
            selection.warnings.append(&mut warnings);
            selection.filters.push((filter.text(), own.held));
        }
        if counts.crashed.count > 0 {
            let what = "that crashed before it could tell";
            selection.warnings.push(counts.crashed.warning("the filter", what));
        }
        Selection { left_out: counts.left_out, ..selection }
    }
}

impl Counts {
    /// Whether the run passes every filter. If not, its unread calls go in `unread` where they matter.
    pub fn keeps(
        &mut self,
        checkers: &mut [Checker],
        (found, file): (&LocatedRun, &str),
        unread: &mut UnreadList,
        redact: bool,
    ) -> Result<bool, ReadError> {
        if checkers.is_empty() {
            return Ok(true);
        }
        checkers.iter_mut().try_for_each(|checker| checker.check_recorded(found))?;
        self.filters.resize_with(checkers.len(), FilterCounts::default);
        let (run, is_kept) = (&found.run, checkers.iter().all(holds));
        let is_certain = checkers.iter().any(|checker| fails_on_facts(checker, run));
        let place = || found.locator.place(run.offset as usize, file);
        let may_be_cut_short = run.crash().is_some() && !checkers.iter().any(is_broken);
        for (checker, counts) in checkers.iter().zip(&mut self.filters) {
            counts.held += u64::from(holds(checker));
            if is_certain {
                continue;
            }
            counts.unjudged.add(checker, found, file, redact);
            if !holds(checker)
                && !may_be_cut_short
                && !is_broken(checker)
                && let Some(fact) = lacking_fact(checker.program(), run)
            {
                if counts.lacking.count == 0 {
                    counts.fact = fact.to_string();
                }
                counts.lacking.add(place);
            }
        }
        if !is_kept && !is_certain {
            unread.add(found, file);
            if may_be_cut_short {
                self.crashed.add(place);
            }
        }
        self.left_out += u64::from(!is_kept);
        Ok(is_kept)
    }

    pub fn merge(&mut self, later: Self) {
        self.left_out += later.left_out;
        self.crashed.merge(later.crashed);
        let filters = self.filters.len().max(later.filters.len());
        self.filters.resize_with(filters, FilterCounts::default);
        for (ours, theirs) in self.filters.iter_mut().zip(later.filters) {
            ours.held += theirs.held;
            ours.unjudged.merge(theirs.unjudged);
            if ours.lacking.count == 0 {
                ours.fact = theirs.fact;
            }
            ours.lacking.merge(theirs.lacking);
        }
    }
}

fn holds(checker: &Checker) -> bool {
    checker.outcomes().iter().all(|outcome| outcome.passed)
}

/// Whether no more events could have made the filter hold.
fn is_broken(checker: &Checker) -> bool {
    (0..checker.outcomes().len()).any(|rule| checker.is_broken(rule))
}

/// Whether a rule fails on facts that the run has, and that no unread call or crash could change.
fn fails_on_facts(checker: &Checker, run: &Run) -> bool {
    let program = checker.program();
    let is_open = |field: &Field| {
        let comes_last = matches!(
            field.root,
            Root::Fact(Fact::Output | Fact::Cost | Fact::Tokens | Fact::Duration)
        );
        comes_last && run.crash().is_some()
    };
    let is_final =
        |leaf: &Leaf| matches!(leaf, Leaf::Fact(it) if !program.test(*it).reads(is_open));
    let mut rules = program.rules.iter().zip(checker.outcomes());
    rules.any(|(rule, outcome)| !outcome.passed && rule.leaves.iter().all(is_final))
        && lacking_fact(program, run).is_none()
        && Unjudged::of(checker, run).counts().is_empty()
}

/// A fact that the filter compares, and that the run does not have. One that asks whether the fact
/// is there has provided for that.
fn lacking_fact(program: &Program, run: &Run) -> Option<Expr> {
    let leaves = || program.rules.iter().flat_map(|rule| &rule.leaves);
    let is_provided_for = |field: &Field| {
        leaves().any(|leaf| match leaf {
            Leaf::Fact(test) => matches!(program.test(*test),
                Test::Value(Expr::Field(asked), Check::Present)
                    if asked.root == field.root && field.path.starts_with(&asked.path)),
            _ => false,
        })
    };
    let wanted = program.probes.iter().flat_map(|probe| probe.want.expressions());
    let facts = wanted.flat_map(Expr::fields).filter(|it| it.is_fact() && !is_provided_for(it));
    // An empty list is there, though it has no item.
    let up_to_items = |field: &Field| {
        let path = field.path.iter().take_while(|it| **it != Segment::Each).cloned().collect();
        Expr::Field(Field { root: field.root, path })
    };
    facts.map(up_to_items).find(|fact| !run.any(fact, &mut |_| true))
}

impl Runs {
    fn add(&mut self, place: impl FnOnce() -> String) {
        if self.count == 0 {
            self.first = place();
        }
        self.count += 1;
    }

    fn merge(&mut self, later: Self) {
        if self.count == 0 {
            self.first = later.first;
        }
        self.count += later.count;
    }

    fn warning(&self, filter: &str, what: &str) -> Warning {
        let (runs, first) = (plural(self.count, "run"), &self.first);
        let at = if self.count == 1 { "at" } else { "first at" };
        Warning::new(
            WarningKind::Unjudged,
            format!("{filter} left out {runs} {what}, {at} {first}"),
        )
    }
}

impl Selection {
    pub fn filters(&self) -> Vec<String> {
        self.filters.iter().map(|(text, _)| text.clone()).collect()
    }

    /// ``3 runs left out by the filter `called refund` ``
    pub fn note(&self) -> Option<String> {
        let texts = self.filters.iter().map(|(text, _)| format!("`{}`", shorten(text, 80)));
        let (runs, texts) = (plural(self.left_out, "run"), list(texts, "and"));
        (!self.filters.is_empty()).then(|| format!("{runs} left out by the filter {texts}"))
    }

    /// Why there is no run.
    pub fn no_runs(&self) -> Error {
        match self.left_out {
            0 => Error::NoRuns,
            runs => Error::AllLeftOut { runs, filters: self.filters.clone() },
        }
    }

    pub fn merge(&mut self, later: Self) {
        self.left_out += later.left_out;
        for (text, held) in later.filters {
            match self.filters.iter_mut().find(|(known, _)| *known == text) {
                Some((_, ours)) => *ours += held,
                None => self.filters.push((text, held)),
            }
        }
        Warning::add_new(&mut self.warnings, later.warnings);
    }
}
