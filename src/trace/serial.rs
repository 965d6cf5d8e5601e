//! Reads one stream to its end on one thread, with its pieces in memory.

use std::io::Cursor;

use super::chunks::Chunk;
use super::error::ReadError;
use super::join::{Group, Spool};
use super::options::ReadOptions;
use super::records::Found;

pub struct Serial<I> {
    chunks: std::iter::Fuse<I>,
    options: ReadOptions,
    spool: Spool<Cursor<Vec<u8>>>,
    /// The joined runs that are still to be read, once the stream has ended.
    joined: Option<std::vec::IntoIter<Group>>,
    any_run: bool,
    keeps_all: bool,
    /// The traces so far that had nothing of an agent in them, and were not delivered.
    set_aside: u64,
}

impl<I: Iterator<Item = Result<Chunk, ReadError>>> Serial<I> {
    pub fn new(chunks: I, options: ReadOptions) -> Self {
        let (chunks, spool) = (chunks.fuse(), Spool::new(Cursor::default()));
        Self {
            chunks,
            options,
            spool,
            joined: None,
            any_run: false,
            keeps_all: false,
            set_aside: 0,
        }
    }

    /// Reads one chunk. Returns whether there was one.
    pub fn read_next(&mut self, sink: &mut dyn FnMut(Result<Found, ReadError>)) -> bool {
        let Some(chunk) = self.chunks.next().or_else(|| self.next_joined()) else { return false };
        let mut filter = |found: Result<Found, ReadError>| match found {
            Ok(found) if found.run.has_no_agent && !self.keeps_all => self.set_aside += 1,
            // The first reading has reported it.
            Err(_) if self.keeps_all => {}
            found => {
                self.any_run |= found.is_ok();
                sink(found);
            }
        };
        let stored = chunk.and_then(|it| Ok(self.spool.add(it.read(&mut filter), None)?));
        stored.unwrap_or_else(|error| filter(Err(error)));
        true
    }

    fn next_joined(&mut self) -> Option<Result<Chunk, ReadError>> {
        let joined = self.joined.get_or_insert_with(|| self.spool.runs().into_iter());
        if joined.len() == 0 && self.set_aside > 0 && !self.any_run {
            (*joined, self.keeps_all, self.set_aside) = (self.spool.runs().into_iter(), true, 0);
        }
        Some(self.spool.chunk(&joined.next()?, self.options))
    }
}
