//! A compiled spec, as data: its tables, and its rules with their parts.

use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};

use super::alphabet::Alphabet;
pub use super::atoms::{Atom, EVERY_STEP, MatcherId, NamesId, TestId};
use super::in_step::InStep;
use super::names::{Name, NameSet};
use super::noun::Noun;
use super::predicate::Test;
use super::probe::Probe;
use super::selector::{Selector, Term};
use crate::automaton::{Bounds, Machine};
use crate::diagnostic::{Diagnostic, Fault, Replacement, SourceMap, Span};
use crate::field::{Expr, Last, Root};
use crate::formula::Formula;
use crate::monitor::DataRule;
use crate::run::EventKind;
use crate::syntax::{one_line, spell_name};

#[derive(Debug)]
pub struct Program {
    pub sources: Arc<SourceMap>,
    pub rules: Vec<Rule>,
    pub matchers: Vec<Matcher>,
    pub name_sets: IndexSet<NameSet>,
    pub tests: IndexSet<Test>,
    /// Each path that `last` reads, with its matcher and keys. Its index is its slot.
    pub lasts: IndexSet<Last>,
    /// Every `error when`, joined by "or".
    pub error_when: Option<Formula<Atom>>,
    pub unset_is_ok: bool,
    /// What `tools` declares, if there is such a statement.
    pub declared: Option<NameSet>,
    /// Each tool name and glob that a matcher has, and where it first stands.
    pub mentions: IndexMap<Name, Span>,
    pub probes: Vec<Probe>,
    /// The root of every field that the spec writes.
    pub roots: IndexSet<Root>,
    pub warnings: Vec<Fault>,
}

#[derive(Debug)]
pub struct Matcher {
    pub formula: Formula<Atom>,
    /// What a sentence calls one of its events: "successful lookup".
    pub noun: Noun,
    pub span: Span,
    /// The others are about the order inside a step.
    pub is_written: bool,
}

#[derive(Debug)]
pub struct Rule {
    pub name: String,
    /// The rule with its `per`, on one line.
    pub text: String,
    pub span: Span,
    pub warn: bool,
    /// A guard asks before a call breaks it. To a check it is a `warn` rule.
    pub asks: bool,
    pub threshold: Option<f64>,
    /// Its rate leaves out the runs that do not trigger it.
    pub of_triggered: bool,
    pub advice: Option<String>,
    pub root: Part,
    pub alphabet: Alphabet,
    pub per: Option<Per>,
    /// The matchers of the `last`s that it reads.
    pub recalls: Vec<MatcherId>,
    /// What has to be followed through a run: the largest regular parts, and the other rules.
    pub leaves: Vec<Leaf>,
    /// The rule in terms of `leaves`.
    pub formula: Formula<usize>,
    pub trigger: Formula<Trigger>,
}

#[derive(Debug)]
pub struct Per {
    /// For each key, the fields to try in turn.
    pub keys: Vec<Vec<Expr>>,
    /// The matchers whose steps form a group of their own when they have no key.
    pub keyless: Vec<MatcherId>,
}

#[derive(Clone, Debug)]
pub enum Leaf {
    Machine(Arc<Machine>),
    Data(Arc<dyn DataRule>),
    Fact(TestId),
}

#[derive(Clone, Copy, Debug)]
pub enum Trigger {
    Occurs(MatcherId),
    /// This leaf holds at the end.
    Leaf(usize),
}

/// A rule or a piece of one. The pieces are kept because a failure is explained through them.
#[derive(Debug)]
pub struct Part {
    pub kind: PartKind,
    pub span: Span,
    /// Every regular part has one.
    pub machine: Option<Arc<Machine>>,
    pub in_step: InStep,
}

#[derive(Debug)]
pub enum PartKind {
    Order(Order),
    Response {
        cause: MatcherId,
        effect: MatcherId,
        within: Option<u64>,
    },
    Count {
        of: MatcherId,
        bounds: Bounds,
    },
    Path {
        items: Vec<PathItem>,
        form: PathForm,
    },
    After(Scope),
    Before(Scope),
    Data(Arc<dyn DataRule>),
    Fact(TestId),
    /// Holds if the first part, "no step failed", does, or else the second, a fact.
    Surfaced(Box<[Part; 2]>),
    Not(Box<Part>),
    And(Vec<Part>),
    Or(Vec<Part>),
    If(Box<[Part; 2]>),
}

#[derive(Clone, Copy, Debug)]
pub struct Order {
    pub earlier: MatcherId,
    pub later: MatcherId,
    pub since: Option<MatcherId>,
    /// `<<`: not in one batch.
    pub separate_batches: bool,
}

#[derive(Debug)]
pub struct Scope {
    pub anchor: MatcherId,
    pub limit: Option<MatcherId>,
    pub body: Box<Part>,
}

#[derive(Clone, Copy, Debug)]
pub struct PathItem {
    pub matcher: MatcherId,
    pub min: u64,
    pub max: Option<u64>,
}

/// How a path was written, which decides how its failure is worded.
#[derive(Clone, Copy, Debug)]
pub enum PathForm {
    Only,
    First(MatcherId),
    Last(MatcherId),
    Listed,
}

impl Program {
    pub fn matcher(&self, id: MatcherId) -> &Matcher {
        &self.matchers[id.0]
    }

    pub fn test(&self, id: TestId) -> &Test {
        &self.tests[id.0]
    }

    /// The `last`s that a formula reads, with repeats.
    pub fn lasts_of(&self, formula: &Formula<Atom>) -> impl Iterator<Item = &Last> + use<'_> {
        let atoms = if self.lasts.is_empty() { Vec::new() } else { formula.atoms() };
        let lasts = atoms.into_iter().flat_map(|atom| match atom {
            Atom::Test(test) => self.test(test).lasts(),
            _ => Vec::new(),
        });
        lasts.filter_map(|last| self.lasts.get_index(last.slot.0))
    }

    /// The matcher, in the form that is asked of one action.
    pub fn selector(&self, id: MatcherId) -> Selector {
        let mut terms = Vec::new();
        let formula = self.matcher(id).formula.replace_marked(&mut |atom, is_wanted| {
            terms.push(match atom {
                Atom::Kind(kind) => return Formula::Constant(kind == EventKind::Step),
                Atom::Name(set) => Term::Name(self.name_sets[set.0].clone()),
                Atom::Status(status) if is_wanted => Term::Status(status),
                Atom::Status(status) => Term::StepStatus(status),
                Atom::Test(test) => match self.test(test) {
                    Test::Action(test) if is_wanted => Term::Action(test.clone()),
                    test => Term::Step(test.clone()),
                },
            });
            Formula::Atom(terms.len() - 1)
        });
        Selector { formula, terms }
    }

    pub fn declares(&self, tool: &str) -> bool {
        self.declared.as_ref().is_some_and(|declared| declared.matches(tool))
    }

    /// The warnings that are shown.
    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        let faults = self.warnings.iter().take(crate::limits::DIAGNOSTICS);
        faults.map(|fault| fault.clone().warning(&self.sources)).collect()
    }

    /// A stretch of the spec, on one line.
    pub fn text(&self, span: Span) -> String {
        one_line(self.sources.text(span))
    }

    /// The edit that puts `tool` at `span`, unless `tools` would refuse that name.
    pub fn rename_tool(&self, span: Span, tool: &str) -> Option<Replacement> {
        let is_allowed = self.declared.is_none() || self.declares(tool);
        is_allowed.then(|| Replacement::new(span, spell_name(tool)))
    }
}

impl Rule {
    /// Whether one run may break it. A threshold is about many.
    pub fn only_warns(&self) -> bool {
        self.warn || self.threshold.is_some_and(|threshold| threshold < 1.0)
    }

    /// Whether a guard keeps a call that breaks it from running.
    pub fn stops_calls(&self) -> bool {
        self.asks || !self.only_warns()
    }
}

impl Part {
    pub fn new(kind: PartKind, span: Span) -> Self {
        Self { kind, span, machine: None, in_step: InStep::default() }
    }

    pub fn children(&self) -> &[Self] {
        match &self.kind {
            PartKind::After(Scope { body: inner, .. })
            | PartKind::Before(Scope { body: inner, .. })
            | PartKind::Not(inner) => std::slice::from_ref(inner),
            PartKind::And(parts) | PartKind::Or(parts) => parts,
            PartKind::If(pair) | PartKind::Surfaced(pair) => &pair[..],
            _ => &[],
        }
    }

    pub fn children_mut(&mut self) -> &mut [Self] {
        match &mut self.kind {
            PartKind::After(Scope { body: inner, .. })
            | PartKind::Before(Scope { body: inner, .. })
            | PartKind::Not(inner) => std::slice::from_mut(inner),
            PartKind::And(parts) | PartKind::Or(parts) => parts,
            PartKind::If(pair) | PartKind::Surfaced(pair) => &mut pair[..],
            _ => &mut [],
        }
    }

    /// This part and all inside it, outermost first.
    pub fn descendants(&self) -> impl Iterator<Item = &Self> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            pending.pop().inspect(|part| pending.extend(part.children().iter().rev()))
        })
    }

    /// The first piece that no finite automaton can check.
    pub fn irregular(&self) -> Option<&Self> {
        self.descendants().find(|part| matches!(part.kind, PartKind::Data(_) | PartKind::Fact(_)))
    }

    /// The matchers of this part itself, without those of its children or a loop's `except`.
    pub fn matchers(&self) -> Vec<MatcherId> {
        match &self.kind {
            PartKind::Order(order) => {
                [order.earlier, order.later].into_iter().chain(order.since).collect()
            }
            PartKind::Response { cause, effect, .. } => vec![*cause, *effect],
            PartKind::Count { of, .. } => vec![*of],
            PartKind::Path { items, .. } => items.iter().map(|item| item.matcher).collect(),
            PartKind::After(scope) | PartKind::Before(scope) => {
                [scope.anchor].into_iter().chain(scope.limit).collect()
            }
            PartKind::Data(rule) => rule.matchers(),
            _ => Vec::new(),
        }
    }
}
