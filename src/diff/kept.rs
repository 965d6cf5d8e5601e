//! The runs of both sides, for the HTML report. Which of them matter most is not known until both
//! sides are read, so they wait in a temporary file.

use std::io;

use super::side::Side;
use super::{CaseStatus, Diff};
use crate::error::Error;
use crate::summary::{Entry, Judged, KeptRuns};
use crate::trace::Scratch;

/// One run, ready to be stored. Any thread can make it.
pub struct Encoded {
    entry: Vec<u8>,
    transcript: String,
}

impl Encoded {
    pub fn new(judged: &Judged) -> Self {
        let entry = serde_json::to_vec(&judged.entry()).unwrap_or_default();
        Self { entry, transcript: judged.transcript() }
    }
}

#[derive(Default)]
pub struct Stored {
    bytes: Scratch,
    /// For each run, where its entry starts, where its transcript starts, and where that ends.
    places: Vec<[u64; 3]>,
}

impl Stored {
    /// Returns the run's number.
    pub fn add(&mut self, run: &Encoded) -> Result<u32, Error> {
        let start = self.bytes.len();
        self.bytes.append(&run.entry).map_err(failed)?;
        self.bytes.append(run.transcript.as_bytes()).map_err(failed)?;
        self.places.push([start, start + run.entry.len() as u64, self.bytes.len()]);
        Ok(self.places.len() as u32 - 1)
    }

    /// Lists the runs that count, and keeps them whole in that order as far as they fit in `size`.
    pub fn keep(mut self, diff: &Diff, sides: [&Side; 2], size: usize) -> Result<KeptRuns, Error> {
        let mut kept = KeptRuns { size, ..KeptRuns::default() };
        let (mut room, mut listed) = (size as u64, 0);
        for case in by_interest(diff, sides) {
            for (side, (name, _)) in sides.iter().zip(diff.sides()) {
                for trial in side.cases.get(case).into_iter().flat_map(|trials| trials.counted()) {
                    let [start, middle, end] = self.places[trial.stored as usize];
                    let entry = serde_json::from_slice(&self.read(start, middle)?);
                    let mut entry: Entry = entry.map_err(|error| failed(error.into()))?;
                    // A crash stands for each case that it kept from starting.
                    (entry.case, entry.side) = (case.to_owned(), Some(name.to_owned()));
                    kept.listing.push(&entry);
                    if let Some(left) = room.checked_sub(end - middle) {
                        let transcript = String::from_utf8(self.read(middle, end)?);
                        kept.whole.push((listed, transcript.unwrap_or_default()));
                        room = left;
                    }
                    listed += 1;
                }
            }
            kept.listing.pack_full_blocks();
        }
        Ok(kept)
    }

    fn read(&mut self, start: u64, end: u64) -> Result<Vec<u8>, Error> {
        let mut bytes = Vec::new();
        self.bytes.read(start..end, &mut bytes).map_err(failed)?;
        Ok(bytes)
    }
}

/// Regressions first. Among cases with one status, those that the candidate fails come first.
fn by_interest<'d>(diff: &'d Diff, [_, candidate]: [&Side; 2]) -> impl Iterator<Item = &'d str> {
    let mut shared = Vec::from_iter(&diff.entries);
    shared.sort_by_cached_key(|entry| {
        let order = match entry.status {
            CaseStatus::Regression => 0,
            CaseStatus::Improvement => 1,
            CaseStatus::GradeChanged => 2,
            CaseStatus::PathChangedSameGrade => 3,
            CaseStatus::Unchanged => 4,
        };
        let mut trials = candidate.cases.get(entry.case()).into_iter().flat_map(|it| it.counted());
        (order, !trials.any(|trial| trial.has_failed()))
    });
    let others = diff.only_in_candidate.iter().chain(&diff.only_in_baseline);
    shared.into_iter().map(|entry| entry.case()).chain(others.map(|case| &**case))
}

fn failed(source: io::Error) -> Error {
    Error::Io { action: "keep the runs for the HTML report", path: None, source }
}
