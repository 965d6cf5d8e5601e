//! Where a step differs from an expected call.

use indexmap::{IndexMap, IndexSet};

use super::list::Comparing;
use crate::field::{Expr, Fields, Root, View};
use crate::json::{Kind, Node};
use crate::monitor::reason::shown;
use crate::monitor::sameness::write_identity;
use crate::syntax::spell_key;
use crate::text::{list, shorten};

/// The differences that a sentence spells out. The rest are counted.
const MOST_SHOWN: usize = 3;
const VALUE_CHARACTERS: usize = 100;

#[derive(Default)]
pub struct Differences {
    /// The first few, each as a clause.
    clauses: Vec<String>,
    /// The arguments or fields that they are in.
    fields: IndexSet<String>,
    pub count: usize,
}

impl Differences {
    pub fn between(step: &View, call: &View, comparing: &Comparing) -> Self {
        let mut found = Self::default();
        if call.args().is_none() {
            return found;
        }
        for field in &comparing.by {
            if identity(step, field) == identity(call, field) {
                continue;
            }
            let is_object = |view: &View| view.args().is_none_or(|args| args.is(Kind::Object));
            if field.is(Root::Args) && is_object(step) && is_object(call) {
                for (key, actual, expected) in members(step.args(), call.args()) {
                    let (name, before) = (spell_key(&shorten(&key, 40)), found.count);
                    if expected.is_some() || !comparing.loosely {
                        found.compare(&name, actual, expected);
                    }
                    found.fields.extend((found.count > before).then_some(name));
                }
            } else {
                found.add(&field.to_string(), values(step, field), values(call, field));
                found.fields.insert(field.to_string());
            }
        }
        found
    }

    /// `amount is 6, expected 5; note is missing, expected "late"`
    pub fn sentence(&self) -> String {
        let more = match self.count - self.clauses.len() {
            0 => None,
            1 => Some("and 1 more difference".to_owned()),
            more => Some(format!("and {more} more differences")),
        };
        Vec::from_iter(self.clauses.iter().cloned().chain(more)).join("; ")
    }

    /// `amount and note`, which gives no value away.
    pub fn fields(&self) -> String {
        let others = (self.fields.len() > MOST_SHOWN).then_some("others");
        list(self.fields.iter().map(String::as_str).take(MOST_SHOWN).chain(others), "and")
    }

    fn compare(&mut self, path: &str, actual: Option<Node>, expected: Option<Node>) {
        if actual.map(canonical) == expected.map(canonical) {
            return;
        }
        match actual.zip(expected).map(|(ours, theirs)| (ours, theirs, ours.kind(), theirs.kind()))
        {
            Some((_, _, Kind::Object, Kind::Object)) => {
                for (key, actual, expected) in members(actual, expected) {
                    let key = spell_key(&shorten(&key, 40));
                    self.compare(&format!("{path}.{key}"), actual, expected);
                }
            }
            Some((ours, theirs, Kind::Array, Kind::Array)) if sorted(ours) == sorted(theirs) => {
                self.note(|| format!("{path} has the expected items in another order"));
            }
            Some((ours, theirs, Kind::Array, Kind::Array)) => {
                let (mut ours, mut theirs) = (ours.items(), theirs.items());
                let pairs = std::iter::repeat_with(|| (ours.next(), theirs.next()));
                for (index, pair) in pairs.take_while(|it| it.0.or(it.1).is_some()).enumerate() {
                    self.compare(&format!("{path}[{index}]"), pair.0, pair.1);
                }
            }
            _ => self.add(path, actual.map(show), expected.map(show)),
        }
    }

    fn add(&mut self, path: &str, actual: Option<String>, expected: Option<String>) {
        self.note(|| {
            let actual = actual.as_deref().unwrap_or("missing");
            format!("{path} is {actual}, expected {}", expected.as_deref().unwrap_or("none"))
        });
    }

    fn note(&mut self, clause: impl FnOnce() -> String) {
        self.clauses.extend((self.count < MOST_SHOWN).then(clause));
        self.count += 1;
    }
}

/// Each key of either object, the expected one's first, with its value in both.
fn members<'n>(
    actual: Option<Node<'n, 'n>>,
    expected: Option<Node<'n, 'n>>,
) -> impl Iterator<Item = (String, Option<Node<'n, 'n>>, Option<Node<'n, 'n>>)> {
    let mut pairs = IndexMap::<String, (Option<Node>, Option<Node>)>::new();
    for member in expected.into_iter().flat_map(Node::members) {
        pairs.entry(member.key().into_owned()).or_default().1 = Some(member);
    }
    for member in actual.into_iter().flat_map(Node::members) {
        pairs.entry(member.key().into_owned()).or_default().0 = Some(member);
    }
    pairs.into_iter().map(|(key, (actual, expected))| (key, actual, expected))
}

fn identity(view: &View, field: &Expr) -> String {
    let mut text = String::new();
    write_identity(view, [field], &mut text);
    text
}

fn values(view: &View, field: &Expr) -> Option<String> {
    let mut values = Vec::new();
    view.each(field, |value| values.push(show_text(value.kind(), &value.text())));
    (!values.is_empty()).then(|| shorten(&values.join(", "), VALUE_CHARACTERS).into_owned())
}

fn canonical(node: Node) -> String {
    let mut text = String::new();
    node.write_canonical(&mut text);
    text
}

fn sorted(list: Node) -> Vec<String> {
    let mut items = Vec::from_iter(list.items().map(canonical));
    items.sort_unstable();
    items
}

fn show(node: Node) -> String {
    show_text(node.kind(), &node.text())
}

fn show_text(kind: Kind, text: &str) -> String {
    if kind == Kind::String { shown(text) } else { shorten(text, VALUE_CHARACTERS).into_owned() }
}
