//! A list of expected calls, indexed so that finding those that a step fits takes no search.
//!
//! Calls that fit the same steps are of one *kind*. A kind's identity is text, which a step has to
//! produce too: its name, its compared fields, or for `loosely` its values for some set of keys.

use std::fmt::{self, Debug};

use foldhash::HashMap;
use indexmap::{IndexMap, IndexSet};
use smallvec::SmallVec;

use crate::field::{Expr, View};
use crate::json::{Document, Kind, Node};
use crate::limits;
use crate::monitor::sameness::write_identity;
use crate::run::Event;
use crate::trace::{ListedCall, listed_call};

/// The kinds that one step fits, the most particular first.
pub type Fits = SmallVec<[usize; 2]>;

/// Tells whether a rule's matcher can select a step of some name.
pub trait ToolFilter: Debug + Send + Sync {
    fn can_select(&self, tool: &str) -> bool;
}

/// What a step and an expected call must agree on.
#[derive(Debug)]
pub struct Comparing {
    pub by: Vec<Expr>,
    /// In place of `by`: the name, and the arguments that the expected call gives.
    pub loosely: bool,
}

/// Why a run's list cannot be used. The rule then fails.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unusable {
    Missing,
    NoList,
    /// The item with this number, from 1, is neither a name nor a call.
    NoCall(usize),
    TooLong,
}

#[derive(Debug)]
pub struct Call {
    /// Its place in the list as it is written, from 1.
    pub number: usize,
    pub event: Event<'static>,
    pub kind: usize,
}

#[derive(Debug, Default)]
pub struct CallList {
    /// The JSON that it was read from.
    pub text: Option<String>,
    pub unusable: Option<Unusable>,
    /// The items that the rule's matcher can select.
    pub calls: Vec<Call>,
    /// The names of the others.
    pub dropped: IndexSet<String>,
    /// A key that may hold the arguments of a call that seems to have none.
    pub unread_key: Option<String>,
    /// For each kind, by its identity, the places of its calls.
    kinds: IndexMap<String, Vec<usize>, foldhash::fast::RandomState>,
    /// For `loosely`, the sets of keys that are given for each tool.
    key_sets: HashMap<String, IndexSet<Vec<String>>>,
}

impl CallList {
    /// With `is_nested`, a list inside the list stands for its items.
    pub fn read(
        text: Option<String>,
        is_nested: bool,
        tools: &dyn ToolFilter,
        comparing: &Comparing,
    ) -> Self {
        let mut list = Self::default();
        let add_all = |text: &str| {
            let document = Document::parse(text.into()).filter(|it| it.root().is(Kind::Array));
            let document = document.ok_or(Unusable::NoList)?;
            let items = document.root().items().flat_map(|item| {
                let is_list = is_nested && item.is(Kind::Array);
                item.items().filter(move |_| is_list).chain((!is_list).then_some(item))
            });
            items.zip(1..).try_for_each(|(item, number)| list.add(item, number, tools, comparing))
        };
        let unusable = text.as_deref().ok_or(Unusable::Missing).and_then(add_all).err();
        Self { text, unusable, ..list }
    }

    fn add(
        &mut self,
        item: Node,
        number: usize,
        tools: &dyn ToolFilter,
        comparing: &Comparing,
    ) -> Result<(), Unusable> {
        if number > limits::EXPECTED_CALLS {
            return Err(Unusable::TooLong);
        }
        let ListedCall { event, unread_key } = listed_call(item).ok_or(Unusable::NoCall(number))?;
        if !tools.can_select(&event.name) {
            self.dropped.insert(event.name.into_owned());
            return Ok(());
        }
        self.unread_key = self.unread_key.take().or(unread_key);
        let entry = self.identity(&View::new(&event), comparing).map(|it| self.kinds.entry(it))?;
        let kind = entry.index();
        entry.or_default().push(self.calls.len());
        self.calls.push(Call { number, event: event.into_owned(), kind });
        Ok(())
    }

    fn identity(&mut self, call: &View, comparing: &Comparing) -> Result<String, Unusable> {
        let name = &call.event.name;
        let Some(args) = call.args() else { return Ok(by_name(name)) };
        if !comparing.loosely || !(args.is(Kind::Object) || args.is(Kind::Null)) {
            return Ok(by_fields(call, comparing));
        }
        let values = arguments(call);
        let mut keys = Vec::from_iter(values.keys().cloned());
        keys.sort_unstable();
        let identity = by_keys(name, &keys, &values).unwrap_or_default();
        let key_sets = self.key_sets.entry(name.to_string()).or_default();
        key_sets.insert(keys);
        if key_sets.len() > limits::LOOSE_KEY_SETS { Err(Unusable::TooLong) } else { Ok(identity) }
    }

    pub fn fits(&self, step: &View, comparing: &Comparing) -> Fits {
        let name = &*step.event.name;
        let key_sets = self.key_sets.get(name);
        let values = key_sets.map(|_| arguments(step)).unwrap_or_default();
        let loose = key_sets.into_iter().flatten().filter_map(|keys| by_keys(name, keys, &values));
        let identities =
            [by_fields(step, comparing)].into_iter().chain(loose).chain([by_name(name)]);
        identities.filter_map(|identity| self.kinds.get_index_of(&identity)).collect()
    }

    /// The places of a kind's calls, from `start` on.
    pub fn places(&self, kind: usize, start: usize) -> &[usize] {
        let places = self.kinds.get_index(kind).map_or(&[][..], |(_, places)| places);
        &places[places.partition_point(|&place| place < start)..]
    }

    /// Whether it has items, and the rule's matcher can select none of them.
    pub fn is_all_dropped(&self) -> bool {
        self.calls.is_empty() && !self.dropped.is_empty()
    }
}

fn by_name(name: &str) -> String {
    format!("name {name}")
}

fn by_fields(call: &View, comparing: &Comparing) -> String {
    let mut identity = "fields ".to_owned();
    write_identity(call, &comparing.by, &mut identity);
    identity
}

/// `None` if the call lacks one of `keys`. The lengths keep one text from being read in two ways.
fn by_keys(name: &str, keys: &[String], values: &HashMap<String, String>) -> Option<String> {
    let members = keys.iter().map(|key| values.get(key).map(String::as_str));
    let members = members.collect::<Option<String>>()?;
    Some(format!("keys {} {name}{members}", name.len()))
}

/// Each argument's key and value as canonical text, by its key.
fn arguments(call: &View) -> HashMap<String, String> {
    let entry = |member: Node| {
        let key = member.key().into_owned();
        let mut text = format!(",{} {key}", key.len());
        member.write_canonical(&mut text);
        (key, text)
    };
    call.args().into_iter().flat_map(Node::members).map(entry).collect()
}

/// What follows the list's name in a sentence.
impl fmt::Display for Unusable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Missing => f.write_str("is missing: the run does not record it"),
            Self::NoList => f.write_str("is not a list of calls"),
            Self::NoCall(number) => {
                write!(f, "has an item, number {number}, that is neither a tool's name nor a call")
            }
            Self::TooLong => write!(
                f,
                "passes the limit of {} calls, or of {} sets of arguments for one tool",
                limits::EXPECTED_CALLS,
                limits::LOOSE_KEY_SETS
            ),
        }
    }
}
