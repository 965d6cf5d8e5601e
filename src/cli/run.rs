//! `trajc run`

use std::ffi::OsString;
use std::fs::File;
use std::io::Write;
use std::num::{NonZeroU64, NonZeroUsize};
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Mutex;
use std::sync::atomic::Ordering;
use std::time::Duration;

use super::checking::{self, Checking};
use super::child::{self, Ending, Finished, STOP};
use super::pipeline::{self, lock};
use super::progress::Progress;
use super::scan::{self, Consumer};
use super::{Error, Exit, outputs, spec_file, terminal};
use crate::check::Checker;
use crate::diff::DEFAULT_CASE;
use crate::report;
use crate::run::Run;
use crate::text::plural;
use crate::trace::{self, Chunks, ReadError, ReadOptions, Warnings};

const STDERR_LINES: usize = 20;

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
    #[arg(long, value_name = "FORMAT", value_parser = scan::format_parser())]
    from: Option<&'static str>,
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
    let saved = Saved::open(arguments)?;
    let in_use: Vec<PathBuf> = arguments.spec.iter().chain(&arguments.save).cloned().collect();
    let outputs = arguments.checking.outputs(&in_use)?;
    let (spec, _) = spec_file::split(&arguments.checking.rules, arguments.spec.as_slice())?;
    let checking = Checking::new(&spec, &arguments.checking, outputs)?;
    child::listen_for_stop()?;

    let progress = Progress::of_trials(arguments.trials.get(), checking.prints());
    let work = |checker: &mut Checker, trial: u64| {
        let Some((lines, skipped)) = run_trial(arguments, trial, &progress)? else {
            return Ok(None);
        };
        saved.add(&lines)?;
        progress.advance();
        // Checking what is saved, and not what was printed, makes `check` on that file agree.
        let (mut batch, name) = (checking.batch(), format!("<trial {trial}>"));
        for chunk in Chunks::open(Ok(lines.as_bytes()), native()).flatten() {
            // The native format has no pieces to join.
            let _ = chunk.read(&mut |found| {
                if let Ok(found) = found {
                    checking.add(checker, &mut batch, &found, &name);
                    batch.0.blind_spots.unread.add(&found, &name);
                }
            });
        }
        Ok::<_, Error>(Some((batch, skipped)))
    };
    let (mut failure, mut skipped) = (None, 0);
    let trials = (0..arguments.trials.get()).take_while(|_| !STOP.load(Ordering::Relaxed));
    let pace = pipeline::Pace {
        threads: arguments.jobs.get().min(arguments.trials.get() as usize),
        lead: 1000,
    };
    let checkers = pipeline::run(
        pace,
        trials,
        || checking.worker(),
        work,
        |outcome| {
            let take = |(batch, lines): (_, usize)| checking.take(batch).map(|_| skipped += lines);
            failure = outcome.and_then(|outcome| outcome.map_or(Ok(()), take)).err();
            STOP.fetch_or(failure.is_some(), Ordering::Relaxed);
            if failure.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        },
    );
    drop(progress);
    failure.map_or(Ok(()), Err)?;
    if STOP.load(Ordering::Relaxed) {
        let kept = arguments
            .save
            .as_ref()
            .map(|path| format!(", which are in {}", path.display()))
            .unwrap_or_default();
        terminal::warn(&format!(
            "interrupted after {}{kept}",
            plural(lock(&saved.state).1, "trial")
        ));
        return Ok(Exit::Interrupted);
    }
    checking.finish(&checkers, skipped, Warnings::default())
}

/// One trial's runs in the native format, and how many lines were skipped. `None` if it was stopped.
fn run_trial(
    arguments: &Arguments,
    trial: u64,
    progress: &Progress,
) -> Result<Option<(String, usize)>, Error> {
    let Finished { ending, stdout, stderr } =
        child::run(&arguments.command, trial, arguments.timeout, &STOP).map_err(|error| {
            Error::new(format!("cannot start `{}`: {error}", arguments.command[0].display()))
        })?;
    let mut crash = match ending {
        Ending::Stopped => return Ok(None),
        Ending::Exited(status) if status.success() => None,
        Ending::Exited(status) => {
            Some(format!("the agent crashed ({})", status.to_string().replace(':', "")))
        }
        Ending::TimedOut => Some(format!(
            "the agent timed out after {:#}",
            jiff::SignedDuration::try_from(arguments.timeout.unwrap_or_default())
                .unwrap_or_default()
        )),
        Ending::TooMuchOutput => Some(format!(
            "the agent printed more than the limit of {} MB",
            crate::limits::RUN_BYTES >> 20
        )),
    };
    let (mut runs, mut errors) = (Vec::new(), Vec::new());
    trace::read_as(&stdout[..], ReadOptions { format: arguments.from, ..ReadOptions::default() })
        .for_each(|run| match run.and_then(savable) {
            Ok(run) => runs.push(run),
            Err(error) => errors.push(error),
        });
    let unreadable =
        errors.first().filter(|_| crash.is_none() && (runs.is_empty() || !arguments.skip_bad));
    if unreadable.is_some() {
        crash = Some("the agent's output is not a readable trace".to_owned());
    }
    if let Some(crash) = &crash {
        let stderr = String::from_utf8_lossy(&stderr);
        let lines: Vec<&str> = stderr.lines().collect();
        let shown = if arguments.checking.redact {
            &[]
        } else {
            &lines[lines.len().saturating_sub(STDERR_LINES)..]
        };
        let cause = unreadable
            .filter(|_| !arguments.checking.redact)
            .map(|error| format!(": {error}"))
            .unwrap_or_default();
        progress.aside(|| terminal::warn_quoting(&format!("trial {trial}: {crash}{cause}"), shown));
        runs.extend(runs.is_empty().then(Run::new));
    }
    let is_alone = runs.len() == 1;
    let line = |mut run: Run| {
        run.case.get_or_insert(DEFAULT_CASE.into());
        run.trial = run.trial.filter(|_| !is_alone).or(Some(trial));
        crash.iter().for_each(|crash| run.set_crash(crash));
        report::native::line(&run)
    };
    Ok(Some((runs.into_iter().map(line).collect(), if crash.is_some() { 0 } else { errors.len() })))
}

fn native() -> ReadOptions {
    ReadOptions { format: Some(trace::NATIVE.id), ..ReadOptions::default() }
}

/// Runs are checked as they are saved, so one that would not read back counts as unreadable.
fn savable(run: Run) -> Result<Run, ReadError> {
    let line = report::native::line(&run);
    let Some(error) = trace::read_as(line.as_bytes(), native()).find_map(Result::err) else {
        return Ok(run);
    };
    Err(ReadError::new(None, format!("a run does not fit the native format: {}", error.cause())))
}

/// The file of `--save`, if any, and how many trials have finished.
struct Saved<'a> {
    path: Option<&'a PathBuf>,
    state: Mutex<(Option<File>, u64)>,
}

impl<'a> Saved<'a> {
    fn open(arguments: &'a Arguments) -> Result<Self, Error> {
        let path = arguments.save.as_ref();
        let inputs: Vec<PathBuf> =
            arguments.spec.iter().chain(&arguments.checking.tools).cloned().collect();
        // Earlier runs cost money, so they stay until there is a new one to replace them.
        let file = path.map(|path| outputs::open(path, &inputs)).transpose()?;
        Ok(Self { path, state: Mutex::new((file, 0)) })
    }

    fn add(&self, lines: &str) -> Result<(), Error> {
        let (file, trials) = &mut *lock(&self.state);
        *trials += 1;
        let (Some(file), Some(path)) = (file, self.path) else { return Ok(()) };
        let emptied = if *trials == 1 && path.is_file() { file.set_len(0) } else { Ok(()) };
        emptied
            .and_then(|()| file.write_all(lines.as_bytes()))
            .map_err(|error| outputs::cannot_write(path, &error))
    }
}
