//! A whole run for the page. `data.js` has its types, as `Transcript`.
//!
//! Each value is sent as text, because a browser would round a long number.

use serde_json::{Map, Value, json};

use super::Judged;
use super::packed::pack;
use crate::check::Witness;
use crate::json::Json;
use crate::run::{Event, EventKind, Status};

impl Judged<'_> {
    /// Packed JSON.
    pub fn transcript(&self) -> String {
        let events = self.found.run.events.iter().enumerate();
        let transcript = json!({
            "facts": if self.redact { Vec::new() } else { self.facts() },
            "events": events.map(|(index, event)| self.event(index, event)).collect::<Value>(),
            "witnesses": self.witnesses.iter().map(|(rule, it)| self.witness(*rule, it)).collect::<Value>(),
        });
        pack(transcript.to_string().as_bytes())
    }

    fn facts(&self) -> Vec<(String, String)> {
        let run = &self.found.run;
        let named = [
            ("input", &run.input),
            ("output", &run.output),
            ("cost", &run.cost),
            ("tokens", &run.tokens),
            ("duration", &run.duration),
        ];
        let named = named.into_iter().filter_map(|(name, it)| Some((name.into(), it.as_ref()?)));
        let meta = run.meta.iter().map(|(key, value)| (format!("meta.{key}"), value));
        named.chain(meta).map(|(name, value)| (name, value.text().into_owned())).collect()
    }

    fn event(&self, index: usize, event: &Event) -> Value {
        let kind = match event.kind {
            EventKind::Step => "step",
            EventKind::Span => "span",
            EventKind::User => "user",
            EventKind::Assistant => "assistant",
        };
        let status = self.checker.map_or(event.status, |checker| checker.status(index));
        let status = match status {
            Status::Unset => event.unfinished.then_some("unfinished"),
            status => Some(status.name()),
        };
        let details = event.details();
        let shape = [
            ("kind", Some(kind.into())),
            ("name", (!event.is_message()).then(|| event.name().into())),
            ("status", status.map(Value::from)),
            ("depth", (details.depth > 0).then(|| details.depth.into())),
            ("batch", (event.is_step() && event.batch_size > 1).then(|| event.batch.into())),
        ];
        let text = |value: &Option<Json>| value.as_ref().map(|value| Value::from(value.text()));
        let args = |args: &Json| Value::from(args.parse_through_string().root().text());
        let values = || {
            [
                ("args", event.args.as_ref().map(args)),
                ("text", text(&event.content)),
                ("message", text(&details.message)),
                ("code", text(&details.code)),
                ("duration", text(&details.duration)),
                ("time", details.time.map(|time| time.to_string().into())),
                ("type", text(&details.tool_type)),
                ("cwd", text(&details.cwd)),
                ("agent", text(&details.agent)),
            ]
        };
        let members = shape.into_iter().chain((!self.redact).then(values).into_iter().flatten());
        Map::from_iter(members.filter_map(|(key, value)| Some((key.to_owned(), value?)))).into()
    }

    fn witness(&self, rule: usize, witness: &Witness) -> Value {
        let related = witness.related.iter().chain(&witness.afterwards);
        json!({
            "rule": rule,
            "event": witness.event,
            "related": related.map(|it| json!([it.event, it.note])).collect::<Value>(),
            "excerpts": if self.redact { &[][..] } else { &witness.excerpts },
        })
    }
}
