//! Which groups a step belongs to under `per`.

use indexmap::IndexSet;
use smallvec::SmallVec;

use crate::compile::{Expr, Per};
use crate::field::{Fields, View};
use crate::limits;
use crate::monitor::Observation;

/// A value for each key. The group of the steps that have no key has none.
pub type Key = SmallVec<[Box<str>; 1]>;

/// About what a value of a key takes in memory, beside its text.
const VALUE_BYTES: usize = 32;

/// `None` if the step's lists alone are past the limit on keys.
pub fn keys_of(per: &Per, event: &Observation) -> Option<SmallVec<[Key; 1]>> {
    key_values(&per.keys, event.view, || per.keyless.iter().any(|&matcher| event.is(matcher)))
}

/// The same, for any keys. An event that lacks one has the empty key if it `is_grouped`.
#[inline]
pub fn key_values(
    keys: &[Vec<Expr>],
    view: &View,
    is_grouped: impl Fn() -> bool,
) -> Option<SmallVec<[Key; 1]>> {
    let mut lists = SmallVec::<[SmallVec<[String; 1]>; 2]>::new();
    for options in keys {
        let values =
            options.iter().map(|field| values(field, view)).find(|values| !values.is_empty());
        let Some(values) = values else {
            return Some(is_grouped().then(Key::new).into_iter().collect());
        };
        lists.push(values);
    }
    if let [values] = &mut lists[..]
        && let [value] = &mut values[..]
    {
        return Some(SmallVec::from_buf([Key::from_buf([std::mem::take(value).into()])]));
    }
    let count = lists.iter().try_fold(1_usize, |count, values| count.checked_mul(values.len()))?;
    let mean_bytes = || lists.iter().map(|values| bytes(values) / values.len()).sum::<usize>();
    if count > 1 && count.saturating_mul(1 + mean_bytes() / limits::KEY_BYTES) > limits::LISTED_KEYS
    {
        return None;
    }
    let mut keys: SmallVec<[Key; 1]> = smallvec::smallvec![Key::new()];
    for values in &lists {
        let extend = |key: &Key, value: &str| key.iter().cloned().chain([value.into()]).collect();
        keys = keys
            .iter()
            .flat_map(|key| values.iter().map(move |value| extend(key, value)))
            .collect();
    }
    Some(keys)
}

/// What a key counts for against the limit.
pub fn weight(key: &Key) -> usize {
    1 + bytes(key) / limits::KEY_BYTES
}

fn bytes(values: &[impl AsRef<str>]) -> usize {
    values.iter().map(|value| value.as_ref().len() + VALUE_BYTES).sum()
}

/// Why a rule was given up.
pub fn too_many() -> String {
    format!(
        "the lists in this run give `per` or `by` more keys than the limit of {}",
        limits::LISTED_KEYS
    )
}

/// Whether a call's groups are the same whatever its outcome.
pub fn has_fixed_keys(keys: &[Vec<Expr>], call: &View) -> bool {
    let decides = |field: &&Expr| field.is_outcome() || !values(field, call).is_empty();
    keys.iter().all(|options| !options.iter().find(decides).is_some_and(Expr::is_outcome))
}

fn values(field: &Expr, view: &View) -> SmallVec<[String; 1]> {
    let mut values = SmallVec::<[String; 1]>::new();
    view.each(field, |value| values.extend(value.key()));
    if values.len() > 1 {
        values = values.into_iter().collect::<IndexSet<_>>().into_iter().collect();
    }
    values
}
