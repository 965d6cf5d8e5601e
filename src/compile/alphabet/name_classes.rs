//! Finds which combinations of name sets one tool name can satisfy at once.
//!
//! Exact witnesses rest on this: one call can be both `get_*` and `*_user`, but not `get_*` and
//! `set_*`. A class too many only makes a witness later; a class too few would lose events.

use std::collections::{BTreeMap, BTreeSet};

use fixedbitset::FixedBitSet;
use indexmap::IndexSet;
use regex_automata::dfa::{Automaton, StartKind, dense};
use regex_automata::util::primitives::StateID;
use regex_automata::util::{start, syntax};
use regex_automata::{Anchored, MatchKind, nfa::thompson};

use crate::automaton::{Budget, TooBig};
use crate::compile::names::{NameSet, short_name};
use crate::limits;

/// What [`short_name`] strips.
const MCP_PREFIX: &str = "mcp__(?:_?[^_])*__";

/// The possible answers to "which of `sets` have this name?".
pub fn name_classes(
    sets: &[&NameSet],
    budget: &mut Budget,
) -> Result<BTreeSet<FixedBitSet>, TooBig> {
    let mut listing: BTreeMap<&str, FixedBitSet> = BTreeMap::new();
    for (index, set) in sets.iter().enumerate() {
        budget.spend(set.exact.len() * (4 + sets.len() / 64))?;
        for name in &set.exact {
            listing
                .entry(name)
                .or_insert_with(|| FixedBitSet::with_capacity(sets.len()))
                .insert(index);
        }
    }
    let globs = Globs::new(sets, budget)?;
    let mut classes = globs.any_name();
    for (&name, listed) in &listing {
        let short = short_name(name).and_then(|short| listing.get(short));
        let plain = short.map_or(listed.clone(), |short| listed | short);
        classes.extend(globs.of_name(name, false).iter().map(|matched| matched | &plain));
        classes.extend(globs.of_name(name, true).iter().map(|matched| matched | listed));
        budget.spend(globs.cost(name))?;
    }
    if classes.len() > limits::LETTERS { Err(TooBig::Letters) } else { Ok(classes) }
}

enum Globs {
    Related(Box<GlobDfa>),
    /// Every subset of the sets that have globs. With no globs, that is just the empty one.
    Independent(BTreeSet<FixedBitSet>),
}

struct GlobDfa {
    dfa: dense::DFA<Vec<u32>>,
    start: StateID,
    /// The states after some `mcp__SERVER__`.
    after_prefix: Vec<StateID>,
    /// The set that each pattern came from.
    owners: Vec<usize>,
    sets: usize,
}

impl Globs {
    fn new(sets: &[&NameSet], budget: &mut Budget) -> Result<Self, TooBig> {
        let owners: Vec<usize> =
            (0..sets.len()).filter(|&set| !sets[set].globs.is_empty()).collect();
        if !owners.is_empty() {
            let automaton = GlobDfa::new(sets, owners.clone());
            budget.spend(
                automaton
                    .as_ref()
                    .map_or(limits::GLOB_AUTOMATON_BYTES, |automaton| automaton.dfa.memory_usage()),
            )?;
            if let Some(automaton) = automaton {
                return Ok(Self::Related(Box::new(automaton)));
            }
        }
        if owners.len() > limits::LETTERS.ilog2() as usize {
            return Err(TooBig::Letters);
        }
        let subset = |mask: usize| {
            let mut class = FixedBitSet::with_capacity(sets.len());
            owners.iter().enumerate().for_each(|(bit, &set)| class.set(set, mask >> bit & 1 == 1));
            class
        };
        Ok(Self::Independent((0..1 << owners.len()).map(subset).collect()))
    }

    fn any_name(&self) -> BTreeSet<FixedBitSet> {
        match self {
            Self::Independent(all) => all.clone(),
            Self::Related(automaton) => {
                automaton.reachable().into_iter().map(|state| automaton.class(state)).collect()
            }
        }
    }

    /// The classes of `name` itself, or of every `mcp__SERVER__name`.
    fn of_name(&self, name: &str, prefixed: bool) -> BTreeSet<FixedBitSet> {
        match self {
            Self::Independent(all) => all.clone(),
            Self::Related(automaton) => {
                let starts =
                    if prefixed { &automaton.after_prefix[..] } else { &[automaton.start] };
                let ends = starts.iter().map(|&start| automaton.read(start, name.as_bytes()));
                ends.map(|state| automaton.class(state)).collect()
            }
        }
    }

    fn cost(&self, name: &str) -> usize {
        match self {
            Self::Independent(all) => 4 * all.len(),
            Self::Related(automaton) => automaton.after_prefix.len() * (4 + name.len() / 4),
        }
    }
}

impl GlobDfa {
    fn new(sets: &[&NameSet], owners: Vec<usize>) -> Option<Self> {
        let pattern = |&set: &usize| {
            // The syntax is bytewise, to keep the automaton small, but a glob may spell any letter.
            let bytewise = sets[set].glob_pattern().bytes().fold(String::new(), |text, byte| {
                if byte.is_ascii() {
                    format!("{text}{}", char::from(byte))
                } else {
                    format!("{text}\\x{byte:02x}")
                }
            });
            format!("(?:{MCP_PREFIX})?{bytewise}")
        };
        let size = |&set: &usize| sets[set].globs.iter().map(String::len).sum::<usize>();
        if owners.iter().map(size).sum::<usize>() > 4096 {
            return None;
        }
        let config = dense::Config::new()
            .match_kind(MatchKind::All)
            .start_kind(StartKind::Anchored)
            .accelerate(false)
            .determinize_size_limit(Some(limits::GLOB_AUTOMATON_BYTES))
            .dfa_size_limit(Some(limits::GLOB_AUTOMATON_BYTES));
        let dfa = dense::Builder::new()
            .configure(config)
            .syntax(syntax::Config::new().unicode(false).utf8(false))
            .thompson(thompson::Config::new().utf8(false))
            .build_many(&owners.iter().map(pattern).collect::<Vec<_>>())
            .ok()?;
        let start = dfa.start_state(&start::Config::new().anchored(Anchored::Yes)).ok()?;
        let mut automaton = Self { dfa, start, after_prefix: Vec::new(), owners, sets: sets.len() };
        automaton.after_prefix = automaton.prefixes();
        Some(automaton)
    }

    fn bytes(&self) -> Vec<u8> {
        let representatives = self.dfa.byte_classes().representatives(..);
        representatives.filter_map(|unit| unit.as_u8()).collect()
    }

    fn read(&self, from: StateID, bytes: &[u8]) -> StateID {
        bytes.iter().fold(from, |state, &byte| self.dfa.next_state(state, byte))
    }

    /// Every state that `pieces`, in any order and number, lead to from `from`.
    fn closure(&self, from: StateID, pieces: &[Vec<u8>]) -> IndexSet<StateID> {
        let (mut states, mut done) = (IndexSet::from([from]), 0);
        while let Some(&state) = states.get_index(done) {
            states.extend(pieces.iter().map(|piece| self.read(state, piece)));
            done += 1;
        }
        states
    }

    fn reachable(&self) -> IndexSet<StateID> {
        let pieces: Vec<Vec<u8>> = self.bytes().into_iter().map(|byte| vec![byte]).collect();
        self.closure(self.start, &pieces)
    }

    fn prefixes(&self) -> Vec<StateID> {
        let others = self.bytes().into_iter().filter(|&byte| byte != b'_');
        let pieces: Vec<Vec<u8>> = others.flat_map(|byte| [vec![byte], vec![b'_', byte]]).collect();
        let servers = self.closure(self.read(self.start, b"mcp__"), &pieces);
        let ends: IndexSet<StateID> =
            servers.into_iter().map(|state| self.read(state, b"__")).collect();
        ends.into_iter().collect()
    }

    /// The sets whose globs match a name that ends in `state`.
    fn class(&self, state: StateID) -> FixedBitSet {
        let end = self.dfa.next_eoi_state(state);
        let matches = if self.dfa.is_match_state(end) { self.dfa.match_len(end) } else { 0 };
        let mut class = FixedBitSet::with_capacity(self.sets);
        class.extend(
            (0..matches).map(|index| self.owners[self.dfa.match_pattern(end, index).as_usize()]),
        );
        class
    }
}
