//! Notices a rule that selects none of the expected calls in any run.
//!
//! In one run that is no fault: a case may expect only reads of a rule about writes.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::compile::Program;
use crate::diagnostic::{Code, Fault};
use crate::monitor::CallList;
use crate::text::{list, shorten};

/// The names that a hint gives. The alphabetically first are kept.
const MOST_NAMES: usize = 12;

/// For each rule, what each of its lists has had.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ListCoverage(Vec<Vec<Seen>>);

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Seen {
    has_selected: bool,
    dropped: BTreeSet<String>,
}

impl ListCoverage {
    pub fn observe(&mut self, rule: usize, part: usize, list: &CallList) {
        self.seen(rule, part).add(!list.calls.is_empty(), &list.dropped);
    }

    pub fn merge(&mut self, other: &Self) {
        for (rule, lists) in other.0.iter().enumerate() {
            for (part, seen) in lists.iter().enumerate() {
                self.seen(rule, part).add(seen.has_selected, &seen.dropped);
            }
        }
    }

    pub fn faults(&self, program: &Program) -> impl Iterator<Item = Fault> {
        program.rules.iter().zip(&self.0).filter_map(|(rule, lists)| {
            // The compiler has warned of a list that the spec itself gives.
            rule.data_rules().find_map(|data| data.fact())?;
            let seen = lists.iter().find(|seen| !seen.has_selected && !seen.dropped.is_empty())?;
            let names = list(seen.dropped.iter().map(|it| format!("`{}`", shorten(it, 40))), "and");
            let name = shorten(&rule.name, 80);
            let message = format!("`{name}` selects none of the calls that these runs expect");
            let fault = Fault::new(Code::ToolNotSeen, message, rule.span, "drops the whole list");
            Some(fault.hint(format!("among them are {names}")))
        })
    }

    fn seen(&mut self, rule: usize, part: usize) -> &mut Seen {
        self.0.resize_with(self.0.len().max(rule + 1), Vec::new);
        let lists = &mut self.0[rule];
        lists.resize_with(lists.len().max(part + 1), Seen::default);
        &mut lists[part]
    }
}

impl Seen {
    fn add<'n>(&mut self, has_selected: bool, dropped: impl IntoIterator<Item = &'n String>) {
        self.has_selected |= has_selected;
        if self.has_selected {
            return;
        }
        for name in dropped {
            if self.dropped.insert(name.clone()) && self.dropped.len() > MOST_NAMES {
                self.dropped.pop_last();
            }
        }
    }
}
