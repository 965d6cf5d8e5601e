//! Reads fields. An event's JSON is decoded when a rule first asks, and once for all rules.

use std::borrow::Cow;
use std::cell::OnceCell;

use super::evaluate::{Fields, Reached, Visitor};
use super::expr::Expr;
use super::last::{Kept, Recalled};
use super::path::{Fact, Field, Root, Segment};
use super::value::Value;
use crate::action::{Action, ActionKind, actions};
use crate::json::{Document, Json, Node};
use crate::run::{Event, Run, Status};

pub struct View<'v> {
    pub event: &'v Event<'v>,
    /// The event's status, or what `error when` and `unset is ok` made of it.
    pub status: Status,
    /// Its run, for `@meta`.
    pub run: Option<&'v Run<'v>>,
    pub recalled: Recalled,
    args: OnceCell<Document<'v>>,
    result: OnceCell<Document<'v>>,
    text: OnceCell<Cow<'v, str>>,
    actions: OnceCell<Vec<Action>>,
}

impl<'v> View<'v> {
    pub fn new(event: &'v Event<'v>) -> Self {
        let (run, recalled, args, result, text, actions) = Default::default();
        Self { event, status: event.status, run, recalled, args, result, text, actions }
    }

    pub fn in_run(event: &'v Event<'v>, run: &'v Run<'v>) -> Self {
        Self { run: Some(run), ..Self::new(event) }
    }

    /// What a step runs and touches, in order.
    pub fn actions(&self) -> &[Action] {
        self.actions
            .get_or_init(|| if self.event.is_step() { actions(self.event) } else { Vec::new() })
    }

    pub fn runs_commands(&self) -> bool {
        self.actions().iter().any(|action| matches!(action.kind, ActionKind::Command(_)))
    }

    /// The list of the files that it writes or reads, each once. `None` if there are none.
    fn files(&self, root: Root) -> Option<Json<'static>> {
        let paths = self.actions().iter().filter_map(|action| match (&action.kind, root) {
            (ActionKind::Write(path), Root::Writes) | (ActionKind::Read(path), Root::Reads) => {
                Some(path)
            }
            _ => None,
        });
        let paths: indexmap::IndexSet<_> = paths.collect();
        (!paths.is_empty()).then(|| Json::array(paths.into_iter().map(|path| Json::string(path))))
    }

    pub fn args(&self) -> Option<Node<'_, '_>> {
        let args = self.event.args.as_ref()?;
        Some(self.args.get_or_init(|| args.parse_through_string()).root())
    }

    /// The result or the text, undecoded, if `expr` is all of it.
    pub fn whole_text(&self, expr: &Expr) -> Option<&Json<'v>> {
        let root = if self.event.is_message() { Root::Text } else { Root::Result };
        self.event.content.as_ref().filter(|_| expr.is(root))
    }

    /// A step's result or a message's text.
    fn text(&self) -> Option<&str> {
        let content = self.event.content.as_ref()?;
        Some(self.text.get_or_init(|| content.text()))
    }

    fn content(&self, field: &Field, visit: Visitor) -> bool {
        match &self.event.content {
            Some(json) if json.is_string() && field.path.is_empty() => {
                self.text().is_some_and(|text| visit(Reached::Value(Value::Text(text))))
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
    fn ask_event(&self, ask: &dyn Fn(&View) -> bool) -> bool {
        ask(self)
    }

    fn earlier(&self, slot: usize) -> Option<&Kept> {
        self.recalled.iter().find(|(other, _)| *other == slot).map(|(_, kept)| &**kept)
    }

    fn read(&self, field: &Field, visit: Visitor) -> bool {
        let (event, details) = (self.event, self.event.details());
        let mut plain = |value| visit(Reached::Value(value));
        match field.root {
            Root::Text => event.is_message() && self.content(field, visit),
            Root::Agent => read(details.agent.as_ref(), field, visit),
            Root::Depth => plain(Value::Count(details.depth as usize)),
            Root::Status => plain(Value::Text(self.status.name())),
            Root::Time => {
                details.time.is_some_and(|time| visit(Reached::Value(Value::Number(&time.into()))))
            }
            Root::Fact(_) => self.run.is_some_and(|run| run.read(field, visit)),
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
            Root::Writes | Root::Reads => read(self.files(field.root).as_ref(), field, visit),
            Root::Cwd => read(details.cwd.as_ref(), field, visit),
            Root::Unfinished => event.unfinished && plain(Value::Count(1)),
        }
    }
}

impl Fields for Run<'_> {
    fn read(&self, field: &Field, visit: Visitor) -> bool {
        let Root::Fact(fact) = field.root else { return false };
        let mut word = |word: Option<&str>| {
            field.path.is_empty()
                && word.is_some_and(|word| visit(Reached::Value(Value::Text(word))))
        };
        match fact {
            Fact::Case => word(self.case()),
            Fact::Grade => word(self.grade_word()),
            Fact::Output => read(self.output_json(), field, visit),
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
    super::path::walk(node, path, &mut |node, rest| match Value::Json(node) {
        value if rest.is_empty() => visit(Reached::Value(value)),
        value => visit(Reached::Obstacle { value, field, rest }),
    })
}
