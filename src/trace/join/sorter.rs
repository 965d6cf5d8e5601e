//! Sorts more records than memory holds: in batches, which are merged as they are read.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::io;
use std::ops::Range;

use super::fields::{Fields, put_numbers, put_text};
use crate::limits;
use crate::trace::scratch::Scratch;

#[derive(Default)]
pub struct Sorter {
    bytes: Vec<u8>,
    /// The places in `bytes` of the records that are in no batch yet.
    records: Vec<Range<usize>>,
    file: Scratch,
    batches: Vec<Range<u64>>,
}

impl Sorter {
    pub fn push(&mut self, write: impl FnOnce(&mut Vec<u8>)) -> io::Result<()> {
        let start = self.bytes.len();
        write(&mut self.bytes);
        self.records.push(start..self.bytes.len());
        if self.bytes.len() >= limits::SPOOL_BYTES { self.end_batch() } else { Ok(()) }
    }

    fn end_batch(&mut self) -> io::Result<()> {
        let (bytes, start, mut out) = (&self.bytes, self.file.len(), Vec::new());
        self.records.sort_unstable_by_key(|record| &bytes[record.clone()]);
        for record in self.records.drain(..) {
            out.clear();
            put_text(&mut out, &bytes[record]);
            self.file.append(&out)?;
        }
        self.bytes.clear();
        self.batches.push(start..self.file.len());
        Ok(())
    }

    /// As [`Self::push`], for a record of numbers.
    pub fn push_numbers<const N: usize>(&mut self, numbers: [u64; N]) -> io::Result<()> {
        self.push(|out| put_numbers(out, numbers))
    }

    pub fn finish(mut self) -> io::Result<Sorted> {
        self.end_batch()?;
        let Self { file, batches, .. } = self;
        let mut sorted = Sorted { file, batches, readers: Vec::new(), heads: BinaryHeap::new() };
        sorted.rewind()?;
        Ok(sorted)
    }
}

pub struct Sorted {
    file: Scratch,
    batches: Vec<Range<u64>>,
    readers: Vec<BatchReader>,
    /// The next record of each batch, with the batch's number.
    heads: BinaryHeap<Reverse<(Vec<u8>, usize)>>,
}

impl Sorted {
    pub fn rewind(&mut self) -> io::Result<()> {
        let reader = |unread| BatchReader { unread, buffer: Vec::new(), used: 0 };
        self.readers = self.batches.iter().cloned().map(reader).collect();
        self.heads.clear();
        (0..self.readers.len()).try_for_each(|batch| self.advance(batch))
    }

    /// The next record, if `is_wanted` holds of it.
    pub fn next_if(&mut self, is_wanted: impl Fn(&[u8]) -> bool) -> io::Result<Option<Vec<u8>>> {
        let wanted = self.heads.peek().is_some_and(|Reverse((record, _))| is_wanted(record));
        let head = if wanted { self.heads.pop() } else { None };
        head.map(|Reverse((record, batch))| self.advance(batch).map(|()| record)).transpose()
    }

    pub fn next(&mut self) -> io::Result<Option<Vec<u8>>> {
        self.next_if(|_| true)
    }

    fn advance(&mut self, batch: usize) -> io::Result<()> {
        let reader = &mut self.readers[batch];
        let [length] = Fields(reader.take(8, &mut self.file)?).numbers();
        if length > 0 {
            let record = reader.take(length as usize, &mut self.file)?.to_vec();
            self.heads.push(Reverse((record, batch)));
        }
        Ok(())
    }
}

struct BatchReader {
    unread: Range<u64>,
    buffer: Vec<u8>,
    used: usize,
}

impl BatchReader {
    /// It gives fewer bytes only at the batch's end.
    fn take(&mut self, count: usize, file: &mut Scratch) -> io::Result<&[u8]> {
        if self.buffer.len() - self.used < count {
            self.buffer.drain(..std::mem::take(&mut self.used));
            let end = self.unread.end.min(self.unread.start + count.max(8 << 10) as u64);
            file.read(std::mem::replace(&mut self.unread.start, end)..end, &mut self.buffer)?;
        }
        let start = self.used;
        self.used = self.buffer.len().min(start + count);
        Ok(&self.buffer[start..self.used])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn merges_batches_and_can_start_again() {
        let (mut sorter, mut random) = (Sorter::default(), fastrand::Rng::with_seed(1));
        let mut records: Vec<Vec<u8>> =
            (0..300).map(|n| vec![random.u8(..); 1 + n % 7 * 3000]).collect();
        for batch in records.chunks(70) {
            batch.iter().for_each(|record| sorter.push(|out| out.extend(record)).unwrap());
            sorter.end_batch().unwrap();
        }
        records.sort();
        let mut sorted = sorter.finish().unwrap();
        for _ in 0..2 {
            assert!(std::iter::from_fn(|| sorted.next().unwrap()).eq(records.iter().cloned()));
            sorted.rewind().unwrap();
        }
    }
}
