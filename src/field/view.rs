//! Reads fields. An event's JSON is decoded when a rule first asks, and once for all rules.

use std::borrow::Cow;
use std::cell::OnceCell;

use super::path::{Fact, Field, Root, SCRIPT_ARGUMENTS, Segment};
use crate::json::{Document, Json, Kind, Node, quote};
use crate::number::Number;
use crate::run::{Event, Run, Status};
use crate::shell::Script;

/// One value of a field.
#[derive(Clone, Copy)]
pub enum Value<'v> {
    Json(Node<'v, 'v>),
    Text(&'v str),
    Count(usize),
}

impl<'v> Value<'v> {
    pub fn kind(self) -> Kind {
        match self {
            Self::Json(node) => node.kind(),
            Self::Text(_) => Kind::String,
            Self::Count(_) => Kind::Number,
        }
    }

    /// A string's decoded text, or any other value as compact JSON.
    pub fn text(self) -> Cow<'v, str> {
        match self {
            Self::Json(node) => node.text(),
            Self::Text(text) => text.into(),
            Self::Count(count) => count.to_string().into(),
        }
    }

    /// A number, or a string that spells one.
    pub fn number(self) -> Option<Number> {
        match self {
            Self::Json(node) => node.as_number(),
            Self::Text(text) => Number::parse(text.trim()),
            Self::Count(count) => Some((count as i64).into()),
        }
    }

    /// Text that is the same for equal values and for no others.
    pub fn write_canonical(self, out: &mut String) {
        match self {
            Self::Json(node) => node.write_canonical(out),
            Self::Text(text) => out.push_str(&quote(text)),
            Self::Count(_) => out.push_str(&self.text()),
        }
    }

    fn length(self) -> Option<usize> {
        match (self, self.kind()) {
            (_, Kind::String) => Some(self.text().chars().count()),
            (Self::Json(node), Kind::Array | Kind::Object) => Some(node.children().count()),
            _ => None,
        }
    }
}

/// Where a field's path leads.
#[derive(Clone, Copy)]
pub enum Reached<'v> {
    Value(Value<'v>),
    /// A value that the rest of the path cannot enter, or that has no length.
    Obstacle {
        value: Value<'v>,
        rest: &'v [Segment],
    },
}

/// Returns `true` to stop.
type Visitor<'f> = &'f mut dyn FnMut(Reached) -> bool;

/// Something that has fields: an event, or a run with its facts.
pub trait Fields {
    /// Shows `visit` each place that `field` leads to, and returns whether it stopped.
    fn walk(&self, field: &Field, visit: Visitor) -> bool;

    /// Whether `visit` accepts some value of `field`. A missing field has none, and `[*]` many.
    fn any(&self, field: &Field, visit: &mut impl FnMut(Value) -> bool) -> bool {
        self.walk(field, &mut |reached| matches!(reached, Reached::Value(value) if visit(value)))
    }

    /// The shell commands that it runs.
    fn script(&self) -> Option<&Script> {
        None
    }

    /// The tool's name and the arguments, if [`script`](Self::script) was looked for in them.
    fn script_origin(&self) -> Option<(&str, Node<'_, '_>)> {
        None
    }

    fn each(&self, field: &Field, mut visit: impl FnMut(Value)) {
        self.any(field, &mut |value| {
            visit(value);
            false
        });
    }
}

pub struct View<'v> {
    pub event: &'v Event<'v>,
    /// The event's status, or what `error when` and `unset is ok` made of it.
    pub status: Status,
    args: OnceCell<Document<'v>>,
    result: OnceCell<Document<'v>>,
    text: OnceCell<Cow<'v, str>>,
    script: OnceCell<Script>,
}

impl<'v> View<'v> {
    pub fn new(event: &'v Event<'v>) -> Self {
        let (args, result, text, script) = Default::default();
        Self { event, status: event.status, args, result, text, script }
    }

    fn args(&self) -> Option<Node<'_, '_>> {
        let args = self.event.args.as_ref()?;
        Some(self.args.get_or_init(|| args.parse_through_string()).root())
    }

    /// A step's result or a message's text.
    fn text(&self) -> Option<&str> {
        let content = self.event.content.as_ref()?;
        Some(self.text.get_or_init(|| content.text()))
    }

    fn content(&self, field: &Field, visit: Visitor) -> bool {
        match &self.event.content {
            Some(json) if json.is_string() && field.path.is_empty() => {
                self.text().is_some_and(|text| end(Value::Text(text), field, visit))
            }
            Some(json) => {
                // Undoing escapes is slow, and another rule may need the text too.
                let text = || self.text.get_or_init(|| json.text()).clone();
                let document = self.result.get_or_init(|| json.parse_through(text));
                walk(document.root(), &field.path, field, visit)
            }
            None => false,
        }
    }
}

impl Fields for View<'_> {
    fn script(&self) -> Option<&Script> {
        let words = |list: Node| list.items().map(|word| word.text().into_owned()).collect();
        Some(self.script.get_or_init(|| {
            let mut script = Script::default();
            if let Some(commands) = &self.event.details().commands {
                commands.parse().root().items().for_each(|list| script.add_words(words(list)));
                return script;
            }
            for command in SCRIPT_ARGUMENTS.iter().filter_map(|key| self.args()?.member(key)) {
                match command.as_str() {
                    Some(text) => script.add_text(&text),
                    None => script.add_words(words(command)),
                }
            }
            script
        }))
    }

    fn script_origin(&self) -> Option<(&str, Node<'_, '_>)> {
        let args = self.event.details().commands.is_none().then(|| self.args())??;
        Some((&self.event.name, args))
    }

    fn walk(&self, field: &Field, visit: Visitor) -> bool {
        let (event, details) = (self.event, self.event.details());
        let mut plain = |value| end(value, field, visit);
        match field.root {
            Root::Text => event.is_message() && self.content(field, visit),
            Root::Agent => read(details.agent.as_ref(), field, visit),
            Root::Depth => plain(Value::Count(details.depth as usize)),
            Root::Status => plain(Value::Text(self.status.name())),
            _ if event.is_message() => false,
            Root::Name => plain(Value::Text(&event.name)),
            Root::Args => self.args().is_some_and(|args| walk(args, &field.path, field, visit)),
            Root::Result => self.content(field, visit),
            Root::Type if event.is_step() && details.tool_type.is_none() => {
                plain(Value::Text("tool"))
            }
            Root::Type => read(details.tool_type.as_ref(), field, visit),
            Root::Code => read(details.code.as_ref(), field, visit),
            Root::Message => read(details.message.as_ref(), field, visit),
            Root::Duration => read(details.duration.as_ref(), field, visit),
            Root::BatchSize => event.is_step() && plain(Value::Count(event.batch_size as usize)),
            Root::Unfinished => event.unfinished && plain(Value::Count(1)),
            Root::Fact(_) => false,
        }
    }
}

impl Fields for Run<'_> {
    fn walk(&self, field: &Field, visit: Visitor) -> bool {
        let Root::Fact(fact) = field.root else { return false };
        let mut word = |word: Option<&str>| {
            field.path.is_empty() && word.is_some_and(|word| end(Value::Text(word), field, visit))
        };
        match fact {
            Fact::Case => word(self.case()),
            Fact::Grade => word(self.grade_word()),
            Fact::Output => read(self.output(), field, visit),
            Fact::Input => read(self.input.as_ref(), field, visit),
            Fact::Cost => read(self.cost.as_ref(), field, visit),
            Fact::Tokens => read(self.tokens.as_ref(), field, visit),
            Fact::Duration => read(self.duration.as_ref(), field, visit),
            Fact::Meta => match field.path.split_first() {
                Some((Segment::Key(wanted), rest)) => {
                    let entry = self.meta.iter().rfind(|(key, _)| key == wanted);
                    entry.is_some_and(|(_, json)| walk(json.parse().root(), rest, field, visit))
                }
                _ => {
                    let whole =
                        (!self.meta.is_empty()).then(|| Json::object(self.meta.iter().cloned()));
                    read(whole.as_ref(), field, visit)
                }
            },
        }
    }
}

fn read(json: Option<&Json>, field: &Field, visit: Visitor) -> bool {
    let Some(json) = json else { return false };
    let document = if field.path.is_empty() { json.parse() } else { json.parse_through_string() };
    walk(document.root(), &field.path, field, visit)
}

fn walk(node: Node, path: &[Segment], field: &Field, visit: Visitor) -> bool {
    let Some((segment, rest)) = path.split_first() else {
        return end(Value::Json(node), field, visit);
    };
    let can_enter = match segment {
        Segment::Key(_) => node.is(Kind::Object),
        Segment::Index(_) => node.is(Kind::Array),
        Segment::Each => node.is(Kind::Array) || node.is(Kind::Object),
    };
    if !can_enter {
        return visit(Reached::Obstacle { value: Value::Json(node), rest: path });
    }
    let inside = |node| walk(node, rest, field, visit);
    match segment {
        Segment::Key(key) => node.member(key).is_some_and(inside),
        Segment::Index(index) => node.items().nth(*index).is_some_and(inside),
        Segment::Each => node.children().any(inside),
    }
}

fn end(value: Value, field: &Field, visit: Visitor) -> bool {
    visit(match field.length.then(|| value.length()) {
        None => Reached::Value(value),
        Some(Some(length)) => Reached::Value(Value::Count(length)),
        Some(None) => Reached::Obstacle { value, rest: &[] },
    })
}
