//! A run's facts, read back.

use std::borrow::Cow;
use std::time::Duration;

use serde_json::Value;

use super::Run;
use crate::json::Json;

impl Run<'_> {
    /// What the agent was asked: a string decoded, anything else as JSON.
    ///
    /// ```
    /// let run = trajc::Run::new().with_input("Refund A-1").with_cost(0.01).with_meta("tier", "gold");
    /// assert_eq!((run.input().as_deref(), run.cost()), (Some("Refund A-1"), Some(0.01)));
    /// assert_eq!((run.meta("tier"), run.tokens()), (Some("gold".into()), None));
    /// ```
    pub fn input(&self) -> Option<Cow<'_, str>> {
        self.input.as_ref().map(Json::text)
    }

    /// The agent's final answer: the one that the trace states, or else its last message.
    pub fn output(&self) -> Option<Cow<'_, str>> {
        self.output_json().map(Json::text)
    }

    /// The cost in US dollars.
    pub fn cost(&self) -> Option<f64> {
        number(self.cost.as_ref())
    }

    /// The number of tokens used.
    pub fn tokens(&self) -> Option<u64> {
        number(self.tokens.as_ref()).filter(|&tokens| tokens >= 0.0).map(|tokens| tokens as u64)
    }

    /// How long the run took.
    pub fn duration(&self) -> Option<Duration> {
        Duration::try_from_secs_f64(number(self.duration.as_ref())?).ok()
    }

    /// `meta.KEY`
    pub fn meta(&self, key: &str) -> Option<Value> {
        let (_, value) = self.meta.iter().rfind(|(other, _)| other == key)?;
        serde_json::to_value(value).ok()
    }
}

fn number(json: Option<&Json>) -> Option<f64> {
    json?.text().trim().parse().ok().filter(|number: &f64| number.is_finite())
}
