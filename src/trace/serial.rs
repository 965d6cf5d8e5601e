//! Reads one stream to its end on one thread.

use super::chunk::Chunk;
use super::error::ReadError;
use super::join::{Runs, Spool};
use super::options::ReadOptions;
use super::records::LocatedRun;

pub struct Serial<I> {
    chunks: I,
    options: ReadOptions,
    spool: Spool,
    stage: Stage,
    /// The joined runs of this stage.
    runs: Option<Runs>,
    any_run: bool,
    /// Some trace had nothing of an agent in it, and was not delivered.
    any_set_aside: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    Stream,
    RunsOfFile,
    RunsOfInput,
    /// The same again, since none had an agent.
    AllRuns,
    Ended,
}

impl<I: Iterator<Item = Result<Chunk, ReadError>>> Serial<I> {
    pub fn new(chunks: I, options: ReadOptions) -> Self {
        let (spool, stage) = (Spool::default(), Stage::Stream);
        Self { chunks, options, spool, stage, runs: None, any_run: false, any_set_aside: false }
    }

    /// Reads one chunk. Returns whether there was one.
    pub fn read_next(&mut self, sink: &mut dyn FnMut(Result<LocatedRun, ReadError>)) -> bool {
        let Some(chunk) = self.next_chunk() else { return false };
        let keeps_all = self.stage == Stage::AllRuns;
        let mut filter = |found: Result<LocatedRun, ReadError>| match found {
            Ok(found) if found.run.has_no_agent && !keeps_all => self.any_set_aside = true,
            // The first reading has reported it.
            Err(_) if keeps_all => {}
            found => {
                self.any_run |= found.is_ok();
                sink(found);
            }
        };
        let extracted = chunk.map(|it| it.read(&mut filter)).map_err(|error| filter(Err(error)));
        let stored = self.spool.add(extracted.unwrap_or_default(), None);
        if let Some(error) = stored.unwrap_or_else(|error| Some(error.into())) {
            self.stage = Stage::Ended;
            sink(Err(error));
        }
        true
    }

    fn next_chunk(&mut self) -> Option<Result<Chunk, ReadError>> {
        loop {
            let chunk = match self.stage {
                Stage::Stream => self.chunks.next(),
                Stage::Ended => return None,
                _ => self.runs.as_mut().and_then(Runs::next).map(|(_, chunk)| chunk),
            };
            if chunk.is_some() {
                return chunk;
            }
            if let Err(error) = self.next_stage() {
                self.stage = Stage::Ended;
                return Some(Err(error.into()));
            }
        }
    }

    fn next_stage(&mut self) -> std::io::Result<()> {
        match (self.stage, &mut self.runs) {
            (Stage::Stream, _) => {
                (self.stage, self.runs) = (Stage::RunsOfFile, self.spool.end_file(self.options)?);
            }
            (Stage::RunsOfFile, _) => {
                (self.stage, self.runs) = (Stage::RunsOfInput, self.spool.end_input(self.options)?);
            }
            (Stage::RunsOfInput, Some(runs)) if self.any_set_aside && !self.any_run => {
                self.stage = Stage::AllRuns;
                runs.rewind()?;
            }
            _ => self.stage = Stage::Ended,
        }
        Ok(())
    }
}
