//! Reads every run in the traces, on several threads, and hands them over in order.

use std::collections::HashMap;
use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::inputs::{self, Input};
use super::joining::{self, Joined};
use super::progress::Progress;
use super::{Error, pipeline, terminal};
use crate::text::plural;
use crate::trace::{
    Chunk, Chunks, Doubt, Format, Found, Loose, ReadError, ReadOptions, RunBy, Spool, Warnings,
    plain, readable,
};

/// How many skipped runs or files are named. The rest are counted.
const MOST_NAMED: usize = 50;
/// Cutting chunks is serial, so more would only wait for it.
const MOST_THREADS: usize = 32;
/// Pieces of runs go to a temporary file beyond this.
const SPOOL_BYTES: usize = 32 << 20;

#[derive(clap::Args, Clone, Copy, Default)]
#[command(next_help_heading = "Reading")]
pub struct Reading {
    /// The traces' format, if it should not be detected
    #[arg(long, value_name = "FORMAT", value_parser = format_parser())]
    pub from: Option<&'static str>,
    /// Pass over runs that cannot be read, and list them
    #[arg(long)]
    pub skip_bad: bool,
    /// Make the calls that a trajc guard denied failed steps
    #[arg(long)]
    pub attempts: bool,
    /// What one run of spans is
    #[arg(long, value_enum, default_value_t, value_name = "UNIT")]
    pub run_by: RunBy,
    /// Threads to use [default: one for each core]
    #[arg(long, short, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
}

impl Reading {
    fn options<C: Consumer>(self) -> ReadOptions {
        ReadOptions {
            format: self.from,
            grades_suffice: C::GRADES_SUFFICE,
            attempts: self.attempts,
            run_by: self.run_by,
        }
    }
}

pub fn format_parser() -> impl TypedValueParser<Value = &'static str> {
    let ids = || readable().map(|format| format.id);
    let mut sorted = Vec::from_iter(ids());
    sorted.sort_unstable();
    PossibleValuesParser::new(sorted)
        .map(move |name| ids().find(|id| *id == name).unwrap_or_default())
}

/// What a command does with runs. Any thread may fill a batch; batches are taken in input order.
pub trait Consumer: Sync {
    /// What one thread keeps from batch to batch.
    type Worker: Send;
    type Batch: Send;
    /// As in [`ReadOptions`].
    const GRADES_SUFFICE: bool = false;

    fn worker(&self) -> Self::Worker;
    fn batch(&self) -> Self::Batch;
    fn add(&self, worker: &mut Self::Worker, batch: &mut Self::Batch, found: &Found, file: &str);
    /// Returns whether more is wanted.
    fn take(&self, batch: Self::Batch) -> Result<bool, Error>;

    /// Is told at the end how many traces had nothing of an agent in them, and were left out.
    fn set_aside(&self, _traces: u64) {}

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
    /// The calls and files that were not read.
    pub unread: Warnings,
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
    set_aside: u64,
    bad: Notices,
    bystanders: Notices,
    unread: Warnings,
    formats: Vec<&'static Format>,
    /// JSON files that are no traces, each with the formats that it may be a companion of.
    other_json: Vec<(String, Vec<&'static Format>)>,
    fatal: Option<Error>,
}

pub fn scan<C: Consumer>(
    paths: &[PathBuf],
    options: Reading,
    consumer: &C,
) -> Result<Scanned<C::Worker>, Error> {
    let (inputs, hidden) = inputs::list(paths)?;
    scan_inputs(inputs, hidden, options, consumer)
}

/// `hidden` has a notice for each folder that was left out of `inputs`.
pub fn scan_inputs<C: Consumer>(
    inputs: Vec<Input>,
    hidden: Vec<String>,
    options: Reading,
    consumer: &C,
) -> Result<Scanned<C::Worker>, Error> {
    let inputs = joining::join(inputs, &options.options::<C>());
    let progress = Progress::of_bytes(inputs.iter().map(Joined::size).sum(), consumer.prints());
    let open = |input: &Input| {
        let reader = input.open().and_then(|reader| plain(progress.counting(reader)));
        Chunks::open(reader, options.options::<C>())
    };
    let chunks = inputs.iter().flat_map(|joined| joined.chunks(open));
    let total = Account {
        bystanders: Notices { count: hidden.len(), named: hidden },
        ..Account::default()
    };
    let mut scan = Scan {
        consumer,
        options,
        progress: &progress,
        total,
        workers: Vec::new(),
        keeps_all: false,
    };
    let mut spool = Spool::new(tempfile::spooled_tempfile(SPOOL_BYTES));
    let store = |loose, input: &Input| {
        let stored = spool.add(loose, Some(&input.name));
        stored.map_err(|error| Error::new(format!("cannot write a temporary file: {error}")))
    };
    if scan.pass(chunks, store).is_continue() {
        scan.joined(&mut spool, &inputs);
    }
    let Scan { mut total, workers, .. } = scan;
    consumer.set_aside(total.set_aside);
    drop(progress);

    total.bystanders.warn("other file", consumer);
    total.bad.warn("other unreadable run", consumer);
    for (message, companion_of) in std::mem::take(&mut total.other_json) {
        if !companion_of.iter().any(|format| total.formats.contains(format)) {
            total.unread.push(|| format!("skipped {message}"));
        }
    }
    if total.runs == 0 {
        total.unread.messages().iter().for_each(|message| consumer.warn(message));
    }
    match total {
        Account { fatal: Some(error), .. } => Err(error),
        Account { runs: 0, .. } => {
            Err(Error::new("no run could be read, so there is nothing to check"))
        }
        _ => Ok(Scanned { workers, skipped: total.bad.count, unread: total.unread }),
    }
}

struct Scan<'s, C: Consumer> {
    consumer: &'s C,
    options: Reading,
    progress: &'s Progress,
    total: Account,
    workers: Vec<C::Worker>,
    /// The joined runs are being read again, since none had an agent.
    keeps_all: bool,
}

impl<C: Consumer> Scan<'_, C> {
    /// Reads chunks until they end, or until no more is wanted.
    fn pass<'i>(
        &mut self,
        chunks: impl Iterator<Item = (&'i Input, Result<Chunk, ReadError>)> + Send,
        mut store: impl FnMut(Loose, &Input) -> Result<(), Error> + Send,
    ) -> ControlFlow<()> {
        let Self { consumer, options, progress, keeps_all, ref mut total, .. } = *self;
        let work = |worker: &mut C::Worker, (input, chunk): (&'i Input, Result<Chunk, _>)| {
            let (mut batch, mut account) = (consumer.batch(), Account::default());
            let mut sink = |found: Result<Found, ReadError>| match found {
                _ if account.fatal.is_some() => {}
                Ok(found) if found.run.has_no_agent && !keeps_all => account.set_aside += 1,
                Ok(found) => {
                    account.runs += 1;
                    account.unread.add(&found, &input.name);
                    account.saw(found.format);
                    consumer.add(worker, &mut batch, &found, &input.name);
                }
                // The first reading has reported it.
                Err(_) if keeps_all => {}
                Err(error) => account.record(&error, input, options),
            };
            let loose = chunk.map(|chunk| chunk.read(&mut sink)).map_err(|it| sink(Err(it)));
            (batch, account, loose.unwrap_or_default(), input)
        };
        let threads = (options.jobs.or(std::thread::available_parallelism().ok()))
            .map_or(1, |jobs| jobs.get().min(MOST_THREADS));
        let mut flow = ControlFlow::Continue(());
        let merge = |(batch, account, loose, input)| {
            progress.update();
            total.merge(account);
            match store(loose, input).and_then(|()| consumer.take(batch)) {
                Ok(true) if total.fatal.is_none() => return ControlFlow::Continue(()),
                Ok(_) => {}
                Err(error) => total.fatal = Some(error),
            }
            flow = ControlFlow::Break(());
            flow
        };
        let pace = pipeline::Pace { threads, lead: 4 * threads };
        self.workers.extend(pipeline::run(pace, chunks, || consumer.worker(), work, merge));
        flow
    }

    /// Reads the runs whose pieces are in `spool`.
    fn joined(&mut self, spool: &mut Spool<tempfile::SpooledTempFile>, inputs: &[Joined]) {
        if self.options.run_by == RunBy::Conversation && spool.lacks_links() {
            let message = "no trace has a conversation or session id, so each is a run of its own";
            self.total.unread.push(|| message.to_owned());
        }
        let (runs, options) = (spool.runs(), self.options.options::<C>());
        if runs.is_empty() {
            return;
        }
        let by_name: HashMap<&str, &Input> =
            inputs.iter().map(|it| (&*it.main.name, &it.main)).collect();
        let mut read = |scan: &mut Self| {
            let chunks = runs.iter().map(|run| {
                let input = spool.first_file(run).and_then(|file| by_name.get(file).copied());
                (input.unwrap_or(&inputs[0].main), spool.chunk(run, options))
            });
            scan.pass(chunks, |_, _| Ok(()))
        };
        if read(self).is_continue() && self.total.runs == 0 && self.total.set_aside > 0 {
            (self.keeps_all, self.total.set_aside) = (true, 0);
            let _ = read(self);
        }
    }
}

impl Account {
    fn record(&mut self, error: &ReadError, input: &Input, options: Reading) {
        let message = error.in_file(&input.name);
        let companion_of =
            || readable().filter(|format| input.is_companion(format)).collect::<Vec<_>>();
        if error.doubt != Doubt::Trace
            && !companion_of().is_empty()
            && error.doubt != Doubt::Unsupported
        {
            self.other_json.push((message, companion_of()));
        } else if input.is_found() && error.doubt == Doubt::OtherJson {
            self.unread.push(|| format!("skipped {message}"));
        } else if input.is_bystander(error) {
            self.bystanders.add(vec![message], 1);
        } else if options.skip_bad && !error.is_io {
            self.bad.add(vec![message], 1);
        } else if error.doubt == Doubt::Trace && error.line().is_some() {
            self.fatal =
                Some(Error::hinted(message, "`--skip-bad` passes over what cannot be read"));
        } else {
            self.fatal = Some(Error::new(message));
        }
    }

    fn saw(&mut self, format: &'static Format) {
        if !self.formats.contains(&format) {
            self.formats.push(format);
        }
    }

    fn merge(&mut self, mut later: Self) {
        later.formats.into_iter().for_each(|format| self.saw(format));
        self.other_json.append(&mut later.other_json);
        self.unread.merge(later.unread);
        self.runs += later.runs;
        self.set_aside += later.set_aside;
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
