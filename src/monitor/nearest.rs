//! Finds the value that a made-up one was most likely meant to be.

use std::borrow::Cow;

use super::words::words;
use crate::limits;

/// The search is only a hint, so it is for values that look like ids, and gives up in time.
const LONGEST_VALUE: usize = 100;
const MOST_WORDS: usize = 8;
const MOST_COMPARISONS: usize = 500;
/// The share of characters that a candidate must have in common with the value.
const LEAST_SIMILARITY: f64 = 0.5;

/// The run of as many words as `value` has that is most like it, and the event that has it.
pub fn nearest<'t>(
    value: &str,
    texts: impl Iterator<Item = (usize, Cow<'t, str>)>,
) -> Option<(usize, String)> {
    let count = words(value).count();
    if !(1..=MOST_WORDS).contains(&count) || value.len() > LONGEST_VALUE {
        return None;
    }
    let (mut best, mut best_score, mut left) =
        (None, LEAST_SIMILARITY - f64::EPSILON, limits::NEAREST_CANDIDATES);
    let mut comparisons = 0;
    for (event, text) in texts {
        let words: Vec<(usize, &str)> = words(&text).take(left + count).collect();
        for window in words.windows(count) {
            let (last_start, last) = window[count - 1];
            let candidate = &text[window[0].0..last_start + last.len()];
            if comparisons < MOST_COMPARISONS && shared_bytes(value, candidate) > best_score {
                comparisons += 1;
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

/// The share of bytes that two texts have in common in any order: a quick ceiling on similarity.
fn shared_bytes(value: &str, candidate: &str) -> f64 {
    let mut unused = [0_u8; 256];
    value.bytes().for_each(|byte| unused[usize::from(byte)] += 1);
    let take = |byte: &u8| {
        let count = &mut unused[usize::from(*byte)];
        std::mem::replace(count, count.saturating_sub(1)) > 0
    };
    candidate.bytes().take(2 * LONGEST_VALUE).filter(take).count() as f64
        / value.len().max(candidate.len()) as f64
}
