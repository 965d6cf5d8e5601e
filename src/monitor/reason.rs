//! A failure in words, and what the code that words it may ask about the run.

use super::observation::MatcherId;
use crate::field::View;
use crate::json::quote;
use crate::text::shorten;

/// Each number in it is the index of an event.
#[derive(Default)]
pub struct Reason {
    pub sentence: String,
    /// The sentence without step numbers and values, so that like failures can be counted.
    pub gist: String,
    pub related: Vec<(usize, String)>,
    /// An event after the witness that would have satisfied the rule.
    pub afterwards: Option<(usize, String)>,
    pub excerpts: Vec<(usize, String)>,
}

impl Reason {
    pub fn new(sentence: String, gist: String) -> Self {
        Self { sentence, gist, ..Self::default() }
    }

    pub fn noting(mut self, events: impl IntoIterator<Item = usize>, note: &str) -> Self {
        self.related.extend(events.into_iter().map(|event| (event, note.to_owned())));
        self
    }

    pub fn reworded(self, change: impl Fn(&str) -> String) -> Self {
        Self { sentence: change(&self.sentence), gist: change(&self.gist), ..self }
    }
}

/// The events of a run that has failed, by index.
pub trait Past {
    fn view(&self, event: usize) -> View<'_>;

    fn is(&self, event: usize, matcher: MatcherId) -> bool;

    /// The events before this one that may be searched, in order.
    fn before(&self, event: usize) -> Vec<usize>;

    /// Its step number, if it is a step.
    fn step(&self, event: usize) -> Option<usize>;

    /// `refund`, `user message`
    fn name(&self, event: usize) -> String;

    /// `step 2 (refund)`, `the user message after step 1`
    fn label(&self, event: usize) -> String;

    /// `successful lookup`
    fn matcher_noun(&self, matcher: MatcherId) -> String;
}

/// A value from the trace, quoted and shortened for a sentence.
pub fn shown(value: &str) -> String {
    quote(&shorten(value, 80))
}
