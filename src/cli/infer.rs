//! `trajc infer`

use std::path::PathBuf;
use std::sync::Mutex;

use super::pipeline::lock;
use super::scan::{self, Consumer};
use super::{Error, Exit, terminal};
use crate::infer::{InferError, Sample, infer_from};
use crate::run::Run;
use crate::trace::Found;

/// Write a first spec from the runs that went well.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// Files, folders, or `-` for standard input
    #[arg(value_name = "TRACE", required = true)]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    reading: scan::Reading,
}

const EXAMPLES: &str =
    "Example:\n  trajc infer logs/ > agent.traj\n  trajc check agent.traj new-runs.jsonl";

impl Consumer for Mutex<Sample> {
    type Worker = ();
    type Batch = Vec<Run<'static>>;

    fn worker(&self) {}

    fn batch(&self) -> Self::Batch {
        Vec::new()
    }

    fn add(&self, (): &mut (), runs: &mut Self::Batch, found: &Found, _: &str) {
        runs.push(found.run.clone().into_owned());
    }

    fn take(&self, runs: Self::Batch) -> Result<bool, Error> {
        let mut sample = lock(self);
        runs.into_iter().for_each(|run| sample.add(run));
        Ok(true)
    }

    fn set_aside(&self, traces: u64) {
        terminal::note_set_aside(traces);
    }
}

pub fn run(arguments: &Arguments) -> Result<Exit, Error> {
    let sample = Mutex::<Sample>::default();
    let scanned = scan::scan(&arguments.paths, arguments.reading, &sample)?;
    scanned.unread.messages().iter().for_each(|warning| terminal::warn(warning));
    let spec = infer_from(&lock(&sample)).map_err(|error| match error {
        InferError::Rules(error) => Error::Spec(error),
        _ => Error::hinted(error.to_string(), "`trajc show` tells what was read from the traces"),
    })?;
    terminal::print_data(&spec)?;
    Ok(Exit::Success)
}
