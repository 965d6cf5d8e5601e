//! Records about test cases, which are joined to runs by case id.

use std::collections::hash_map::{Entry, HashMap};
use std::path::PathBuf;
use std::sync::Arc;

use super::documents::documents;
use super::error::{Problem, ReadError, ReadResult};
use super::formats::native::facts::{self, Key};
use super::spelling;
use super::text::{Position, decode};
use crate::json::{Json, Kind, Node};
use crate::run::Run;
use crate::text::shorten;

/// A record for each test case, such as the calls that it expects. Each key of a record becomes
/// `meta.KEY` in the runs of its case, in place of any that they had.
///
/// ```
/// use trajc::{Cases, Spec, Traces};
///
/// let cases = Cases::parse("cases", r#"{"case_id": "late", "expected": ["refund"]}"#)?;
/// let traces = Traces::new().text("runs", r#"{"case_id": "late", "trajectory": ["refund"]}"#);
/// assert!(Spec::compile("refund matches meta.expected")?.check_all(traces.cases(cases))?.passed);
/// # Ok::<(), trajc::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Cases {
    name: Arc<str>,
    /// The file that it was read from, which is no trace even if it lies among them.
    pub(crate) path: Option<PathBuf>,
    records: Arc<Records>,
}

type Records = HashMap<String, Record>;

#[derive(Debug)]
struct Record {
    offset: usize,
    members: Vec<(String, Json<'static>)>,
}

impl Cases {
    /// Reads JSON lines or a list of records, each with a `case_id`, `task_id` or `id`, or else one
    /// object whose keys are the ids. Errors and warnings will call it `name`.
    ///
    /// # Errors
    ///
    /// If it is not JSON, has no record, has one with no id, or has two for one case.
    pub fn parse(name: &str, text: impl Into<Vec<u8>>) -> Result<Self, ReadError> {
        let text = decode(text.into());
        let mut reader = Reader { text: &text, records: Records::new() };
        let mut outcome = Ok(());
        documents(&text, false, |document| {
            outcome = document.and_then(|document| reader.document(document));
            outcome.is_ok()
        });
        let error = match outcome {
            Ok(()) if reader.records.is_empty() => ReadError::new(None, "it has no case"),
            Ok(()) => {
                return Ok(Self {
                    name: name.into(),
                    path: None,
                    records: Arc::new(reader.records),
                });
            }
            Err(problem) => ReadError::new(Some(reader.position(problem.offset)), problem.cause),
        };
        Err(error.or_in_file(name).in_input(super::InputKind::Unclear))
    }

    /// Gives the run its case's record, and returns whether there is one.
    pub fn add_to(&self, run: &mut Run) -> bool {
        let Some(record) = run.case().and_then(|case| self.records.get(case)) else { return false };
        let members = record.members.iter();
        run.meta.extend(members.map(|(key, value)| (key.clone().into(), value.clone())));
        true
    }

    /// What to say of a run that has no record.
    pub(crate) fn lack(&self, run: &Run) -> String {
        match run.case() {
            Some(case) => format!("{} has no record for case `{}`", self.name, shorten(case, 80)),
            None => format!("this run has no case id to find its record in {} by", self.name),
        }
    }
}

struct Reader<'t> {
    text: &'t str,
    records: Records,
}

impl Reader<'_> {
    fn document(&mut self, document: Node) -> ReadResult {
        if document.is(Kind::Array) {
            return document.items().try_for_each(|record| self.record(record));
        }
        let is_alone =
            document.raw().len() == self.text.trim_start_matches('\u{feff}').trim().len();
        if is_alone && document.is(Kind::Object) && document.members().all(|it| it.is(Kind::Object))
        {
            return document.members().try_for_each(|record| self.add(record.key().into(), record));
        }
        self.record(document)
    }

    fn record(&mut self, record: Node) -> ReadResult {
        let rank = |member: Node| match facts::key(member) {
            Some(Key::Name(rank)) if !spelling::is_empty(member) => Some(rank),
            _ => None,
        };
        let scalars = record.members().filter(|it| it.is(Kind::String) || it.is(Kind::Number));
        let id = scalars.filter_map(|it| Some((rank(it)?, it))).min_by_key(|&(rank, _)| rank);
        let wanted = "a record with a `case_id`, `task_id` or `id`";
        let (_, id) = id.ok_or_else(|| Problem::expected(wanted, record))?;
        self.add(id.text().into(), record)
    }

    fn add(&mut self, id: String, record: Node) -> ReadResult {
        // As in a run, what `metadata` states is `meta` itself.
        let stated = record.members().filter(|it| facts::key(*it) == Some(Key::Metadata));
        let members = record.members().chain(stated.flat_map(Node::members));
        let members = members.map(|it| (it.key().into(), it.json().into_owned())).collect();
        let (id, first) = match self.records.entry(id) {
            Entry::Occupied(entry) => (shorten(entry.key(), 80).into_owned(), entry.get().offset),
            Entry::Vacant(entry) => {
                entry.insert(Record { offset: record.offset(), members });
                return Ok(());
            }
        };
        let line = self.position(first).line;
        Err(Problem::at(record, format!("case `{id}` has a record already, on line {line}")))
    }

    fn position(&self, offset: usize) -> Position {
        Position::START.after(&self.text.as_bytes()[..offset.min(self.text.len())])
    }
}
