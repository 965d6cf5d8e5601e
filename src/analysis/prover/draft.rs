//! An event that is being made up for an example.

use indexmap::{IndexMap, IndexSet};

use super::operands::{self, Sources};
use super::{samples, scripts};
use crate::check::{gives_answers, keep, passes_test};
use crate::compile::{EventTraits, Expr, Field, Root, SCRIPT_ARGUMENTS, Segment, Test};
use crate::field::{Last, View};
use crate::json::Json;
use crate::limits;
use crate::run::{Event, EventKind, Status};

#[derive(Clone)]
pub struct EventDraft {
    pub kind: EventKind,
    status: Status,
    name: String,
    values: IndexMap<Root, JsonTree>,
    /// The events that have to come before it, by the identity of the `last` that finds each.
    earlier: Sources,
}

#[derive(Clone)]
pub enum JsonTree {
    Leaf(Json<'static>),
    Object(IndexMap<String, JsonTree>),
    Array(Vec<JsonTree>),
}

impl EventDraft {
    /// An event with these traits, if one is found. `name` suits a step of their name class.
    /// Without `sources`, no values are sought for computed tests.
    pub fn new(
        traits: &EventTraits,
        name: Option<&String>,
        tests: &IndexSet<Test>,
        sources: Option<&Sources>,
    ) -> Option<Self> {
        let name = if traits.kind == EventKind::Step { name?.clone() } else { "work".to_owned() };
        let (values, earlier) = Default::default();
        let mut draft = Self { kind: traits.kind, status: traits.status, name, values, earlier };
        let by_expression = samples::by_expression(traits.answers, tests);
        for (field, checks) in by_expression.into_iter().filter(|(field, _)| field.is_plain()) {
            let fits = |draft: &Self| {
                let event = draft.event();
                checks.iter().all(|&(check, answer)| {
                    passes_test(&Test::Value(field.clone(), check.clone()), &event) == answer
                })
            };
            if !fits(&draft) {
                draft = samples::fitting(&checks)
                    .map(|value| draft.clone().with(field, value))
                    .find(fits)?;
            }
        }
        let answers = || traits.answers.iter().map(|&(test, answer)| (&tests[test.0], answer));
        for (test, answer) in answers() {
            let fits = |draft: &Self| draft.gives([(test, answer)].into_iter());
            if let Some(sides) = test.computed().filter(|_| !fits(&draft)) {
                let found = operands::attempts(&draft, sides, sources?).find(fits)?;
                draft = found;
            }
        }
        let scripts = scripts::candidates(traits.answers, tests);
        if !scripts.is_empty() {
            let command = Expr::argument(SCRIPT_ARGUMENTS[0]);
            // Any name would do, and this one reads better than "other".
            if traits.class.is_clear() && !traits.sets.iter().any(|set| set.matches("shell")) {
                "shell".clone_into(&mut draft.name);
            }
            let mut drafts =
                scripts.iter().map(|it| draft.clone().with(&command, Json::string(it)));
            draft = drafts.find(|draft| draft.gives(answers()))?;
        }
        let event = draft.event();
        let is_named_so = !event.is_step()
            || traits
                .sets
                .iter()
                .enumerate()
                .all(|(index, set)| set.matches(&event.name) == traits.class[index]);
        (is_named_so && draft.gives(answers())).then_some(draft)
    }

    /// Whether, after its earlier events, it gives each test its answer.
    fn gives<'t>(&self, answers: impl Iterator<Item = (&'t Test, bool)> + Clone) -> bool {
        let recall = |last: &Last| {
            let source = self.earlier.get(&last.identity)?.event();
            Some((last.slot.0, keep(last, 0, &View::new(&source))))
        };
        let event = self.event();
        let mut view = View::new(&event);
        view.recalled =
            answers.clone().flat_map(|(test, _)| test.lasts()).filter_map(recall).collect();
        gives_answers(&view, answers)
    }

    /// Makes `field` have this value in the event that `last` finds, which is like `source`.
    pub fn with_earlier(
        self,
        last: &Last,
        source: &Self,
        field: &Expr,
        value: Json<'static>,
    ) -> Self {
        let keyed = |draft: Self| {
            let keys = last.keys.iter().filter_map(|options| options.first());
            keys.fold(draft, |draft, key| draft.with(key, Json::string("id-1")))
        };
        let source = self.earlier.get(&last.identity).unwrap_or(source).clone();
        let mut draft = keyed(self);
        draft.earlier.insert(last.identity.clone(), keyed(source).with(field, value));
        draft
    }

    pub fn earlier(&self) -> impl Iterator<Item = Event<'static>> {
        self.earlier.values().map(Self::event)
    }

    /// How many details it has. Examples prefer events with few.
    pub fn details(&self) -> usize {
        self.values.len() + self.earlier.len() + usize::from(self.status != Status::Unset)
    }

    /// Makes `expr` give this value, if it can. A value that the draft already has stays.
    pub fn with(mut self, expr: &Expr, value: Json<'static>) -> Self {
        if let Some((field, value)) = solve(expr, value) {
            if field.root.is_files() {
                let program = if field.root == Root::Writes { "touch" } else { "cat" };
                let script = shlex::try_join([program, &value.text()]).unwrap_or_default();
                return self.with(&Expr::argument(SCRIPT_ARGUMENTS[0]), Json::string(&script));
            }
            let root = if field.root == Root::Text { Root::Result } else { field.root };
            self.values
                .insert(root, JsonTree::with(self.values.get(&root).cloned(), &field.path, value));
        }
        self
    }

    pub fn event(&self) -> Event<'static> {
        let value = |root| self.values.get(&root).map(JsonTree::json);
        let name =
            value(Root::Name).map_or_else(|| self.name.clone(), |name| name.text().into_owned());
        let mut event = Event::new(self.kind, name).with_status(self.status);
        if event.is_message() {
            event =
                Event::message(self.kind, value(Root::Result).unwrap_or_else(|| Json::string("")));
        } else {
            (event.args, event.content) = (value(Root::Args), value(Root::Result));
            let details = event.details_mut();
            (details.code, details.message) = (value(Root::Code), value(Root::Message));
            (details.duration, details.tool_type) = (value(Root::Duration), value(Root::Type));
            details.cwd = value(Root::Cwd);
        }
        event.unfinished = value(Root::Unfinished).is_some();
        let details = event.details_mut();
        (details.agent, details.depth) = (
            value(Root::Agent),
            value(Root::Depth).and_then(|depth| depth.raw().parse().ok()).unwrap_or(0),
        );
        event
    }
}

/// A field, and a value for it with which `expr` should give `wanted`. Without one, the prover has
/// no example for the expression and answers "unknown".
pub fn solve<'e>(expr: &'e Expr, wanted: Json<'static>) -> Option<(&'e Field, Json<'static>)> {
    match expr {
        Expr::Field(field) => Some((field, wanted)),
        Expr::Len(inner) => {
            let may_be_a_list =
                inner.reads(|field| matches!(field.root, Root::Args | Root::Result));
            let value =
                match wanted.raw().parse().ok().filter(|&length| length <= limits::EXAMPLE_LIST) {
                    Some(length) if may_be_a_list => Json::array(vec![Json::from_value(0); length]),
                    Some(length) => Json::string(&"x".repeat(length)),
                    None => wanted,
                };
            solve(inner, value)
        }
        _ => None,
    }
}

impl JsonTree {
    pub fn with(tree: Option<Self>, path: &[Segment], value: Json<'static>) -> Self {
        let Some((segment, rest)) =
            path.split_first().filter(|_| path.len() <= crate::limits::NESTING)
        else {
            return tree.unwrap_or(Self::Leaf(value));
        };
        match (tree, segment) {
            (None, Segment::Key(_)) => Self::with(Some(Self::Object(IndexMap::new())), path, value),
            (None, _) => Self::with(Some(Self::Array(Vec::new())), path, value),
            (Some(Self::Object(mut members)), Segment::Key(key)) => {
                members.insert(key.clone(), Self::with(members.get(key).cloned(), rest, value));
                Self::Object(members)
            }
            (
                Some(Self::Array(mut items)),
                Segment::Index(_) | Segment::FromEnd(_) | Segment::Each,
            ) => {
                let index = if let Segment::Index(index) = segment {
                    *index.min(&limits::EXAMPLE_LIST)
                } else {
                    items.len()
                };
                let item = Self::with(items.get(index).cloned(), rest, value);
                items.resize(items.len().max(index + 1), Self::Leaf(Json::from_value(())));
                items[index] = item;
                Self::Array(items)
            }
            (Some(tree), _) => tree,
        }
    }

    pub fn json(&self) -> Json<'static> {
        match self {
            Self::Leaf(value) => value.clone(),
            Self::Object(members) => {
                Json::object(members.iter().map(|(key, member)| (key, member.json())))
            }
            Self::Array(items) => Json::array(items.iter().map(Self::json)),
        }
    }
}
