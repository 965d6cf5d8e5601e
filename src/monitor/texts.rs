//! A growing set of texts in which values are looked up.
//!
//! Each stage costs more than the last, so each waits until it is needed:
//!
//! 1. A text is kept as the JSON that the trace has.
//! 2. The next look-up decodes it, and searches the texts from the latest back.
//! 3. Once searching has cost several times the texts' size, their words are indexed, which keeps
//!    a long run linear.

use std::hash::BuildHasher;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde::{Deserialize, Serialize};

use super::collections::{ForkList, ForkMap};
use super::words::{stands_at, stands_in, words};
use crate::json::{Json, decode_escapes};

/// Indexing a byte costs about as much as searching this many.
const SEARCHES_PER_INDEXING: usize = 32;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Texts {
    undecoded: ForkList<Box<str>>,
    decoded: ForkList<String>,
    bytes: usize,
    /// Forks share it, since a search for a call that was then denied has cost as much as any.
    #[serde(skip)]
    bytes_searched: Arc<AtomicUsize>,
    #[serde(skip)]
    index: Index,
    /// The values that were found before.
    #[serde(skip)]
    found: ForkMap<Box<str>, ()>,
}

#[derive(Clone, Debug, Default)]
struct Index {
    /// How many of the texts it covers.
    texts: usize,
    hasher: foldhash::fast::RandomState,
    /// By the word's hash.
    words: ForkMap<u64, Word>,
    places: ForkList<Place>,
}

/// A word's places are linked, so that adding one in a fork does not copy the others.
#[derive(Clone, Copy, Debug, Default)]
struct Word {
    count: u32,
    last_place: u32,
}

#[derive(Clone, Copy, Debug)]
struct Place {
    text: u32,
    offset: u32,
    previous: u32,
}

impl Texts {
    pub fn add(&mut self, content: &Json) {
        self.undecoded.push(content.raw().into());
    }

    /// Whether `value` stands in one of them.
    pub fn have(&mut self, value: &str) -> bool {
        self.decode();
        if self.found.index_of(value).is_some() {
            return true;
        }
        let indexed =
            self.wants_index().then(|| self.index.look_up(value, &self.decoded)).flatten();
        let is_found = indexed.unwrap_or_else(|| self.search(value));
        if is_found {
            self.found.entry(value.into(), || ());
        }
        is_found
    }

    pub fn prepare_to_fork(&mut self) {
        self.decode();
        if self.wants_index() {
            self.index.catch_up(&self.decoded);
        }
    }

    fn wants_index(&self) -> bool {
        let searched = self.bytes_searched.load(Ordering::Relaxed);
        self.index.texts > 0 || searched / SEARCHES_PER_INDEXING > self.bytes
    }

    fn decode(&mut self) {
        for raw in self.undecoded.iter() {
            let text = Json::from_raw(raw).text().into_owned();
            for text in decode_escapes(&text).into_iter().chain([text]) {
                self.bytes += text.len() + 1;
                self.decoded.push(text);
            }
        }
        self.undecoded.clear();
    }

    fn search(&self, value: &str) -> bool {
        self.decoded.iter().rev().any(|text| {
            self.bytes_searched.fetch_add(text.len() + 16, Ordering::Relaxed);
            stands_in(value, text)
        })
    }
}

impl Index {
    fn catch_up(&mut self, texts: &ForkList<String>) -> Option<()> {
        while let Some(text) = texts.get(self.texts) {
            for (offset, word) in words(text) {
                let (_, word) = self.words.entry(self.hasher.hash_one(word), Word::default)?;
                let previous = std::mem::replace(&mut word.last_place, self.places.len() as u32);
                word.count += 1;
                self.places.push(Place {
                    text: self.texts as u32,
                    offset: offset as u32,
                    previous,
                });
            }
            self.texts += 1;
        }
        Some(())
    }

    /// Tries the places of the value's rarest word. `None` if it has no word.
    fn look_up(&mut self, value: &str, texts: &ForkList<String>) -> Option<bool> {
        self.catch_up(texts)?;
        let known = words(value).map(|(lead, word)| (lead, self.word(word).unwrap_or_default()));
        let (lead, Word { count, last_place }) = known.min_by_key(|(_, word)| word.count)?;
        let place = |index: u32| self.places.get(index as usize);
        let places = std::iter::successors(place(last_place), |later| place(later.previous));
        Some(places.take(count as usize).any(|place| {
            let start = (place.offset as usize).checked_sub(lead);
            let found = start.zip(texts.get(place.text as usize));
            found.is_some_and(|(start, text)| stands_at(value, text, start))
        }))
    }

    fn word(&self, word: &str) -> Option<Word> {
        let index = self.words.index_of(&self.hasher.hash_one(word))?;
        self.words.at(index).map(|(_, word)| *word)
    }
}
