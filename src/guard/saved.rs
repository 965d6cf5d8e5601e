//! A guard as bytes: one line of JSON that says what follows, and then its state.

use std::fmt::{self, Write};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Guard, Objection};
use crate::automaton::{Machine, State};
use crate::check::{LiveRun, SavedRun};
use crate::compile::{Leaf, Program, Rule};
use crate::digest::digest;

const VERSION: u64 = 1;

/// Why [saved](Guard::save) bytes could not be [loaded](crate::Spec::load_guard).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LoadError {
    /// They are of a spec with another text, or of one that this release compiles differently.
    OtherSpec,
    /// They have this version, which only a later release reads.
    LaterVersion(u64),
    /// They are no saved guard, or have been cut short or changed.
    Damaged,
}

impl fmt::Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::OtherSpec => f.write_str("this guard was saved with another spec"),
            Self::LaterVersion(version) => {
                write!(f, "this guard was saved in version {version}; upgrade trajc to load it")
            }
            Self::Damaged => f.write_str("this is no saved guard, or it is damaged"),
        }
    }
}

impl std::error::Error for LoadError {}

/// Every version starts with a line that has this key.
#[derive(Deserialize)]
struct Version {
    trajc_guard: u64,
}

#[derive(Serialize, Deserialize)]
struct Header {
    trajc_guard: u64,
    spec: String,
    checksum: String,
}

#[derive(Serialize, Deserialize)]
struct Body {
    run: SavedRun,
    reported: Vec<bool>,
    unreported: Vec<SavedObjection>,
    unjudged: Vec<SavedObjection>,
}

/// The rule's index and the reason. The rule gives the rest.
type SavedObjection = (usize, String);

impl Guard {
    /// All that it needs to go on, for [`Spec::load_guard`](crate::Spec::load_guard). That includes
    /// arguments and results, so keep the bytes as private as a trace.
    ///
    /// ```
    /// use trajc::{Event, LoadError, Spec, Status};
    ///
    /// let spec = Spec::compile("ok lookup < refund")?;
    /// let mut guard = spec.guard();
    /// let lookup = guard.ask(Event::step("lookup")).call().unwrap();
    /// let saved = guard.save();
    ///
    /// let mut guard = spec.load_guard(&saved)?;
    /// assert_eq!(guard.in_flight(), [lookup]);
    /// guard.record(lookup, |step| step.with_status(Status::Ok));
    /// assert!(guard.ask(Event::step("refund")).allowed());
    /// assert_eq!(Spec::compile("never refund")?.load_guard(&saved).err(), Some(LoadError::OtherSpec));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn save(&self) -> Vec<u8> {
        // The state has nothing that JSON cannot hold. If it had, loading would say so.
        self.try_save().unwrap_or_default()
    }

    fn try_save(&self) -> serde_json::Result<Vec<u8>> {
        let save =
            |all: &[Objection]| all.iter().map(|it| (it.index, it.reason().into())).collect();
        let body = serde_json::to_vec(&Body {
            run: self.live.save()?,
            reported: self.reported.clone(),
            unreported: save(&self.unreported),
            unjudged: save(&self.unjudged),
        })?;
        let (spec, checksum) = (fingerprint(&self.program), digest(&body));
        let header = serde_json::to_vec(&Header { trajc_guard: VERSION, spec, checksum })?;
        Ok([header, body].join(&b'\n'))
    }

    /// A guard that follows the same rules as this one, and goes on from what was saved.
    pub(crate) fn load(&self, saved: &[u8]) -> Result<Self, LoadError> {
        let (header, body) = saved.split_at(memchr::memchr(b'\n', saved).unwrap_or(saved.len()));
        let (damaged, body) = (|_| LoadError::Damaged, body.get(1..).unwrap_or_default());
        let Version { trajc_guard: version } = serde_json::from_slice(header).map_err(damaged)?;
        if version > VERSION {
            return Err(LoadError::LaterVersion(version));
        }
        let header: Header = serde_json::from_slice(header).map_err(damaged)?;
        if version != VERSION || header.checksum != digest(body) {
            return Err(LoadError::Damaged);
        }
        if header.spec != fingerprint(&self.program) {
            return Err(LoadError::OtherSpec);
        }
        let body: Body = serde_json::from_slice(body).map_err(damaged)?;
        let rules = &self.program.rules;
        let load = |all: Vec<SavedObjection>, new: fn(&Rule, usize, &str) -> Objection| {
            let each =
                all.iter().map(|(index, reason)| Some(new(rules.get(*index)?, *index, reason)));
            each.collect::<Option<_>>().ok_or(LoadError::Damaged)
        };
        let live = LiveRun::load(Arc::clone(&self.program), body.run).map_err(damaged)?;
        Ok(Self {
            rules: self.rules.clone(),
            reported: Some(body.reported)
                .filter(|it| it.len() == rules.len())
                .ok_or(LoadError::Damaged)?,
            unreported: load(body.unreported, Objection::broken)?,
            unjudged: load(body.unjudged, Objection::unjudged)?,
            ..Self::following(&self.program, live)
        })
    }

    /// What a host gave it besides the spec: the rules to follow, and the facts.
    pub(crate) fn settings(&self) -> String {
        format!("{:?} {:?}", self.rules, self.run().meta)
    }
}

/// The spec's texts, and what the numbers in a saved state stand for. A release that numbers
/// matchers or states differently thereby refuses the state, and never misreads it.
fn fingerprint(program: &Program) -> String {
    let mut text = String::new();
    for (_, file) in program.sources.files() {
        let _ = write!(text, "{} {}", file.text.len(), file.text);
    }
    for matcher in &program.matchers {
        let _ = write!(text, " {}-{}", matcher.span.start, matcher.span.end);
    }
    let mut bytes = text.into_bytes();
    for rule in &program.rules {
        for leaf in &rule.leaves {
            bytes.push(b';');
            if let Leaf::Machine(machine) = leaf
                && let Machine::Table(table) = &**machine
            {
                for state in 0..table.states() as State {
                    let row = (0..rule.alphabet.len()).map(|letter| machine.next(state, letter));
                    bytes.extend(row.flat_map(State::to_le_bytes));
                }
            }
        }
    }
    digest(bytes)
}
