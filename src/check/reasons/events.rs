//! The events from which a failure is worded: those of a checked run, or those that a guard has kept.

use std::ops::Range;

use crate::check::Checker;
use crate::check::class::Class;
use crate::compile::Program;
use crate::field::View;
use crate::run::{Event, Run};

pub trait Events {
    fn program(&self) -> &Program;

    /// For its facts. Its events may not be at their indexes.
    fn run(&self) -> &Run<'_>;

    /// How many events the rules have read.
    fn len(&self) -> usize;

    /// Those of `range` that may be searched, in order.
    fn among(&self, range: Range<usize>) -> Vec<usize>;

    /// A blank step, if it has not been kept.
    fn event(&self, index: usize) -> &Event<'_>;

    fn class(&self, index: usize) -> &Class;

    /// The steps up to and with an event, if it has been kept.
    fn steps(&self, index: usize) -> Option<usize>;

    /// An event with what `last` found for it.
    fn recalled_view(&self, index: usize) -> View<'_>;
}

pub struct Checked<'c> {
    checker: &'c Checker,
    run: &'c Run<'c>,
    step_counts: Vec<usize>,
}

impl<'c> Checked<'c> {
    pub fn new(checker: &'c Checker, run: &'c Run<'c>) -> Self {
        let step_counts = run.events.iter().scan(0, |steps, event| {
            *steps += usize::from(event.is_step());
            Some(*steps)
        });
        Self { checker, run, step_counts: step_counts.collect() }
    }
}

impl Events for Checked<'_> {
    fn program(&self) -> &Program {
        &self.checker.program
    }

    fn run(&self) -> &Run<'_> {
        self.run
    }

    fn len(&self) -> usize {
        self.checker.classes.len()
    }

    fn among(&self, range: Range<usize>) -> Vec<usize> {
        range.collect()
    }

    fn event(&self, index: usize) -> &Event<'_> {
        &self.run.events[index]
    }

    fn class(&self, index: usize) -> &Class {
        self.checker.class(index)
    }

    fn steps(&self, index: usize) -> Option<usize> {
        self.step_counts.get(index).copied()
    }

    fn recalled_view(&self, index: usize) -> View<'_> {
        self.checker.recalled_view(index, self.run)
    }
}
