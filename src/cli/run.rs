//! `trajc run`

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Seek};
use std::num::{NonZeroU64, NonZeroUsize};
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc;
use std::time::Duration;

use tempfile::{SpooledData, SpooledTempFile};
use trajc::{Cases, ShowCommand, Traces};

use super::checking::{self, Checking};
use super::child::{self, STOP};
use super::progress::Progress;
use super::trials::{self, Agent, Trial};
use super::{Error, Exit, outputs, reading, show_command, spec_file, terminal};

/// Run an agent several times, and check the traces that it prints.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// The spec, unless -e is given
    #[arg(required_unless_present = "rules", conflicts_with = "rules")]
    spec: Option<PathBuf>,
    /// The agent. It gets the trial's number, from 0, in TRAJC_TRIAL
    #[arg(last = true, required = true)]
    command: Vec<OsString>,
    /// How many times to run it
    #[arg(short = 'n', long = "trials", value_name = "N", default_value = "20")]
    trials: NonZeroU64,
    /// How many to run at once
    #[arg(long, short, value_name = "N", default_value = "1")]
    jobs: NonZeroUsize,
    /// End a trial after this long: seconds, or a time such as 2m
    #[arg(long, value_name = "TIME", value_parser = duration)]
    timeout: Option<Duration>,
    /// Keep the runs in this file as they finish, in the native format
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// The format that the agent prints, if it should not be detected
    #[arg(long, value_name = "FORMAT", value_parser = reading::formats())]
    from: Option<String>,
    /// Records to join to the runs by case id, under `meta`
    #[arg(long, value_name = "FILE")]
    cases: Option<PathBuf>,
    /// Pass over lines of its output that are not part of a trace
    #[arg(long)]
    skip_bad: bool,
    #[command(flatten)]
    checking: checking::Options,
}

const EXAMPLES: &str = "Examples:\n  trajc run refund.traj -n 20 -- python agent.py\n  \
    trajc run refund.traj -n 50 --jobs 8 --timeout 2m --save runs.jsonl -- ./agent --case refund";

fn duration(text: &str) -> Result<Duration, String> {
    let seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    let duration = seconds.or_else(|| {
        // Days and longer units have a length only from some date.
        let span = text.parse::<jiff::Span>().ok()?;
        span.to_duration(jiff::civil::Date::default()).ok()?.try_into().ok()
    });
    duration
        .filter(|duration| !duration.is_zero())
        .ok_or_else(|| "expected a time such as 30, 500ms or 2m".to_owned())
}

pub fn run(arguments: &Arguments) -> Result<Exit, Error> {
    let compiled = spec_file::compile(&arguments.checking.rules, arguments.spec.as_ref());
    let mut saved = Saved::open(arguments, &compiled.files)?;
    let in_use: Vec<PathBuf> =
        compiled.files.iter().chain(&arguments.save).chain(&arguments.cases).cloned().collect();
    let outputs = arguments.checking.outputs(&in_use)?;
    let spec = compiled.spec()?;
    let mut checking = Checking::new(&spec, &arguments.checking, outputs)?;
    let cases = arguments.cases.as_ref().map(Cases::from_file).transpose()?;
    child::listen_for_stop()?;

    // Trials are saved as they finish, and checked in order.
    let (mut early, mut next) = (BTreeMap::new(), 0);
    run_trials(arguments, checking.prints(), |number, mut trial| {
        saved.add(&mut trial.lines)?;
        early.insert(number, trial);
        while let Some(Trial { lines, skipped }) = early.remove(&next) {
            // Checking what is saved, and not what was printed, makes `check` on that file agree.
            let traces = cases.iter().cloned().fold(Traces::new(), Traces::cases);
            let name = format!("<trial {next}>");
            let traces = match lines.into_inner() {
                SpooledData::InMemory(text) => traces.text(name, text.into_inner()),
                SpooledData::OnDisk(file) => traces.stream(name, file),
            };
            checking.read(traces.options(trials::native()))?;
            checking.tally.add_skipped(skipped);
            next += 1;
        }
        Ok(())
    })?;
    if STOP.load(Ordering::Relaxed) {
        let kept = arguments.save.as_ref().map(|path| format!(", which are in {}", path.display()));
        let trials = terminal::count(saved.trials, "trial");
        terminal::warn(&format!("interrupted after {trials}{}", kept.unwrap_or_default()));
        return Ok(Exit::Interrupted);
    }
    checking.finish(show_saved(arguments))
}

/// Only the runs that were saved can be shown again.
fn show_saved(arguments: &Arguments) -> Option<ShowCommand> {
    let mut flags = Vec::new();
    if let Some(path) = &arguments.cases {
        flags.extend(["--cases".to_owned(), show_command::lasting(path)?]);
    }
    let saved = std::slice::from_ref(arguments.save.as_ref()?);
    show_command::new(saved, arguments.spec.as_ref(), &arguments.checking.rules, Some(flags))
}

/// Gives `take` each trial as it finishes. The first error stops those still running.
fn run_trials(
    arguments: &Arguments,
    prints: bool,
    mut take: impl FnMut(u64, Trial) -> Result<(), Error>,
) -> Result<(), Error> {
    let agent = Agent {
        command: &arguments.command,
        timeout: arguments.timeout,
        format: reading::options(arguments.from.as_deref()),
        skip_bad: arguments.skip_bad,
        redact: arguments.checking.redact,
    };
    let (total, started) = (arguments.trials.get(), AtomicU64::new(0));
    let progress = Progress::of_trials(total, prints);
    let work = |sender: mpsc::SyncSender<_>| {
        let numbers = std::iter::repeat_with(|| started.fetch_add(1, Ordering::Relaxed));
        let mut numbers = numbers.take_while(|&it| it < total && !STOP.load(Ordering::Relaxed));
        numbers.try_for_each(|number| sender.send((number, agent.run(number, &progress))).ok())
    };
    std::thread::scope(|scope| {
        let (sender, finished) = mpsc::sync_channel(0);
        for _ in 0..total.min(arguments.jobs.get() as u64) {
            let (sender, thread) =
                (sender.clone(), std::thread::Builder::new().stack_size(8 << 20));
            if let Err(error) = thread.spawn_scoped(scope, || work(sender)) {
                STOP.store(true, Ordering::Relaxed);
                return Err(Error::new(format!("cannot run so many trials at once: {error}")));
            }
        }
        drop(sender);
        let outcome = finished.into_iter().try_for_each(|(number, trial)| {
            progress.advance();
            trial?.map_or(Ok(()), |trial| take(number, trial))
        });
        outcome.inspect_err(|_| STOP.store(true, Ordering::Relaxed))
    })
}

/// The file of `--save`, if any, and how many trials have finished.
struct Saved<'a> {
    file: Option<(File, &'a PathBuf)>,
    trials: usize,
}

impl<'a> Saved<'a> {
    fn open(arguments: &'a Arguments, specs: &[PathBuf]) -> Result<Self, Error> {
        let path = arguments.save.as_ref();
        let inputs: Vec<PathBuf> = specs
            .iter()
            .chain(&arguments.checking.tools)
            .chain(&arguments.cases)
            .cloned()
            .collect();
        // Earlier runs cost money, so they stay until there is a new one to replace them.
        let file = path.map(|path| outputs::open(path, &inputs)).transpose()?;
        Ok(Self { file: file.zip(path), trials: 0 })
    }

    fn add(&mut self, lines: &mut SpooledTempFile) -> Result<(), Error> {
        self.trials += 1;
        let Some((file, path)) = &mut self.file else { return Ok(()) };
        let emptied = if self.trials == 1 && path.is_file() { file.set_len(0) } else { Ok(()) };
        emptied
            .and_then(|()| io::copy(lines, file))
            .and_then(|_| lines.rewind())
            .map_err(|error| outputs::cannot_write(path, &error))
    }
}
