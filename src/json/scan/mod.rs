//! Builds the tape of a valid document, and only says no to any other.
//!
//! Nearly all of a trace's bytes are in strings. So `index` finds where those end with vector
//! instructions, and this parser reads only the few bytes between them. It never words an error:
//! what it turns down goes to `diagnose`, which reads it again with jiter.

mod index;
mod scalars;
#[cfg(test)]
mod tests;

use fearless_simd::Level;

use self::index::Index;
use super::slot::{KeyFilter, Slot};
use crate::limits;

/// Fills the empty `slots` with those of the value at or after `from`, and returns where it ends.
pub fn scan(level: Level, text: &[u8], from: usize, slots: &mut Vec<Slot>) -> Option<usize> {
    u32::try_from(text.len()).ok()?;
    let mut index = Index::new(level, text, from);
    let mut parser = Parser {
        text,
        at: from,
        index: &mut index,
        next_stop: 0,
        stop_count: 0,
        is_one_line: true,
    };
    // The innermost open container. Until it closes, its slot's `size`, `end` and `keys` hold
    // these three for the one around it.
    let (mut open, mut closer, mut keys) = (0, 0, KeyFilter::default());
    let (mut depth, mut key_start, mut key_end) = (0, 0, 0);
    loop {
        let first = parser.peek();
        let start = parser.at as u32;
        let slot = Slot { start, end: 0, key_start, key_end, size: 1, first, ..Slot::default() };
        if matches!(first, b'{' | b'[') {
            if depth >= limits::JSON_DEPTH {
                return None;
            }
            slots.push(Slot { size: open as u32, end: closer.into(), keys, ..slot });
            // In ASCII, each closing bracket is two after its opening one.
            (open, depth, closer) = (slots.len() - 1, depth + 1, first + 2);
            keys = KeyFilter::default();
            parser.at += 1;
            if parser.peek() != closer {
                (key_start, key_end) = parser.key_before(closer, &mut keys)?;
                continue;
            }
        } else {
            parser.at =
                if first == b'"' { parser.string()? } else { scalars::end(text, parser.at)? };
            slots.push(Slot { end: parser.at as u32, ..slot });
        }
        loop {
            if depth == 0 || slots.len() > limits::JSON_VALUES {
                slots[0].is_one_line = parser.is_one_line;
                return (slots.len() <= limits::JSON_VALUES).then_some(parser.at);
            }
            if parser.take(b',') {
                break;
            }
            parser.take(closer).then_some(())?;
            let (size, container) = ((slots.len() - open) as u32, &mut slots[open]);
            (open, depth, closer) = (container.size as usize, depth - 1, container.end as u8);
            (container.size, container.end) = (size, parser.at as u32);
            std::mem::swap(&mut container.keys, &mut keys);
        }
        (key_start, key_end) = parser.key_before(closer, &mut keys)?;
    }
}

struct Parser<'p, 'a> {
    text: &'a [u8],
    at: usize,
    index: &'p mut Index<'a>,
    next_stop: usize,
    stop_count: usize,
    is_one_line: bool,
}

impl Parser<'_, '_> {
    /// Moves to the next byte that is no white space. At the end of the text it is 0.
    #[inline(always)]
    fn peek(&mut self) -> u8 {
        loop {
            match self.text.get(self.at).copied().unwrap_or(0) {
                byte @ b'!'.. => return byte,
                b' ' => self.at += 1,
                byte @ (b'\n' | b'\r' | b'\t') => {
                    self.is_one_line &= byte != b'\n';
                    self.at += 1;
                }
                control => return control,
            }
        }
    }

    #[inline(always)]
    fn take(&mut self, byte: u8) -> bool {
        let is_next = self.text.get(self.at) == Some(&byte) || self.peek() == byte;
        if is_next {
            self.at += 1;
        }
        is_next
    }

    /// Reads a member's key and colon, unless the container is an array.
    #[inline(always)]
    fn key_before(&mut self, closer: u8, keys: &mut KeyFilter) -> Option<(u32, u32)> {
        if closer == b']' {
            return Some((0, 0));
        }
        (self.peek() == b'"').then_some(())?;
        let (start, end) = (self.at + 1, self.string()?);
        keys.add(self.text.get(start..end - 1)?);
        self.at = end;
        self.take(b':').then_some((start as u32, end as u32 - 1))
    }

    /// Where the string ends that starts here.
    #[inline(always)]
    fn string(&mut self) -> Option<usize> {
        let mut checked = 0;
        loop {
            if self.next_stop == self.stop_count {
                (self.next_stop, self.stop_count) = (0, self.index.advance());
                (self.stop_count > 0).then_some(())?;
            }
            let stop = *self.index.stops.get(self.next_stop)? as usize;
            self.next_stop += 1;
            if *self.text.get(stop)? == b'"' {
                return Some(stop + 1);
            }
            // The second half of a surrogate pair is checked with the first.
            if stop >= checked {
                checked = scalars::escape_end(self.text, stop)?;
            }
        }
    }
}
