//! What a rule passed over in a list of expected calls.

use super::{Cause, Gap, NearNames};
use crate::compile::{Atom, Program};
use crate::monitor::{CallList, Unusable};

/// The gaps in one of the lists of the rule at `index`.
pub fn list_gaps(index: usize, list: &CallList, near: &NearNames, program: &Program) -> Vec<Gap> {
    let rule = &program.rules[index];
    let is_in_rule = |mention: usize| {
        let name = program.mentions.get_index(mention).map(|(name, _)| name);
        let has_name = |atom| matches!(atom, Atom::Name(set) if name.is_some_and(|name| program.name_sets[set.0].has(name)));
        rule.atoms(program).any(has_name)
    };
    let near_name =
        list.dropped.iter().find(|tool| near.of(tool, program).into_iter().any(is_in_rule));
    let unusable = list.unusable.filter(|&unusable| unusable != Unusable::Missing);
    let gaps = [
        (Cause::NearListedName, near_name.cloned()),
        (Cause::UnreadListedKey, list.unread_key.clone()),
        (Cause::UnusableList, unusable.map(|_| String::new())),
    ];
    let gap = |(cause, subject): (Cause, Option<String>)| {
        Some(Gap::of_list(index, cause, subject?, rule.span))
    };
    gaps.into_iter().filter_map(gap).collect()
}
