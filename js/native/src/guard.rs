//! A guard. Each event comes as a run of one event in native JSON, with its time.

use serde_json::{Value, json};
use trajc::{CallId, Event, Objection, ReadOptions, WarningKind};
use wasm_bindgen::prelude::*;

use crate::failure::Failure;
use crate::records;
use crate::spec::Spec;
use crate::traces::only_run;

#[wasm_bindgen]
pub struct Guard {
    guard: trajc::Guard,
    /// Those that JavaScript has yet to take.
    warnings: Vec<Value>,
}

#[wasm_bindgen]
impl Guard {
    /// `facts` is a run that has the `meta`, and `keys` are its keys.
    #[wasm_bindgen(constructor)]
    pub fn new(
        spec: &Spec,
        history: Option<Vec<u8>>,
        facts: &str,
        keys: Vec<String>,
    ) -> Result<Self, Failure> {
        let history = history.map(|it| only_run(ReadOptions::new(), &it)).transpose()?;
        let (history, facts) =
            (history.unwrap_or_default(), only_run(ReadOptions::new(), facts.as_bytes())?);
        let spec = keys.iter().fold(spec.compiled().clone(), |spec, key| {
            spec.with_guard_meta(key, facts.meta(key).unwrap_or_default())
        });
        Ok(Self { guard: spec.guard_from(&history), warnings: records::unread(&history).collect() })
    }

    pub fn load(spec: &Spec, saved: &[u8]) -> Result<Self, Failure> {
        Ok(Self { guard: spec.compiled().load_guard(saved)?, warnings: Vec::new() })
    }

    pub fn save(&self) -> Vec<u8> {
        self.guard.save()
    }

    pub fn in_flight(&self) -> Vec<usize> {
        self.guard.in_flight().into_iter().map(CallId::index).collect()
    }

    pub fn unenforced(&self) -> String {
        Value::from_iter(self.guard.unenforced().iter().map(records::warning)).to_string()
    }

    pub fn ask(&mut self, step: &str, approved: Vec<String>) -> Result<String, Failure> {
        let approved = Vec::from_iter(approved.iter().map(String::as_str));
        let decision = self.guard.approve(only_event(step)?, &approved);
        self.warnings
            .extend(decision.warnings().iter().filter(|it| it.is_unjudged()).map(unjudged));
        let record = json!({
            "call": decision.call().map(CallId::index),
            "denials": records::objections(decision.denials()),
            "warnings": records::objections(decision.warnings()),
        });
        Ok(record.to_string())
    }

    pub fn record(&mut self, call: usize, outcome: &str) -> Result<String, Failure> {
        let outcome = only_event(outcome)?;
        let broken = self.guard.record(CallId::from_index(call), |_| outcome);
        Ok(records::objections(&broken).to_string())
    }

    pub fn observe(&mut self, event: &str) -> Result<String, Failure> {
        Ok(records::objections(&self.guard.observe(only_event(event)?)).to_string())
    }

    pub fn owed(&mut self) -> String {
        records::objections(&self.guard.owed()).to_string()
    }

    pub fn run(&self) -> String {
        self.guard.run().to_json()
    }

    pub fn take_warnings(&mut self) -> String {
        self.warnings.extend(self.guard.take_unjudged().iter().map(unjudged));
        Value::from(std::mem::take(&mut self.warnings)).to_string()
    }
}

fn unjudged(objection: &Objection) -> Value {
    let message = format!("{}: {}", objection.rule(), objection.reason());
    let mut warning = records::plain_warning(WarningKind::Unjudged, &message);
    warning["rule"] = objection.rule().into();
    warning
}

fn only_event(text: &str) -> Result<Event<'static>, Failure> {
    // A call's outcome may be the denial of another guard, such as a proxy's.
    match only_run(ReadOptions::new().attempts(true), text.as_bytes())?.events() {
        [event] => Ok(event.clone()),
        events => Err(Failure::trace(format!("expected one event, but found {}", events.len()))),
    }
}
