//! Finds the value that a made-up one was most likely meant to be.

use std::borrow::Cow;

use crate::check::data::words;

/// The search is only a hint, so it gives up on long values and after this many candidates.
const LONGEST_VALUE: usize = 200;
const MOST_CANDIDATES: usize = 100_000;
/// The share of characters that a candidate must have in common with the value.
const LEAST_SIMILARITY: f64 = 0.5;

/// The stretch of as many words as `value` has that is most like it, and the event that has it.
pub fn nearest<'t>(
    value: &str,
    texts: impl Iterator<Item = (usize, Cow<'t, str>)>,
) -> Option<(usize, String)> {
    let count = words(value).count();
    if count == 0 || value.len() > LONGEST_VALUE {
        return None;
    }
    let (mut best, mut best_score, mut left) =
        (None, LEAST_SIMILARITY - f64::EPSILON, MOST_CANDIDATES);
    for (event, text) in texts {
        let words: Vec<(usize, &str)> = words(&text).take(left + count).collect();
        for stretch in words.windows(count) {
            let (last_start, last) = stretch[count - 1];
            let candidate = &text[stretch[0].0..last_start + last.len()];
            if candidate.len() <= 2 * value.len() && value.len() <= 2 * candidate.len() {
                let score = strsim::normalized_levenshtein(value, candidate);
                if score > best_score {
                    (best, best_score) = (Some((event, candidate.to_owned())), score);
                }
            }
        }
        left = left.saturating_sub(words.len() + 1);
        if left == 0 {
            break;
        }
    }
    best
}
