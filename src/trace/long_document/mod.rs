//! One JSON document with a long list of runs or spans, as several short documents.
//!
//! Each has some of the list's items, and all that surrounds the list. That may come after the
//! items, so the document waits in a temporary file until it has ended.

mod outline;

use std::io;

use self::outline::{List, Place};
pub use self::outline::{Outline, Progress};
use super::chunk::{Chunk, Layout};
use super::format::{Extent, Format};
use super::options::ReadOptions;
use super::registry;
use super::scratch::Scratch;
use super::text::{Part, Position, decode};
use crate::json::{Kind, Tape};
use crate::limits;

type Stretch = std::ops::Range<Place>;

/// The stretches that make each short document.
type Plan = Vec<Vec<Stretch>>;

pub struct LongDocument {
    text: Scratch,
    plan: std::vec::IntoIter<Vec<Stretch>>,
    /// That of a file that starts with this document.
    pub layout: Layout,
}

impl LongDocument {
    /// Gives `text` back if its format has no such list.
    pub fn new(
        mut text: Scratch,
        start: Position,
        outline: &Outline,
        options: &ReadOptions,
    ) -> io::Result<Result<Self, Scratch>> {
        let whole = Place { offset: 0, position: start }..outline.counted;
        for list in &outline.lists {
            let samples = plan(list, &whole, &|_| true);
            let Some(sample) = samples.first().filter(|it| fits(it)) else { continue };
            let Some((format, extent)) = detect(read(&mut text, sample)?.0, options) else {
                continue;
            };
            let has_pieces = extent == Extent::Piece && format.split.is_some();
            let is_declared = |key: &str| format.long_lists.contains(&key);
            if !list.key.map_or(has_pieces, is_declared) || (extent == Extent::Piece && !has_pieces)
            {
                continue;
            }
            // A run is never cut, whatever its own lists are called.
            let plan =
                plan(list, &whole, &|inner| has_pieces && inner.key.is_some_and(is_declared));
            if plan.iter().all(|stretches| fits(stretches)) {
                let layout = if has_pieces { Layout::Pieces(format) } else { Layout::Documents };
                return Ok(Ok(Self { text, plan: plan.into_iter(), layout }));
            }
        }
        Ok(Err(text))
    }

    pub fn next_chunk(&mut self, options: ReadOptions) -> Option<io::Result<Chunk>> {
        let read = read(&mut self.text, &self.plan.next()?);
        Some(read.map(|(bytes, parts)| Chunk::new(bytes, parts, self.layout, options)))
    }
}

/// Cuts `list`, which is in `around`, and the inner lists for which `is_cut` holds.
fn plan(list: &List, around: &Stretch, is_cut: &dyn Fn(&List) -> bool) -> Plan {
    let (Some(open), Some(&close)) = (list.cuts.first(), list.cuts.last()) else { return vec![] };
    let (head, tail) = (around.start..open.next(), close..around.end);
    // What is repeated is never more than half of the work.
    let least = length(&head) + length(&tail);
    let (mut documents, mut can_grow) = (Plan::new(), false);
    for pair in list.cuts.windows(2) {
        let items = pair[0].next()..pair[1];
        let first = list.inner.partition_point(|it| it.cuts[0].offset < items.start.offset);
        let inner =
            list.inner[first..].iter().take_while(|it| it.cuts[0].offset < items.end.offset);
        let inner = inner.into_iter().find(|inner| is_cut(inner));
        match (inner, documents.last_mut().and_then(|it| it.last_mut())) {
            (Some(inner), _) => documents.extend(plan(inner, &items, is_cut)),
            (None, Some(last)) if can_grow && length(last) < least => last.end = items.end,
            (None, _) => documents.push(vec![items]),
        }
        can_grow = inner.is_none();
    }
    for stretches in &mut documents {
        stretches.insert(0, head.clone());
        stretches.push(tail.clone());
    }
    documents
}

fn length(stretch: &Stretch) -> u64 {
    stretch.end.offset - stretch.start.offset
}

fn fits(stretches: &[Stretch]) -> bool {
    stretches.iter().map(length).sum::<u64>() <= limits::RUN_BYTES as u64
}

fn read(text: &mut Scratch, stretches: &[Stretch]) -> io::Result<(Vec<u8>, Vec<Part>)> {
    let mut bytes = Vec::with_capacity(stretches.iter().map(length).sum::<u64>() as usize);
    let mut parts = Vec::new();
    for Stretch { start, end } in stretches {
        parts.push(Part { offset: bytes.len(), file: None, start: start.position });
        text.read(start.offset..end.offset, &mut bytes)?;
    }
    Ok((bytes, parts))
}

fn detect(sample: Vec<u8>, options: &ReadOptions) -> Option<(&'static Format, Extent)> {
    let (text, mut tape) = (decode(sample), Tape::default());
    tape.read(&text, 0).ok()?;
    let root = tape.root(&text);
    if !root.is(Kind::Array) {
        return registry::detect(root, options);
    }
    let is_run = registry::is_run(root.items().next()?, options);
    Some((registry::detect_list(root, options)?, if is_run { Extent::Run } else { Extent::Piece }))
}
