//! How often each rule could not judge something, with the first example.

use serde::{Deserialize, Serialize};

use super::{Gap, Topic};
use crate::check::Checker;
use crate::compile::Program;
use crate::diagnostic::Span;
use crate::field::View;
use crate::run::Run;
use crate::text::shorten;
use crate::trace::LocatedRun;

/// Counts that merge. Merged in the order of the input, they do not depend on who counted what.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Unjudged {
    /// In the order of their topics.
    counts: Vec<Count>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Count {
    pub topic: Topic,
    pub span: Span,
    pub is_fact: bool,
    /// The topic's subject is a whole test, and not a field.
    #[serde(default)]
    pub is_computed: bool,
    /// Events, or for a fact, runs.
    pub times: u64,
    pub first: Place,
}

/// Its fields are keys of `check --format json`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Place {
    pub file: Option<String>,
    pub line: Option<usize>,
    /// A message, a span and a fact have no step and no tool.
    pub step: Option<usize>,
    pub tool: Option<String>,
    pub value: Option<String>,
}

impl Count {
    /// One gap, of the event at this index or else of the run's facts.
    pub fn new(gap: &Gap, event: Option<usize>, run: &Run, checker: &Checker) -> Self {
        let program = checker.program();
        match event {
            Some(index) => {
                let view = checker.recalled_view(index, run);
                Self::of_event(gap, &view, run.step_number(index), program)
            }
            None => {
                let first = Place { value: gap.value(run, program), ..Place::default() };
                Self { is_fact: true, ..Self::at(gap, first, program) }
            }
        }
    }

    pub fn of_event(gap: &Gap, view: &View, step: Option<usize>, program: &Program) -> Self {
        let event = view.event;
        let tool = event.is_step().then(|| shorten(&event.name, 80).into_owned());
        let value = gap.value(view, program);
        Self::at(gap, Place { step, tool, value, ..Place::default() }, program)
    }

    fn at(gap: &Gap, first: Place, program: &Program) -> Self {
        let is_computed = gap.is_computed(program);
        Self {
            topic: gap.topic.clone(),
            span: gap.span,
            is_fact: false,
            is_computed,
            times: 1,
            first,
        }
    }
}

impl Unjudged {
    /// Of the run that `checker` has just checked.
    pub fn of(checker: &Checker, run: &Run) -> Self {
        let mut unjudged = Self::default();
        unjudged.count(checker, run, |_, _| {});
        unjudged
    }

    /// Counts the run that `checker` has just checked.
    pub fn add(&mut self, checker: &Checker, found: &LocatedRun, file: &str, redact: bool) {
        self.count(checker, &found.run, |place, offset| {
            place.file = Some(file.to_owned());
            place.line = Some({ found.locator }.locate(offset).line);
            place.value.take_if(|_| redact);
        });
    }

    fn count(&mut self, checker: &Checker, run: &Run, locate: impl Fn(&mut Place, usize)) {
        checker.each_gap(|gap, event| match self.find(&gap.topic) {
            Ok(at) => self.counts[at].times += 1,
            Err(at) => {
                let mut count = Count::new(gap, event, run, checker);
                let offset = event.map_or(run.offset, |event| run.events[event].offset);
                locate(&mut count.first, offset as usize);
                self.counts.insert(at, count);
            }
        });
    }

    /// Adds the counts of the runs that come next in the input.
    pub fn merge(&mut self, later: Self) {
        for count in later.counts {
            match self.find(&count.topic) {
                Ok(at) => self.counts[at].times += count.times,
                Err(at) => self.counts.insert(at, count),
            }
        }
    }

    fn find(&self, topic: &Topic) -> Result<usize, usize> {
        self.counts.binary_search_by(|count| count.topic.cmp(topic))
    }

    /// As many as are shown.
    pub fn counts(&self) -> &[Count] {
        &self.counts[..self.counts.len().min(crate::limits::DIAGNOSTICS)]
    }
}
