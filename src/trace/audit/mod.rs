//! Finds the calls that a reader left unread. It knows no format.
//!
//! A reader that passes over what it does not recognise turns a call into a pass. So after each
//! record is read, the audit walks it again:
//!
//! 1. It leaves out what the reader marked as arguments, results or text, and the places that the
//!    format's entry lists. Whatever a reader forgets to mark is reported, so the error is loud.
//! 2. Of the rest, whatever has the shape of a call or a result (`shapes`) is a [`Leftover`].
//! 3. Once the run is whole, leftovers that are copies of its steps are dropped.
//! 4. Its messages are searched for calls that a model wrote as text (`text`).

mod shapes;
mod text;

use std::borrow::Cow;

use foldhash::{HashMap, HashSet};
use smallvec::SmallVec;

use self::shapes::{Around, Shape};
use super::format::{Format, Holds};
use crate::json::{Document, Json, Kind, Mark, Node};
use crate::run::{Run, Unread};
use crate::text::shorten;

/// A call or a result that no reader took.
pub struct Leftover {
    pub offset: usize,
    shape: Shape,
    /// The keys that lead to it.
    path: String,
    /// It is where the format keeps copies.
    is_in_copy: bool,
    /// It is inside a call or a message that was read.
    is_nested: bool,
}

/// Adds what `record` has that was not read. `formats` are those that it was read as.
pub fn find(record: Node, formats: &[&Format], leftovers: &mut Vec<Leftover>) {
    let scope = Scope::default();
    Walk { formats, keys: SmallVec::new(), leftovers }.value(record, scope);
}

/// Whether there is a call in this value, or it is one.
pub fn holds_call(value: Node) -> bool {
    let mut leftovers = Vec::new();
    let mut walk = Walk { formats: &[], keys: SmallVec::new(), leftovers: &mut leftovers };
    walk.member(value, Scope::default());
    leftovers.iter().any(|leftover| !leftover.shape.is_result)
}

#[derive(Clone, Copy, Default)]
struct Scope {
    around: Around,
    is_in_copy: bool,
    is_nested: bool,
    /// Where the string starts that this JSON was decoded from.
    string: Option<usize>,
}

struct Walk<'w, 'k> {
    formats: &'w [&'w Format],
    keys: SmallVec<[&'k [u8]; 16]>,
    leftovers: &'w mut Vec<Leftover>,
}

impl<'k> Walk<'_, 'k> {
    #[inline]
    fn member(&mut self, member: Node<'_, 'k>, scope: Scope) {
        if may_hold_call(member) && has_unread(member, READ_DEPTH) {
            self.unread_member(member, scope);
        }
    }

    fn unread_member(&mut self, member: Node<'_, 'k>, mut scope: Scope) {
        let key = member.raw_key();
        self.keys.push(key);
        let place = self.place();
        if matches!(place, None | Some(Holds::Copies)) && !shapes::names_expected_calls(key) {
            scope.is_in_copy |= place.is_some();
            scope.around = scope.around.under(key);
            self.value(member, scope);
        }
        self.keys.pop();
    }

    fn value(&mut self, node: Node<'_, 'k>, mut scope: Scope) {
        match node.mark() {
            Mark::Data => return,
            Mark::Copy => scope.is_in_copy = true,
            Mark::Read => scope.is_nested = true,
            Mark::None => {}
        }
        if node.mark() != Mark::Read
            && let Some(shape) = shapes::of(node, scope.around)
        {
            self.report(node, shape, scope);
            // Its arguments and its result are data, but it may have calls of its own.
            let inner = node.get("function").into_iter().flat_map(Node::members);
            let others = node.members().chain(inner).filter(|&it| !shapes::is_payload(it));
            return others.for_each(|it| self.member(it, Scope { is_nested: true, ..scope }));
        }
        match node.kind() {
            Kind::Object => node.members().for_each(|member| self.member(member, scope)),
            Kind::Array => {
                scope.around.is_in_list = true;
                node.items().for_each(|item| self.value(item, scope));
            }
            Kind::String if may_hold_call(node) => self.inside_string(node, scope),
            _ => {}
        }
    }

    #[cold]
    fn inside_string(&mut self, string: Node, scope: Scope) {
        let Some(document) = string.as_str().and_then(Document::parse) else { return };
        let keys = self.keys.iter().copied().collect();
        let mut walk = Walk { formats: self.formats, keys, leftovers: self.leftovers };
        walk.value(
            document.root(),
            Scope { string: scope.string.or(Some(string.offset())), ..scope },
        );
    }

    fn place(&self) -> Option<Holds> {
        let key = self.keys.last()?;
        let is_here = |place: &str| {
            let mut keys = self.keys.iter().rev();
            place.as_bytes().ends_with(key)
                && place.rsplit('/').all(|part| keys.next() == Some(&part.as_bytes()))
        };
        let places = self.formats.iter().flat_map(|format| format.places);
        // The longest is the most exact.
        places
            .filter(|(place, _)| is_here(place))
            .max_by_key(|(place, _)| place.len())
            .map(|it| it.1)
    }

    #[cold]
    fn report(&mut self, node: Node, shape: Shape, scope: Scope) {
        let keys: Vec<_> = self.keys.iter().map(|key| String::from_utf8_lossy(key)).collect();
        self.leftovers.push(Leftover {
            offset: scope.string.unwrap_or(node.offset()),
            shape,
            path: shorten(&keys.join("."), 80).into_owned(),
            is_in_copy: scope.is_in_copy,
            is_nested: scope.is_nested,
        });
    }
}

/// How far [`has_unread`] looks. It is asked again at each level, so this keeps the walk linear.
const READ_DEPTH: usize = 6;

/// Whether the reader may have left anything here. Asking is far cheaper than making sense of keys.
fn has_unread(node: Node, depth: usize) -> bool {
    let below = |child| depth == 0 || has_unread(child, depth - 1);
    match (node.mark(), node.kind()) {
        (Mark::Data, _) => false,
        (Mark::Read, Kind::Object) => node.members().any(|it| may_hold_call(it) && below(it)),
        (_, Kind::Array) => node.items().any(below),
        (_, kind) => matches!(kind, Kind::Object | Kind::String),
    }
}

/// Traces often hold JSON inside a string.
#[inline]
fn may_hold_call(node: Node) -> bool {
    matches!(node.raw_bytes(), [b'{' | b'[', _, _, ..] | [b'"', b'{' | b'[', ..])
}

impl Leftover {
    /// "a call of `refund` in `steps.children`"
    pub fn describe(&self) -> String {
        let noun = if self.shape.is_result { "a result" } else { "a call" };
        let tool = self.shape.name.as_ref().map(|name| format!(" of `{}`", shorten(name, 60)));
        let place = (!self.path.is_empty()).then(|| format!(" in `{}`", self.path));
        format!("{noun}{}{}", tool.unwrap_or_default(), place.unwrap_or_default())
    }
}

/// Gives the run those of its leftovers that are no copies, and the calls in its messages' text.
pub fn settle(run: &mut Run, format: &Format, leftovers: &[Leftover]) {
    if !leftovers.is_empty() {
        let mut steps = Steps::of(run);
        let unread = leftovers.iter().filter(|leftover| !steps.account_for(leftover));
        let unread = Vec::from_iter(unread.map(|it| Unread::new(it.offset, it.describe())));
        run.unread.extend(unread);
    }
    if !format.ignores_text_calls && !run.was_audited {
        let in_text = Vec::from_iter(text::find(run));
        run.unread.extend(in_text);
    }
    run.call_ids = Vec::new();
}

/// Whether the audit would find something in the run's native form, which has lost the places of
/// the format that it came from.
pub fn has_lookalikes(run: &Run) -> bool {
    let meta = Json::object(run.meta.iter().cloned());
    holds_call(meta.parse().root()) || text::find(run).next().is_some()
}

/// What a leftover has to fit to be a copy.
struct Steps<'r> {
    run: &'r Run<'r>,
    ids: HashSet<&'r str>,
    names: HashSet<&'r str>,
    is_any_unfinished: bool,
    /// For each name, and each name with its arguments, the steps that have no copy yet.
    uncopied: Option<HashMap<(&'r str, Option<String>), usize>>,
}

impl<'r> Steps<'r> {
    fn of(run: &'r Run) -> Self {
        Self {
            run,
            ids: run.call_ids.iter().map(Cow::as_ref).collect(),
            names: run.steps().flat_map(|step| [&*step.name, bare(&step.name)]).collect(),
            is_any_unfinished: run.steps().any(|step| step.unfinished),
            uncopied: None,
        }
    }

    fn account_for(&mut self, leftover: &Leftover) -> bool {
        let Shape { name, id, args, is_result } = &leftover.shape;
        let known =
            name.as_deref().and_then(|name| self.names.get(name).or(self.names.get(bare(name))));
        let fits_name = if name.is_some() { known.is_some() } else { !self.names.is_empty() };
        let fits_id = id.as_deref().is_some_and(|id| self.ids.contains(id));
        match known.copied() {
            _ if leftover.is_in_copy => fits_name || fits_id,
            // It may be the only word on how its call ended.
            _ if *is_result => fits_id && !self.is_any_unfinished,
            _ if fits_id => fits_name,
            // A second list of the run's calls has each of them once.
            Some(name) if !leftover.is_nested && (id.is_none() || self.ids.is_empty()) => {
                let left = self.uncopied().get_mut(&(name, args.clone()));
                left.filter(|left| **left > 0).map(|left| *left -= 1).is_some()
            }
            _ => false,
        }
    }

    fn uncopied(&mut self) -> &mut HashMap<(&'r str, Option<String>), usize> {
        self.uncopied.get_or_insert_with(|| {
            let mut counts = HashMap::default();
            for step in self.run.steps() {
                let args = step.args.as_ref().map_or("{}".to_owned(), shapes::canonical);
                for args in [None, Some(args)] {
                    *counts.entry((&*step.name, args)).or_default() += 1;
                }
            }
            counts
        })
    }
}

/// A tool's name without its server or namespace, which a copy may add or drop.
fn bare(name: &str) -> &str {
    let name = name.rsplit_once("__").map_or(name, |(_, tool)| tool);
    name.rsplit_once('.').map_or(name, |(_, tool)| tool)
}
