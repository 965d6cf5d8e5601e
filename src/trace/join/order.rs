//! Puts a store's segments in the order of reading: by run, then by key, then as they came.
//!
//! Keys that share a link are one run. Runs and keys go by the offsets of their first segments.

use std::io;

use indexmap::IndexMap;

use super::fields::{Fields, put_numbers, put_text};
use super::sorter::{Sorted, Sorter};
use super::store::{Extent, Links};

pub struct Order {
    /// For each segment: its run, its key and its [`Extent`].
    pub segments: Sorted,
    pub keys: u64,
}

impl Order {
    pub fn of(index: Sorter, has_links: bool) -> io::Result<Self> {
        let (mut index, mut aliases) = (index.finish()?, Aliases::default());
        if has_links {
            while let Some((_, links)) = next_key(&mut index)? {
                aliases.join(&links.ids);
            }
            index.rewind()?;
        }
        let (mut by_link, mut by_run, mut keys) = (Sorter::default(), Sorter::default(), 0);
        while let Some((extents, links)) = next_key(&mut index)? {
            let (key, link) = (extents[0][0], links.ids.first().map(|id| aliases.chief(id)));
            for [start, end, bytes, pieces] in extents {
                match link {
                    Some(link) => by_link.push(|out| {
                        put_text(out, link.as_bytes());
                        put_numbers(out, [key, start, end, bytes, pieces]);
                    })?,
                    None => by_run.push_numbers([key, key, start, end, bytes, pieces])?,
                }
            }
            keys += 1;
        }
        let (mut by_link, mut link, mut run) = (by_link.finish()?, None, 0);
        while let Some(record) = by_link.next()? {
            let mut fields = Fields(&record);
            let (own, [key, start, end, bytes, pieces]) = (fields.text(), fields.numbers());
            if link.as_deref() != Some(own) {
                (link, run) = (Some(own.to_vec()), key);
            }
            by_run.push_numbers([run, key, start, end, bytes, pieces])?;
        }
        Ok(Self { segments: by_run.finish()?, keys })
    }
}

fn next_key(index: &mut Sorted) -> io::Result<Option<(Vec<Extent>, Links)>> {
    let (mut extents, mut links, mut next) = (Vec::new(), Links::default(), index.next()?);
    while let Some(record) = next {
        let mut fields = Fields(&record);
        let key = fields.text();
        extents.push(fields.numbers());
        links.read(&mut fields);
        next = index.next_if(|other| Fields(other).text() == key)?;
    }
    Ok((!extents.is_empty()).then_some((extents, links)))
}

/// The links that some key has together, as a union-find. Nearly every key has one link or none.
#[derive(Default)]
struct Aliases {
    parents: IndexMap<Box<str>, usize, foldhash::fast::RandomState>,
}

impl Aliases {
    fn join(&mut self, ids: &[String]) {
        for pair in ids.windows(2) {
            let [one, other] = [&pair[0], &pair[1]].map(|id| {
                let new = self.parents.len();
                let known = *self.parents.entry(id.as_str().into()).or_insert(new);
                self.root(known)
            });
            self.parents[one.max(other)] = one.min(other);
        }
    }

    fn root(&mut self, mut link: usize) -> usize {
        while self.parents[link] != link {
            self.parents[link] = self.parents[self.parents[link]];
            link = self.parents[link];
        }
        link
    }

    /// The link that stands for all that are joined with `id`.
    fn chief<'s>(&'s mut self, id: &'s str) -> &'s str {
        let root = self.parents.get_index_of(id).map(|link| self.root(link));
        root.and_then(|root| self.parents.get_index(root)).map_or(id, |(chief, _)| chief)
    }
}
