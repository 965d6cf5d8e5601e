//! The texts that a `from` rule may take values from.
//!
//! A few look-ups are cheapest as plain searches. Once searching has cost several times the texts'
//! size, their words are indexed, which keeps a long run linear.

use std::hash::BuildHasher;

use foldhash::{HashMap, HashSet};
use smallvec::SmallVec;

use crate::json::decode_escapes;
use crate::run::Event;

/// Indexing a byte costs about as much as searching this many.
const SEARCHES_PER_INDEXING: usize = 32;

#[derive(Clone, Debug, Default)]
pub struct Sources {
    /// Events whose text has not been needed yet.
    unread: std::collections::VecDeque<usize>,
    texts: Vec<String>,
    bytes: usize,
    bytes_searched: usize,
    /// For each word's hash, the texts and offsets where it starts.
    index: HashMap<u64, SmallVec<[(u32, u32); 2]>>,
    texts_indexed: usize,
    confirmed: HashSet<Box<str>>,
}

impl Sources {
    pub fn add(&mut self, event: usize) {
        self.unread.push_back(event);
    }

    /// Whether `value` stands in one of the sources among `earlier`.
    pub fn have(&mut self, value: &str, earlier: &[Event]) -> bool {
        while let Some(event) = self.unread.front().and_then(|&event| earlier.get(event)) {
            let text = event.text().unwrap_or_default();
            for text in decode_escapes(&text).into_iter().chain([text.into_owned()]) {
                self.bytes += text.len() + 1;
                self.texts.push(text);
            }
            self.unread.pop_front();
        }
        if self.confirmed.contains(value) {
            return true;
        }
        let use_index =
            self.texts_indexed > 0 || self.bytes_searched > SEARCHES_PER_INDEXING * self.bytes;
        let found =
            use_index.then(|| self.look_up(value)).flatten().unwrap_or_else(|| self.search(value));
        if found {
            self.confirmed.insert(value.into());
        }
        found
    }

    fn search(&mut self, value: &str) -> bool {
        self.texts.iter().rev().any(|text| {
            self.bytes_searched += text.len() + 16;
            stands_in(value, text)
        })
    }

    /// Tries the places of the value's rarest word. `None` if it has no word.
    fn look_up(&mut self, value: &str) -> Option<bool> {
        for (number, text) in self.texts.iter().enumerate().skip(self.texts_indexed) {
            for (offset, word) in words(text) {
                let hash = self.index.hasher().hash_one(word);
                self.index.entry(hash).or_default().push((number as u32, offset as u32));
            }
        }
        self.texts_indexed = self.texts.len();
        let places =
            |word| self.index.get(&self.index.hasher().hash_one(word)).map_or(&[][..], |p| p);
        let (lead, places) =
            words(value).map(|(lead, word)| (lead, places(word))).min_by_key(|(_, p)| p.len())?;
        Some(places.iter().rev().any(|&(text, offset)| {
            let start = (offset as usize).checked_sub(lead);
            start.is_some_and(|start| stands_at(value, &self.texts[text as usize], start))
        }))
    }
}

fn is_word_character(c: char) -> bool {
    (c.is_alphanumeric() || c == '_') && !is_unspaced(c)
}

/// A letter of a script that does not set words apart. Korean does, but joins particles to them.
fn is_unspaced(c: char) -> bool {
    let is_in_script = matches!(c,
        '\u{0e00}'..='\u{109f}' // Thai, Lao, Tibetan, Myanmar
        | '\u{1780}'..='\u{17ff}' // Khmer
        | '\u{3005}'..='\u{31ff}' // Kana, Bopomofo
        | '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{3ffff}' // Han
        | '\u{ac00}'..='\u{d7af}' // Hangul
        | '\u{ff66}'..='\u{ff9f}' // Half-width Kana
    );
    is_in_script && c.is_alphabetic()
}

/// Each run of word characters, and each unspaced letter, with its offset.
pub fn words(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut rest = text;
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(|c| !is_word_character(c) && !is_unspaced(c));
        let run = rest.len() - rest.trim_start_matches(is_word_character).len();
        let offset = text.len() - rest.len();
        let word;
        (word, rest) = rest.split_at(run.max(rest.chars().next()?.len_utf8()));
        Some((offset, word))
    })
}

/// Whether `text` has `value` with no letter, digit or `_` touching it, unless a script
/// that has no spaces is on one side.
pub fn stands_in(value: &str, text: &str) -> bool {
    let (finder, mut from) = (memchr::memmem::Finder::new(value), 0);
    // Matches may overlap, as `1-1` does in `11-1-1`, so a search resumes after the first word.
    while let Some(found) = text.as_bytes().get(from..).and_then(|rest| finder.find(rest)) {
        if is_untouched(text, from + found, from + found + value.len()) {
            return true;
        }
        let rest = text.get(from + found..).unwrap_or_default();
        from += found + (rest.len() - rest.trim_start_matches(is_word_character).len()).max(1);
    }
    false
}

fn stands_at(value: &str, text: &str, start: usize) -> bool {
    text.get(start..start + value.len()) == Some(value)
        && is_untouched(text, start, start + value.len())
}

fn is_untouched(text: &str, start: usize, end: usize) -> bool {
    let (before, value, after) = (&text[..start], &text[start..end], &text[end..]);
    (!before.ends_with(is_word_character) || value.starts_with(is_unspaced))
        && (!after.starts_with(is_word_character) || value.ends_with(is_unspaced))
}
