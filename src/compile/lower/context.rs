//! The state that lowering carries from one statement to the next.

use std::sync::Arc;

use foldhash::HashMap;

use super::values::Variable;
use crate::compile::faults::Faults;
use crate::compile::noun::Noun;
use crate::compile::probe::{Place, Probe, Want};
use crate::compile::program::{Atom, EVERY_STEP, Matcher, MatcherId, Program};
use crate::compile::resolve::Resolution;
use crate::diagnostic::{Code, Fault, SourceMap, Span};
use crate::field::Expr;
use crate::formula::Formula;
use crate::limits;
use crate::run::EventKind;
use crate::text::shorten;

pub struct Lowerer<'l> {
    pub program: Program,
    pub faults: &'l mut Faults,
    /// From each use of a `let` to the name in that `let`, and from there to its formula.
    pub definitions: HashMap<Span, Span>,
    pub lets: HashMap<Span, Formula<Atom>>,
    pub variables: HashMap<Span, Variable>,
    /// The keys of the rule that is being lowered, if it has `per`.
    pub per_keys: Option<Arc<[Vec<Expr>]>>,
    pub regex_bytes_left: usize,
    atoms_left: usize,
}

/// What a field belongs to. A bare `cost` is an argument of an event, but a fact of a run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Owner {
    Event,
    Run,
    /// That of a list, inside `[?…]`.
    Element,
}

/// The events that a condition is asked of, and how the spec writes them.
pub struct Subject {
    pub formula: Formula<Atom>,
    pub text: String,
}

impl Subject {
    /// For a fact, which is asked of no event.
    pub const RUN: Self = Self { formula: Formula::Constant(false), text: String::new() };
}

impl<'l> Lowerer<'l> {
    pub fn new(resolution: Resolution, sources: &Arc<SourceMap>, faults: &'l mut Faults) -> Self {
        let every_step = Matcher {
            formula: Formula::Atom(Atom::Kind(EventKind::Step)),
            noun: Noun::kind(EventKind::Step),
            span: Span::START,
            is_written: true,
        };
        let program = Program {
            sources: Arc::clone(sources),
            rules: Vec::new(),
            matchers: vec![every_step],
            name_sets: Default::default(),
            tests: Default::default(),
            lasts: Default::default(),
            error_when: None,
            unset_is_ok: false,
            declared: resolution.declared,
            mentions: resolution.mentions,
            probes: Vec::new(),
            roots: Default::default(),
            warnings: Vec::new(),
        };
        Self {
            program,
            faults,
            definitions: resolution.definitions,
            lets: HashMap::default(),
            variables: HashMap::default(),
            per_keys: None,
            regex_bytes_left: limits::ALL_REGEX_BYTES,
            atoms_left: limits::MATCHER_SIZE,
        }
    }

    pub fn subject(&self, id: MatcherId) -> Subject {
        let matcher = self.program.matcher(id);
        let text =
            if id == EVERY_STEP { "any".to_owned() } else { self.program.text(matcher.span) };
        Subject { formula: matcher.formula.clone(), text }
    }

    /// Records that the spec reads `want` from `subject`.
    pub fn probe(&mut self, subject: &Subject, want: Want, place: impl Into<Place>) {
        // Each probe copies its subject, and a huge spec can have many of both.
        self.atoms_left = self.atoms_left.saturating_sub(subject.formula.atoms().len());
        if self.atoms_left > 0 {
            self.program.probes.push(Probe {
                subject: subject.formula.clone(),
                subject_text: shorten(&subject.text, 60).into_owned(),
                want,
                place: place.into(),
            });
        }
    }

    /// Counts copied atoms against a limit, since each `let` can double the one before it.
    pub fn spend_atoms(&mut self, size: usize, span: Span) -> Result<(), Fault> {
        self.atoms_left = self.atoms_left.checked_sub(size).ok_or_else(|| {
            let message = format!(
                "with every `let` written out, this passes the limit of {} names or {} levels",
                limits::MATCHER_SIZE,
                limits::NESTING
            );
            Fault::new(Code::LimitExceeded, message, span, "too large")
        })?;
        Ok(())
    }
}
