//! What a filter does to a diff. One that goes by behaviour can leave out just the runs that got worse.

use std::collections::BTreeSet;

use super::side::Side;
use crate::text::{plural, shorten};
use crate::warning::{Warning, WarningKind};

/// The cases that both sides had, and of which the filter kept more runs on one.
fn uneven(sides: [&Side; 2]) -> Vec<&str> {
    let cases = sides.iter().flat_map(|side| side.left_out.keys().map(|case| &**case));
    let is_uneven = |case: &&str| {
        let [(kept, all), (other_kept, other_all)] = sides.map(|side| {
            let kept = side.cases.get(*case).map_or(0, |it| it.len() + it.superseded().len());
            (kept, kept + side.left_out.get(*case).copied().unwrap_or(0))
        });
        all > 0 && other_all > 0 && kept != other_kept && kept * other_all != other_kept * all
    };
    BTreeSet::from_iter(cases).into_iter().filter(is_uneven).collect()
}

pub fn had_shared_case(sides: [&Side; 2]) -> bool {
    let had =
        |side: &Side, case: &str| side.cases.contains_key(case) || side.left_out.contains_key(case);
    let [ours, theirs] = sides;
    ours.cases.keys().chain(ours.left_out.keys()).any(|case| had(theirs, case))
}

pub fn warning(sides: [&Side; 2]) -> Option<Warning> {
    let cases = uneven(sides);
    let first = shorten(cases.first()?, 60);
    let such = if cases.len() > 1 { "such as " } else { "" };
    let message = format!(
        "the filter kept more runs on one side than on the other in {} ({such}`{first}`), \
         so it may hide a change there",
        plural(cases.len(), "case")
    );
    Some(Warning::new(WarningKind::Unmatched, message))
}
