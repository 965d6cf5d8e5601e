//! Reads every run in the traces, on several threads, and hands them over in order.

use std::collections::HashMap;
use std::io::{self, Read};
use std::ops::ControlFlow;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

use super::files::{Input, Listing};
use super::pipeline::{self, lock};
use super::selection::{self, Selection, Selector};
use super::skipped::Skipped;
use super::sub_agents::{self, FileGroup};
use super::traces::{Progress, Traces};
use crate::error::Error;
use crate::limits;
use crate::trace::{
    Cases, Chunk, Chunks, Extracted, InputKind, LocatedRun, ReadError, ReadOptions, RunBy, Runs,
    Spool, UnreadList, plain,
};
use crate::warning::Warning;

/// Less input than this is read before a thread has started.
const BYTES_FOR_THREADS: u64 = 64 << 10;

/// What a job does with runs. Any thread may fill a batch; batches are taken in input order.
pub trait Consumer: Sync {
    /// What one thread keeps from batch to batch.
    type Worker: Send;
    type Batch: Send;
    /// As in [`ReadOptions`].
    const GRADES_SUFFICE: bool = false;

    fn worker(&self) -> Self::Worker;
    fn batch(&self) -> Self::Batch;
    /// A run that it refuses counts as one that could not be read.
    fn add(
        &self,
        worker: &mut Self::Worker,
        batch: &mut Self::Batch,
        found: &LocatedRun,
        file: &str,
    ) -> Result<(), ReadError>;
    /// Tells it of a run that a filter has left out.
    fn leave_out(&self, _batch: &mut Self::Batch, _found: &LocatedRun) {}
    /// Whether a filter's warnings have to do without the runs' values.
    fn redacts(&self) -> bool {
        false
    }
    /// Returns whether more is wanted.
    fn take(&self, batch: Self::Batch) -> Result<bool, Error>;
}

pub struct Scanned<W> {
    pub workers: Vec<W>,
    pub runs: u64,
    /// The runs, lines or files that `skip_bad` passed over.
    pub skipped: usize,
    /// The traces with nothing of an agent in them that were left out.
    pub set_aside: u64,
    /// No trace had an agent, so none was left out.
    pub has_no_agent: bool,
    pub unread: UnreadList,
    pub selection: Selection,
}

impl<W> Scanned<W> {
    pub fn with_runs(self) -> Result<Self, Error> {
        if self.runs == 0 { Err(self.selection.no_runs()) } else { Ok(self) }
    }
}

/// What came of some chunks, beside their batches.
#[derive(Default)]
struct Totals {
    runs: u64,
    set_aside: u64,
    skipped: Skipped,
    selection: selection::Counts,
    fatal: Option<Error>,
    /// Something beside the fatal error could have been read.
    has_more: bool,
}

impl Traces {
    /// Uses up the sources.
    pub(crate) fn scan<C: Consumer>(&mut self, consumer: &C) -> Result<Scanned<C::Worker>, Error> {
        let Listing { mut inputs, hidden_folders } =
            Listing::new(std::mem::take(&mut self.sources))?;
        if let Some(is_left_out) = &self.except {
            inputs.retain(|input| !(input.is_found && is_left_out(&input.path)));
        }
        if let Some(cases) = self.cases.as_ref().and_then(|cases| cases.path.as_ref()) {
            let is_cases = |input: &Input| input.path.canonicalize().is_ok_and(|it| it == *cases);
            inputs.retain(|input| !(input.is_found && is_cases(input)));
        }
        let options = ReadOptions { grades_suffice: C::GRADES_SUFFICE, ..self.options };
        let (inputs, bytes) = (sub_agents::join(inputs, &options), AtomicU64::new(0));
        let selector = Selector::new(&self.filters);
        let mut scan = Scan {
            consumer,
            selector: &selector,
            settings: Settings::new(
                self,
                options,
                &bytes,
                inputs.iter().map(FileGroup::size).sum(),
            ),
            totals: Totals::default(),
            workers: Vec::new(),
            keeps_all: false,
        };
        for folder in hidden_folders {
            scan.totals
                .skipped
                .other_files
                .add(format!("{}: it is a hidden folder", folder.display()));
        }
        // A fatal error is in the totals.
        let _ = scan.read(&inputs);

        let Scan { totals, workers, keeps_all: has_no_agent, .. } = scan;
        let Totals { runs, set_aside, mut skipped, selection, fatal, has_more } = totals;
        let selection = selector.finish(selection);
        let fatal = fatal.map(|error| match error {
            // Skipping would leave nothing, so it is more likely a format that is not read.
            Error::Trace(error) if runs + selection.left_out == 0 && !has_more => {
                error.in_input(InputKind::Unsupported).into()
            }
            error => error,
        });
        self.warn(skipped.finish());
        if runs == 0 {
            // There will be no result to carry them.
            self.warn(Warning::of_unread(&skipped.unread));
            self.warn(selection.warnings.iter().filter(|_| fatal.is_none()).cloned());
        }
        let (unread, skipped) = (skipped.unread, skipped.bad.count);
        fatal.map_or(
            Ok(Scanned { workers, runs, skipped, set_aside, has_no_agent, unread, selection }),
            Err,
        )
    }
}

#[derive(Clone, Copy)]
struct Settings<'s> {
    traces: &'s Traces,
    options: ReadOptions,
    threads: usize,
    bytes: &'s AtomicU64,
    total_bytes: Option<u64>,
}

impl<'s> Settings<'s> {
    fn new(
        traces: &'s Traces,
        options: ReadOptions,
        bytes: &'s AtomicU64,
        total_bytes: Option<u64>,
    ) -> Self {
        let is_long = total_bytes.is_none_or(|total| total > BYTES_FOR_THREADS);
        let cores = || is_long.then(std::thread::available_parallelism)?.ok();
        let threads = traces.threads.or_else(cores).map_or(1, |it| it.get().min(limits::THREADS));
        Self { traces, options, threads, bytes, total_bytes }
    }

    fn tell_progress(self) -> Result<(), Error> {
        let Some(tell) = &self.traces.on_progress else { return Ok(()) };
        let (bytes, total_bytes) = (self.bytes.load(Ordering::Relaxed), self.total_bytes);
        tell(&Progress { bytes, total_bytes }).continue_value().ok_or(Error::Cancelled)
    }
}

struct Scan<'s, C: Consumer> {
    consumer: &'s C,
    selector: &'s Selector,
    settings: Settings<'s>,
    totals: Totals,
    workers: Vec<C::Worker>,
    /// The joined runs are being read again, since none had an agent.
    keeps_all: bool,
}

impl<C: Consumer> Scan<'_, C> {
    /// Whole runs go to the consumer at once, and runs in pieces when they cannot go on.
    fn read(&mut self, inputs: &[FileGroup]) -> ControlFlow<()> {
        let Settings { options, bytes, traces: &Traces { skip_bad, .. }, .. } = self.settings;
        let open = |input: &Input| {
            Chunks::open(input.open().and_then(|reader| plain(Counted { reader, bytes })), options)
        };
        let mut chunks = inputs.iter().flat_map(|joined| joined.chunks(open));
        let by_name: HashMap<&str, &Input> =
            inputs.iter().map(|it| (&*it.main.name, &it.main)).collect();
        let input = |file: Option<&str>| {
            file.and_then(|file| by_name.get(file).copied()).unwrap_or(&inputs[0].main)
        };
        let (mut spool, mut has_more) = (Spool::default(), true);
        while std::mem::take(&mut has_more) {
            // The runs of a file of steps are read before the next file, to keep their place.
            let until_pieces_end = std::iter::from_fn(|| {
                let (input, chunk) = if has_more { None } else { chunks.next() }?;
                has_more = chunk.as_ref().map_or(true, |chunk| chunk.ends_pieces);
                Some((input, chunk))
            });
            let store = |extracted, input: &Input| match spool.add(extracted, Some(&input.name)) {
                Ok(Some(refusal)) if !skip_bad => {
                    Err(Error::Trace(refusal.or_in_file(&input.name)))
                }
                stored => stored.map(drop).map_err(cannot_join),
            };
            self.pass(until_pieces_end, store)?;
            if let Some(mut runs) = self.or_fatal(spool.end_file(options))? {
                self.read_joined(&mut runs, &input)?;
            }
        }
        let Some(mut runs) = self.or_fatal(spool.end_input(options))? else {
            return ControlFlow::Continue(());
        };
        if options.run_by == RunBy::Conversation && runs.lacks_links() {
            let message = "no trace has a conversation or session id, so each is a run of its own";
            self.totals.skipped.unread.push(|| message.to_owned());
        }
        self.read_joined(&mut runs, &input)?;
        if self.totals.runs + self.totals.selection.left_out == 0 && self.totals.set_aside > 0 {
            (self.keeps_all, self.totals.set_aside) = (true, 0);
            self.or_fatal(runs.rewind())?;
            self.read_joined(&mut runs, &input)?;
        }
        ControlFlow::Continue(())
    }

    fn or_fatal<T>(&mut self, outcome: io::Result<T>) -> ControlFlow<(), T> {
        outcome.map(ControlFlow::Continue).unwrap_or_else(|error| {
            self.totals.fatal = Some(cannot_join(error));
            ControlFlow::Break(())
        })
    }

    /// Reads chunks until they end, or until no more is wanted.
    fn pass<'i>(
        &mut self,
        chunks: impl Iterator<Item = (&'i Input, Result<Chunk, ReadError>)> + Send,
        mut store: impl FnMut(Extracted, &Input) -> Result<(), Error> + Send,
    ) -> ControlFlow<()> {
        let Self { consumer, selector, settings, keeps_all, ref mut totals, .. } = *self;
        let work = |worker: &mut C::Worker, (input, chunk): (&'i Input, Result<Chunk, _>)| {
            let (mut batch, mut own) = (consumer.batch(), Totals::default());
            let mut filters = selector.checkers();
            let mut sink = |found: Result<LocatedRun, ReadError>| {
                let error = match found {
                    _ if own.fatal.is_some() => return own.has_more |= found.is_ok(),
                    Ok(found) if found.run.has_no_agent && !keeps_all => return own.set_aside += 1,
                    Ok(mut found) => {
                        own.join(settings.traces.cases.as_ref(), &mut found, input);
                        let (run, unread) = ((&found, &*input.name), &mut own.skipped.unread);
                        let added = match own.selection.keeps(
                            &mut filters,
                            run,
                            unread,
                            consumer.redacts(),
                        ) {
                            Ok(false) => {
                                own.skipped.saw(found.format);
                                return consumer.leave_out(&mut batch, &found);
                            }
                            kept => kept.and_then(|_| {
                                consumer.add(worker, &mut batch, &found, &input.name)
                            }),
                        };
                        match added {
                            Ok(()) => return own.add(&found, input),
                            Err(refusal) => refusal,
                        }
                    }
                    // The first reading has reported it.
                    Err(_) if keeps_all => return,
                    Err(error) => error,
                };
                own.fatal =
                    own.skipped.add(error, input, settings.traces.skip_bad).map(Error::Trace);
            };
            let extracted = chunk.map(|chunk| chunk.read(&mut sink)).map_err(|it| sink(Err(it)));
            let extracted = extracted.unwrap_or_default();
            selector.put_back(filters);
            own.has_more |= extracted.has_pieces();
            (batch, own, extracted, input)
        };
        let mut flow = ControlFlow::Continue(());
        let merge = |(batch, later, extracted, input)| {
            totals.merge(later);
            let stored = settings.tell_progress().and_then(|()| store(extracted, input));
            match stored.and_then(|()| consumer.take(batch)) {
                Ok(true) if totals.fatal.is_none() => return ControlFlow::Continue(()),
                Ok(_) => {}
                Err(error) => totals.fatal = Some(error),
            }
            flow = ControlFlow::Break(());
            flow
        };
        let idle = Mutex::new(std::mem::take(&mut self.workers));
        let worker = || lock(&idle).pop().unwrap_or_else(|| consumer.worker());
        let weight = |(_, chunk): &(_, Result<Chunk, _>)| chunk.as_ref().map_or(0, Chunk::weight);
        self.workers = pipeline::run(settings.threads, chunks, weight, worker, work, merge);
        self.workers.append(&mut lock(&idle));
        flow
    }

    fn read_joined<'i>(
        &mut self,
        runs: &mut Runs,
        input: &(impl Fn(Option<&str>) -> &'i Input + Sync),
    ) -> ControlFlow<()> {
        self.pass(runs.map(|(file, chunk)| (input(file.as_deref()), chunk)), |_, _| Ok(()))
    }
}

fn cannot_join(source: io::Error) -> Error {
    Error::Io { action: "join the pieces of runs", path: None, source }
}

impl Totals {
    fn join(&mut self, cases: Option<&Cases>, found: &mut LocatedRun, input: &Input) {
        // A crash fails every rule as it is, and may have left no case id.
        if let Some(cases) = cases
            && !cases.add_to(&mut found.run)
            && found.run.crash().is_none()
        {
            let place = || found.locator.place(found.run.offset as usize, &input.name);
            self.skipped.unread.push(|| format!("{}: {}", place(), cases.lack(&found.run)));
        }
    }

    fn add(&mut self, found: &LocatedRun, input: &Input) {
        self.runs += 1;
        self.skipped.unread.add(found, &input.name);
        self.skipped.saw(found.format);
    }

    fn merge(&mut self, later: Self) {
        self.runs += later.runs;
        self.set_aside += later.set_aside;
        self.skipped.merge(later.skipped);
        self.selection.merge(later.selection);
        self.fatal = later.fatal;
        self.has_more |= later.has_more;
    }
}

struct Counted<'c, R> {
    reader: R,
    bytes: &'c AtomicU64,
}

impl<R: Read> Read for Counted<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.reader.read(buffer)?;
        self.bytes.fetch_add(count as u64, Ordering::Relaxed);
        Ok(count)
    }
}
