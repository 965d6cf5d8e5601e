//! Finds where the long lists in a JSON document can be cut. It follows quotes and brackets, and
//! leaves validation to the readers of the chunks.

use crate::trace::chunk::CHUNK_BYTES;
use crate::trace::registry::FORMATS;
use crate::trace::text::Position;

/// No format's list has a longer key.
const KEY_BYTES: usize = 64;

/// A place in the document.
#[derive(Clone, Copy)]
pub struct Place {
    pub offset: u64,
    pub position: Position,
}

impl Place {
    /// The place after the bracket or comma at this one.
    pub fn next(self) -> Self {
        Self { offset: self.offset + 1, position: self.position.after(b",") }
    }
}

pub struct List {
    /// `None` if it is the document itself.
    pub key: Option<&'static str>,
    /// Its brackets, and between them the commas to cut at.
    pub cuts: Vec<Place>,
    /// The long lists in its items. Each such item is alone between two cuts.
    pub inner: Vec<List>,
    /// How many brackets are open around its items.
    depth: usize,
    last_comma: Place,
}

#[derive(PartialEq, Eq)]
pub enum Progress {
    Unfinished,
    /// The document ends after so many of the bytes last given.
    Ended(usize),
    /// It breaks off, and another follows.
    Broken,
}

pub struct Outline {
    /// The long lists that have ended, outermost only.
    pub lists: Vec<List>,
    /// The offset of the latest cut. Zero if there is none.
    pub last_cut: u64,
    /// How far lines and columns have been counted.
    pub counted: Place,
    open: Vec<List>,
    depth: usize,
    in_string: bool,
    is_escaped: bool,
    /// The start of the latest string.
    string: Vec<u8>,
    /// The latest byte outside strings that is no space.
    previous: u8,
}

impl Outline {
    pub fn new(position: Position) -> Self {
        Self {
            lists: Vec::new(),
            last_cut: 0,
            counted: Place { offset: 0, position },
            open: Vec::new(),
            depth: 0,
            in_string: false,
            is_escaped: false,
            string: Vec::new(),
            previous: b' ',
        }
    }

    /// Reads the document's next bytes.
    pub fn read(&mut self, bytes: &[u8]) -> Progress {
        let (base, mut at) = (self.counted.offset, 0);
        let place = |counted: &mut Place, at: usize| {
            let position = counted.position.after(&bytes[(counted.offset - base) as usize..at]);
            *counted = Place { offset: base + at as u64, position };
            *counted
        };
        while let Some(&byte) = bytes.get(at) {
            if self.in_string {
                let Some(length) = self.read_string(&bytes[at..]) else { return Progress::Broken };
                at += length;
                continue;
            }
            let is_in_list = self.open.last().is_some_and(|list| list.depth == self.depth);
            match byte {
                b'"' => {
                    self.in_string = true;
                    self.string.clear();
                }
                b'{' | b'[' if matches!(self.previous, b'}' | b']') => return Progress::Broken,
                b'{' => self.depth += 1,
                b'[' => {
                    if let Some(key) = self.key_of_list() {
                        let last_comma = place(&mut self.counted, at);
                        let (cuts, inner, depth) = (vec![last_comma], Vec::new(), self.depth + 1);
                        self.open.push(List { key, cuts, inner, depth, last_comma });
                    }
                    self.depth += 1;
                }
                b',' if is_in_list => {
                    let comma = place(&mut self.counted, at);
                    self.pass_comma(comma);
                }
                b'}' | b']' => {
                    if is_in_list {
                        let bracket = place(&mut self.counted, at);
                        self.close_list(bracket);
                    }
                    self.depth = self.depth.saturating_sub(1);
                    if self.depth == 0 {
                        place(&mut self.counted, at + 1);
                        return Progress::Ended(at + 1);
                    }
                }
                _ => {}
            }
            if !byte.is_ascii_whitespace() {
                self.previous = byte;
            }
            at += 1;
        }
        place(&mut self.counted, at);
        Progress::Unfinished
    }

    /// How many of `bytes` it has used. `None` if a line ends in the string.
    fn read_string(&mut self, bytes: &[u8]) -> Option<usize> {
        if std::mem::take(&mut self.is_escaped) {
            return Some(1);
        }
        let end = memchr::memchr3(b'"', b'\\', b'\n', bytes).unwrap_or(bytes.len());
        self.string.extend(&bytes[..end.min(KEY_BYTES - self.string.len())]);
        match bytes.get(end) {
            Some(b'"') => self.in_string = false,
            Some(b'\\') => self.is_escaped = true,
            Some(_) => return None,
            None => return Some(end),
        }
        Some(end + 1)
    }

    /// The key of the list that starts here, if some format lets it be cut.
    fn key_of_list(&self) -> Option<Option<&'static str>> {
        if self.depth == 0 {
            return Some(None);
        }
        let around = self.open.last().map_or(0, |list| list.depth);
        if self.previous != b':' || self.depth != around + 1 {
            return None;
        }
        let mut keys = FORMATS.iter().flat_map(|format| format.long_lists);
        keys.find(|key| key.as_bytes() == self.string).map(|key| Some(*key))
    }

    fn pass_comma(&mut self, comma: Place) {
        let Some(list) = self.open.last_mut() else { return };
        list.last_comma = comma;
        if list.cuts.last().is_some_and(|cut| comma.offset - cut.offset >= CHUNK_BYTES as u64) {
            list.cuts.push(comma);
            self.last_cut = comma.offset;
        }
    }

    fn close_list(&mut self, bracket: Place) {
        let Some(mut list) = self.open.pop() else { return };
        if list.cuts.len() == 1 && list.inner.is_empty() {
            return;
        }
        list.cuts.push(bracket);
        let Some(outer) = self.open.last_mut() else { return self.lists.push(list) };
        if outer.cuts.last().is_some_and(|cut| cut.offset < outer.last_comma.offset) {
            outer.cuts.push(outer.last_comma);
        }
        outer.inner.push(list);
    }
}
