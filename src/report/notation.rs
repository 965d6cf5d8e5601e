//! A run in the notation that `explain` prints and `test` reads.

use super::style::width;
use super::{json, native};
use crate::json::{Json, Node};
use crate::run::{Event, Run, Status};
use crate::syntax::spell_name;
use crate::text::plural;
use crate::trace::UNREAD;

/// More events than this, equal neighbours aside, are no longer an example that anyone reads.
const EVENTS_SHOWN: usize = 100;

/// Lines break only after a comma between events, which is where a statement goes on.
pub fn lines(run: &Run, columns: usize) -> Vec<String> {
    let mut last_batch = None;
    let events = run.events().iter().map(|it| {
        let joins = it.is_step() && last_batch.replace(it.batch) == Some(it.batch);
        event(it) + if joins { " (same batch)" } else { "" }
    });
    let events: Vec<String> = events.collect();
    let counted = events.chunk_by(|a, b| a == b).map(|same| match same.len() {
        1 => same[0].clone(),
        times => format!("{} ×{times}", same[0]),
    });
    let mut groups: Vec<String> = counted.collect();
    if groups.len() > EVENTS_SHOWN {
        return vec![format!("{}, which `--format json` lists", plural(events.len(), "event"))];
    }
    let last = groups.pop().unwrap_or_else(|| "a run with no steps".to_owned());
    let last = Vec::from_iter([last].into_iter().chain(facts(run))).join("; ");
    let mut lines = Vec::<String>::new();
    for piece in groups.into_iter().map(|group| group + ",").chain([last]).map(harmless) {
        match lines.last_mut().filter(|line| width(line) + 1 + width(&piece) <= columns) {
            Some(line) => line.extend([" ", &piece]),
            None => lines.push(piece),
        }
    }
    lines
}

/// `cost 0.05`, for each fact that is not also an event.
pub fn facts(run: &Run) -> Vec<String> {
    let record = native::record(run);
    let document = record.parse();
    let fact = |member: Node| {
        let name = match &*member.key() {
            "trajectory" | UNREAD => return None,
            "output" if run.output.is_none() => return None,
            "case_id" => "case".to_owned(),
            "metadata" => "meta".to_owned(),
            key => key.to_owned(),
        };
        Some(format!("{name} {}", member.raw()))
    };
    document.root().members().filter_map(fact).collect()
}

fn event(event: &Event) -> String {
    let status = match event.status() {
        Status::Ok => Some("ok"),
        Status::Error => Some("failed"),
        _ => event.unfinished.then_some("unfinished"),
    };
    let whole = native::event(event);
    let document = whole.parse();
    let words = document.root().members().filter_map(|member| match member.raw_key() {
        b"status" | b"unfinished" | b"batch" => None,
        b"text" if member.raw() == "\"\"" => None,
        b"tool" if event.name() == "unfinished" => Some(Json::string(event.name()).raw().into()),
        b"tool" => Some(spell_name(event.name())),
        b"role" => Some(member.text().into_owned()),
        b"args" | b"text" => Some(member.raw().to_owned()),
        _ => Some(format!("{}={}", member.key(), member.raw())),
    });
    Vec::from_iter(status.map(str::to_owned).into_iter().chain(words)).join(" ")
}

/// Safe to print, by JSON's own escapes. Whatever needs one is inside a string.
fn harmless(text: String) -> String {
    json::harmless(text).replace("::", ":\\u003a")
}
