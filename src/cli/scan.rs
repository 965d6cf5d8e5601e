//! Reads every run in the traces, on several threads, and hands them over in order.

use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::inputs::{self, Input};
use super::progress::Progress;
use super::{Error, pipeline, terminal};
use crate::text::plural;
use crate::trace::{Chunk, Chunks, FORMATS, Format, Found, ReadError, plain};

/// How many skipped runs or files are named. The rest are counted.
pub const MOST_NAMED: usize = 50;
/// Cutting chunks is serial, so more would only wait for it.
const MOST_THREADS: usize = 32;

#[derive(clap::Args, Clone, Copy, Default)]
#[command(next_help_heading = "Reading")]
pub struct Reading {
    /// The traces' format, if it should not be detected
    #[arg(long, value_name = "FORMAT", value_parser = format_parser())]
    pub from: Option<Format>,
    /// Pass over runs that cannot be read, and list them
    #[arg(long)]
    pub skip_bad: bool,
    /// Threads to use [default: one for each core]
    #[arg(long, short, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
}

pub fn format_parser() -> impl TypedValueParser<Value = Format> {
    let find =
        |name: String| FORMATS.iter().find(|row| row.1 == name).map_or(Format::Native, |row| row.0);
    PossibleValuesParser::new(FORMATS.iter().map(|row| row.1)).map(find)
}

/// What a command does with runs. Any thread may fill a batch; batches are taken in input order.
pub trait Consumer: Sync {
    /// What one thread keeps from batch to batch.
    type Worker: Send;
    type Batch: Send;

    fn worker(&self) -> Self::Worker;
    fn batch(&self) -> Self::Batch;
    fn add(&self, worker: &mut Self::Worker, batch: &mut Self::Batch, found: &Found, file: &str);
    /// Returns whether more is wanted.
    fn take(&self, batch: Self::Batch) -> Result<bool, Error>;

    /// Whether `take` prints, so that a progress bar would be in its way.
    fn prints(&self) -> bool {
        false
    }

    /// Says what was passed over.
    fn warn(&self, message: &str) {
        terminal::warn(message);
    }
}

pub struct Scanned<W> {
    pub workers: Vec<W>,
    /// The runs, lines or files that `--skip-bad` passed over.
    pub skipped: usize,
}

#[derive(Default)]
struct Notices {
    named: Vec<String>,
    count: usize,
}

/// What came of one chunk, beside its batch.
#[derive(Default)]
struct Account {
    runs: u64,
    bad: Notices,
    bystanders: Notices,
    fatal: Option<Error>,
}

pub fn scan<C: Consumer>(
    paths: &[PathBuf],
    options: Reading,
    consumer: &C,
) -> Result<Scanned<C::Worker>, Error> {
    let (inputs, hidden) = inputs::list(paths)?;
    let progress =
        Progress::of_bytes(inputs.iter().map(|input| input.size).sum(), consumer.prints());
    let chunks = inputs.iter().flat_map(|input| {
        let reader = input.open().and_then(|reader| plain(progress.counting(reader)));
        Chunks::open(reader, options.from).map(move |chunk| (input, chunk))
    });
    let work = |worker: &mut C::Worker, (input, chunk): (&Input, Result<Chunk, ReadError>)| {
        let (mut batch, mut account) = (consumer.batch(), Account::default());
        let mut sink = |found: Result<Found, ReadError>| match found {
            _ if account.fatal.is_some() => {}
            Ok(found) => {
                account.runs += 1;
                consumer.add(worker, &mut batch, &found, &input.name);
            }
            Err(error) => account.record(&error, input, options),
        };
        match chunk {
            Ok(chunk) => chunk.read(&mut sink),
            Err(error) => sink(Err(error)),
        }
        (batch, account)
    };

    let mut total = Account {
        bystanders: Notices { count: hidden.len(), named: hidden },
        ..Account::default()
    };
    let threads = options
        .jobs
        .or(std::thread::available_parallelism().ok())
        .map_or(1, |jobs| jobs.get().min(MOST_THREADS));
    let workers = pipeline::run(
        pipeline::Pace { threads, lead: 4 * threads },
        chunks,
        || consumer.worker(),
        work,
        |(batch, account)| {
            progress.update();
            total.merge(account);
            match consumer.take(batch) {
                Ok(true) if total.fatal.is_none() => return ControlFlow::Continue(()),
                Ok(_) => {}
                Err(error) => total.fatal = Some(error),
            }
            ControlFlow::Break(())
        },
    );
    drop(progress);

    total.bystanders.warn("other file", consumer);
    total.bad.warn("other unreadable run", consumer);
    match total {
        Account { fatal: Some(error), .. } => Err(error),
        Account { runs: 0, .. } => {
            Err(Error::new("no run could be read, so there is nothing to check"))
        }
        _ => Ok(Scanned { workers, skipped: total.bad.count }),
    }
}

impl Account {
    fn record(&mut self, error: &ReadError, input: &Input, options: Reading) {
        let message = error.in_file(&input.name);
        if input.is_bystander(error) {
            self.bystanders.add(vec![message], 1);
        } else if options.skip_bad && !error.is_io {
            self.bad.add(vec![message], 1);
        } else if error.doubt == crate::trace::Doubt::Trace && error.line().is_some() {
            self.fatal =
                Some(Error::hinted(message, "`--skip-bad` passes over what cannot be read"));
        } else {
            self.fatal = Some(Error::new(message));
        }
    }

    fn merge(&mut self, later: Self) {
        self.runs += later.runs;
        self.bad.add(later.bad.named, later.bad.count);
        self.bystanders.add(later.bystanders.named, later.bystanders.count);
        self.fatal = later.fatal;
    }
}

impl Notices {
    fn add(&mut self, messages: Vec<String>, count: usize) {
        self.named.extend(messages.into_iter().take(MOST_NAMED.saturating_sub(self.named.len())));
        self.count += count;
    }

    fn warn(&self, noun: &str, consumer: &impl Consumer) {
        self.named.iter().for_each(|message| consumer.warn(&format!("skipped {message}")));
        if self.count > self.named.len() {
            consumer.warn(&format!("skipped {}", plural(self.count - self.named.len(), noun)));
        }
    }
}
