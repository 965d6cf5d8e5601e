//! Finds the arguments that name something, and proposes that ids are not made up.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::candidate::Candidate;
use super::corpus::Corpus;
use super::spelling::name;
use crate::json::{Json, Kind, Node};
use crate::limits;
use crate::monitor::stands_in;
use crate::run::{Event, EventKind, Run};

const MOST_KEYS: usize = 10;
const MOST_ID_FIELDS: usize = 20;
/// A field of more tools than this is written as a field of `any`.
const MOST_TOOLS_NAMED: usize = 3;

/// The fields of the good runs' calls, by their path as a spec spells it.
pub struct Arguments<'s>(BTreeMap<String, FieldStats<'s>>);

#[derive(Default)]
struct FieldStats<'s> {
    /// Its own name, if it is an argument and not inside one.
    top_key: Option<String>,
    tools: BTreeSet<&'s str>,
    values: usize,
    ids: usize,
    files: usize,
    first_value: String,
    varies: bool,
    /// Whether an id comes from a run's `input` alone, where `from` cannot see it.
    is_from_input: bool,
}

#[derive(Clone, Copy)]
struct Call<'s, 'i> {
    tool: &'s str,
    input: &'i str,
}

impl<'s> Arguments<'s> {
    pub fn of(corpus: &Corpus<'s>) -> Self {
        let mut arguments = Self(BTreeMap::new());
        for run in &corpus.good {
            let input = run.input.as_ref().filter(|_| !has_user(run)).map(Json::text);
            let input = input
                .as_deref()
                .filter(|text| text.len() <= limits::INFER_INPUT)
                .unwrap_or_default();
            for step in run.steps().filter(|step| corpus.studied.contains(step.name())) {
                let Some(args) = &step.args else { continue };
                for member in args.parse_through_string().root().members() {
                    let (call, key) = (Call { tool: step.name(), input }, member.key());
                    arguments.add(call, &name(&key), &key, member, 0);
                }
            }
        }
        // A value that never changes is a setting, unless there are too few runs to tell.
        arguments.0.retain(|_, field| field.varies || corpus.has_few_runs());
        arguments
    }

    fn add(&mut self, call: Call<'s, '_>, path: &str, key: &str, node: Node, depth: usize) {
        let has_room = self.0.len() < limits::INFER_FIELDS || self.0.contains_key(path);
        if !has_room || depth > limits::INFER_DEPTH || path.len() > limits::INFER_NAME {
            return;
        }
        match node.kind() {
            Kind::Null => {}
            Kind::Array => {
                let path = format!("{path}[*]");
                node.items().for_each(|item| self.add(call, &path, key, item, depth + 1));
            }
            Kind::Object => node.members().for_each(|member| {
                let key = member.key();
                self.add(call, &format!("{path}.{}", name(&key)), &key, member, depth + 1);
            }),
            Kind::Bool | Kind::Number | Kind::String => {
                let field = self.0.entry(path.to_owned()).or_default();
                field.top_key = (depth == 0).then(|| key.to_owned());
                field.tools.insert(call.tool);
                field.add(key, &node.text(), call.input);
            }
        }
    }

    /// The commonest of the fields that `is_wanted`.
    fn commonest(
        &self,
        most: usize,
        is_wanted: fn(&FieldStats) -> bool,
    ) -> Vec<(&String, &FieldStats<'s>)> {
        let mut fields: Vec<_> = self.0.iter().filter(|(_, field)| is_wanted(field)).collect();
        fields.sort_by_key(|(_, field)| Reverse(field.values));
        fields.truncate(most);
        fields
    }

    /// The arguments to group steps by: ids and files.
    pub fn keys(&self) -> impl Iterator<Item = &str> {
        let is_key = |field: &FieldStats| {
            field.top_key.is_some() && (field.is_mostly(field.ids) || field.is_mostly(field.files))
        };
        self.commonest(MOST_KEYS, is_key).into_iter().filter_map(|(_, f)| f.top_key.as_deref())
    }

    pub fn propose_sources(&self, corpus: &Corpus<'s>) -> Vec<Candidate<'s>> {
        // Naming the tools that happened to supply an id would fail a good run that got it elsewhere.
        let sources = if corpus.runs().any(has_user) { "any | user" } else { "any" };
        let is_id = |field: &FieldStats| field.is_mostly(field.ids) && !field.is_from_input;
        let mut candidates = Vec::new();
        for (path, field) in self.commonest(MOST_ID_FIELDS, is_id) {
            let tools = Vec::from_iter(field.tools.iter().copied());
            // A tool that creates something may rightly invent ids, so each is also tried alone.
            let alone = tools.iter().filter(|_| tools.len() > 1).map(|&tool| Some(vec![tool]));
            let together = (tools.len() <= MOST_TOOLS_NAMED).then(|| tools.clone());
            let propose = |tools| Candidate::Sourced { tools, field: path.clone(), sources };
            candidates.extend([together].into_iter().chain(alone).map(propose));
        }
        candidates
    }
}

fn has_user(run: &Run) -> bool {
    run.events.iter().any(|event| event.kind == EventKind::User)
}

impl FieldStats<'_> {
    fn add(&mut self, key: &str, value: &str, input: &str) {
        let start =
            &value[..value.char_indices().nth(limits::INFER_ID).map_or(value.len(), |(at, _)| at)];
        if self.values == 0 {
            start.clone_into(&mut self.first_value);
        }
        self.varies |= start != self.first_value;
        self.values += 1;
        if is_id(key, value) {
            self.ids += 1;
            self.is_from_input = self.is_from_input || stands_in(value, input);
        }
        self.files += usize::from(ends_in_word(key, &["path", "file", "filename"]));
    }

    fn is_mostly(&self, part: usize) -> bool {
        part * 10 >= self.values * 9
    }
}

/// The text of a step's argument.
pub fn value_of(step: &Event, key: &str) -> Option<String> {
    let args = step.args.as_ref()?.parse_through_string();
    let value = args.root().member(key).filter(|value| !value.is(Kind::Null))?;
    Some(value.text().into_owned())
}

/// An id is one word that is called an id, or mixes letters and digits as amounts and dates do not.
fn is_id(key: &str, value: &str) -> bool {
    let is_word = |c: char| c.is_alphanumeric() || "_-#:.@".contains(c);
    let is_timestamp = || value.chars().all(|c| c.is_ascii_digit() || "-:.TZ".contains(c));
    let is_code = || {
        value.contains(char::is_alphabetic) && value.contains(char::is_numeric) && !is_timestamp()
    };
    (1..=limits::INFER_ID).contains(&value.len())
        && value.chars().all(is_word)
        && (ends_in_word(key, &["id", "ids", "uuid"]) || is_code())
}

/// Whether the last word of `order_id` or `orderId` is one of `words`.
fn ends_in_word(key: &str, words: &[&str]) -> bool {
    words.iter().any(|word| {
        let parts = key.len().checked_sub(word.len()).and_then(|at| key.split_at_checked(at));
        parts.is_some_and(|(head, tail)| {
            let is_camel =
                head.ends_with(char::is_lowercase) && tail.starts_with(char::is_uppercase);
            tail.eq_ignore_ascii_case(word) && (is_camel || !head.ends_with(char::is_alphabetic))
        })
    })
}

#[cfg(test)]
mod tests {
    use super::is_id;

    #[test]
    fn amounts_dates_and_prose_are_not_ids() {
        for (key, value) in [("id", "7"), ("orderId", "x"), ("user_ID", "al"), ("sku", "A-101")] {
            assert!(is_id(key, value), "{key}");
        }
        let others =
            [("paid", "7"), ("at", "2024-05-01T10:00Z"), ("q", "A 1"), ("é", "x"), ("id", "")];
        for (key, value) in others {
            assert!(!is_id(key, value), "{key}");
        }
    }
}
