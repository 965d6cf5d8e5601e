//! The two readings of a format whose runs are joined: one cuts pieces out, and one reads a run's.

use super::Reader;
use crate::json::Node;
use crate::trace::audit;
use crate::trace::chunk::Joined;
use crate::trace::documents::documents;
use crate::trace::format::{Format, Split};
use crate::trace::text::Position;

impl<'a> Reader<'_, 'a> {
    /// `outer` stands for the list or the file that `record` is in.
    pub(super) fn cut(
        &mut self,
        record: Node<'_, 'a>,
        format: &'static Format,
        split: Split,
        outer: Position,
    ) {
        let own = self.locator.locate(record.offset());
        let mut any_piece = false;
        let outcome = split(record, self.options, &mut |piece| {
            let offset = piece.node.offset();
            let holder = if offset == record.offset() { outer } else { own };
            // A piece is audited when its run is read.
            piece.node.mark_data();
            self.extracted.add(format, piece, self.locator.locate(offset), holder);
            any_piece = true;
        });
        match outcome {
            Ok(()) => audit::find(record, &[format], &mut self.leftovers),
            Err(problem) => self.complain(problem),
        }
        if any_piece {
            self.pass_on_leftovers();
        }
    }

    /// Gives what was left around the pieces to the run of the latest.
    pub(super) fn pass_on_leftovers(&mut self) {
        for leftover in std::mem::take(&mut self.leftovers) {
            self.extracted.add_unread(&leftover.describe(), self.locator.locate(leftover.offset));
        }
    }

    pub(super) fn joined(&mut self, text: &'a str, joined: Joined) {
        let Joined { format, mut id, sections, mut unread } = joined;
        let Some(gather) = format.pieces else { return };
        let (mut pieces, mut leftovers) = (gather(self.context(format), 0), Vec::new());
        let mut sections = sections.into_iter().skip(1).peekable();
        documents(text, false, |piece| {
            let added = piece.and_then(|piece| {
                while sections.next_if(|&start| start <= piece.offset()).is_some() {
                    pieces.next_key();
                }
                pieces.add(piece).map(|()| audit::find(piece, &[format], &mut leftovers))
            });
            added.unwrap_or_else(|problem| self.complain(problem));
            true
        });
        let mut runs = Vec::new();
        pieces.finish(&mut |mut read| {
            if let Ok((run, _)) = &mut read {
                run.case = run.case.take().or(id.take().map(Into::into));
                run.unread.append(&mut unread);
            }
            runs.push(read);
        });
        self.deliver_all(runs, leftovers);
    }
}
