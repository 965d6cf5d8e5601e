//! A run that a test writes out, as a [`Run`]. It goes through the native format, so that a test
//! and a trace mean the same by each key.

use crate::compile::{SCRIPT_ARGUMENTS, literals};
use crate::diagnostic::{Code, Fault, Replacement, SourceMap, Span};
use crate::json::{Document, Json, Kind, Node};
use crate::limits;
use crate::run::Run;
use crate::syntax::ast::Text;
use crate::syntax::one_line;
use crate::syntax::test_lines::{EventHead, Member, WrittenEvent};
use crate::text::{closest, list};
use crate::trace::{read_runs, time};

/// The keys that an event may have. A message has only the first three.
const DETAILS: &[&str] =
    &["time", "agent", "depth", "result", "code", "message", "duration", "type", "cwd"];
const MESSAGE_DETAILS: usize = 3;

/// The tool of a step that is written `sh("…")`.
const SHELL: &str = "shell";

type Members<'s> = Vec<(&'s str, Json<'static>)>;

pub struct Reader<'s> {
    sources: &'s SourceMap,
    /// For all of a spec's tests, since a `×` makes a long run of a short line.
    bytes_left: usize,
}

impl<'s> Reader<'s> {
    pub fn new(sources: &'s SourceMap) -> Self {
        Self { sources, bytes_left: limits::TEST_BYTES }
    }

    pub fn run(
        &mut self,
        events: &[WrittenEvent<'s>],
        facts: &[Member<'s>],
        span: Span,
    ) -> Result<Run<'static>, Fault> {
        let (mut items, mut batch) = (Vec::new(), 0);
        for event in events {
            let members = self.event(event)?;
            let is_step = matches!(event.head, EventHead::Tool(_) | EventHead::Script(_));
            if let Some(span) = event.same_batch.filter(|_| !is_step || batch == 0) {
                let message = "only a step can join a batch, and only that of an earlier step";
                return Err(invalid(message, span, "there is no batch for this"));
            }
            let times = event.times.as_ref().map(|times| literals::count(times, 1, "a count"));
            for _ in 0..times.transpose()?.unwrap_or(1) {
                batch += usize::from(is_step && event.same_batch.is_none());
                let batch = is_step.then(|| ("batch", Json::from_value(batch)));
                let item = Json::object(members.iter().cloned().chain(batch));
                self.spend(item.raw().len(), span)?;
                items.push(item);
            }
        }
        let mut record = self.members(facts)?;
        record.push(("trajectory", Json::array(items)));
        let record = Json::object(record);
        let run = read_runs(record.raw().as_bytes()).next().and_then(Result::ok);
        run.ok_or_else(|| invalid("no trace can hold this run", span, "it cannot be read back"))
    }

    fn spend(&mut self, bytes: usize, span: Span) -> Result<(), Fault> {
        self.bytes_left = self.bytes_left.checked_sub(bytes).ok_or_else(|| {
            let limit = limits::TEST_BYTES >> 20;
            let message = format!("written out, the tests' runs pass the limit of {limit} MB");
            Fault::new(Code::LimitExceeded, message, span, "too long")
        })?;
        Ok(())
    }

    fn event(&self, event: &WrittenEvent<'s>) -> Result<Members<'s>, Fault> {
        let string = |text: &Text| literals::string(text).map(|text| Json::string(&text));
        let value = event.value.map(|span| self.json(span)).transpose()?;
        let (mut members, mut keys) = (Vec::new(), DETAILS);
        match (&event.head, event.value) {
            (EventHead::Script(_), Some(span)) => {
                let fault =
                    invalid("`sh(…)` has given the arguments already", span, "more of them");
                return Err(fault.hint(r#"name a tool to give others: `shell {"command": "ls"}`"#));
            }
            (EventHead::Script(script), None) => {
                let args = Json::object([(SCRIPT_ARGUMENTS[0], string(script)?)]);
                members.extend([("tool", Json::string(SHELL)), ("args", args)]);
            }
            (EventHead::Tool(name), _)
                if name.node.contains('*') && !name.node.starts_with('"') =>
            {
                let fault = invalid("a step calls one tool", name.span, "this is a glob");
                return Err(fault.hint("write a name that fits it"));
            }
            (EventHead::Tool(name), _) => members.push(("tool", string(name)?)),
            (EventHead::Span(name), _) => members.push(("span", string(name)?)),
            (EventHead::Message(role), _) => {
                if let Some(status) = &event.status {
                    return Err(invalid("a message has no status", status.span, "only steps do"));
                } else if let Some(span) =
                    event.value.filter(|_| !value.iter().all(Json::is_string))
                {
                    return Err(invalid("a message's text is a string", span, "not this"));
                }
                let text = value.clone().unwrap_or_else(|| Json::string(""));
                members.extend([("role", string(role)?), ("text", text)]);
                keys = &DETAILS[..MESSAGE_DETAILS];
            }
        }
        let is_message = matches!(event.head, EventHead::Message(_));
        members.extend(value.filter(|_| !is_message).map(|args| ("args", args)));
        members.extend(event.status.iter().map(|status| match status.node {
            "unfinished" => ("unfinished", Json::from_value(true)),
            "failed" => ("status", Json::string("error")),
            word => ("status", Json::string(word)),
        }));
        if let Some((key, _)) = event.details.iter().find(|(key, _)| !keys.contains(&key.node)) {
            return Err(unknown_key(key, keys));
        }
        members.extend(self.members(&event.details)?);
        Ok(members)
    }

    /// A trace may have a value that its key cannot use. In a test, that is a mistake.
    fn members(&self, written: &[Member<'s>]) -> Result<Members<'s>, Fault> {
        let mut members = Members::new();
        for (key, span) in written {
            if members.iter().any(|(earlier, _)| *earlier == key.node) {
                let message = format!("`{}` is given twice", key.node);
                return Err(invalid(message, key.span, "given again here"));
            }
            let value = self.json(*span)?;
            if let Some(wanted) = misfit(key.node, value.parse().root()) {
                return Err(invalid(format!("`{}` takes {wanted}", key.node), *span, "not this"));
            }
            members.push((key.node, value));
        }
        Ok(members)
    }

    fn json(&self, span: Span) -> Result<Json<'static>, Fault> {
        let document =
            Document::parse(one_line(self.sources.text(span)).into()).ok_or_else(|| {
                let hint = r#"keys and strings take double quotes: `{"id": "A-1", "amount": 5}`"#;
                invalid("this is not JSON", span, "in here").hint(hint)
            })?;
        Ok(document.root().json().into_owned())
    }
}

/// What `key` takes, unless `value` is such a thing.
fn misfit(key: &str, value: Node) -> Option<&'static str> {
    let (fits, wanted) = match key {
        "time" => (time(value).is_some(), "an ISO 8601 time, or seconds"),
        "depth" | "trial" => (value.raw().parse::<u32>().is_ok(), "a whole number"),
        "cost" | "tokens" => (value.is(Kind::Number), "a number"),
        "cwd" | "case" | "case_id" => (value.is(Kind::String), "a string"),
        "grade" => (matches!(value.raw(), r#""pass""# | r#""fail""#), r#""pass" or "fail""#),
        "meta" | "metadata" => (value.is(Kind::Object), "an object"),
        _ => return None,
    };
    (!fits).then_some(wanted)
}

fn unknown_key(key: &Text, keys: &[&str]) -> Fault {
    let known = list(keys.iter().map(|key| format!("`{key}`")), "and");
    invalid(format!("this event cannot have `{}`", key.node), key.span, "unknown key")
        .hint(format!(r#"the keys are {known}; arguments are JSON: `refund {{"amount": 5}}`"#))
        .suggest(closest(key.node, keys.iter().copied()), |meant| {
            Some(Replacement::new(key.span, meant))
        })
}

fn invalid(message: impl Into<String>, span: Span, label: &str) -> Fault {
    Fault::new(Code::InvalidRun, message, span, label)
}
