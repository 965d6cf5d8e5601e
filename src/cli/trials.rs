//! Runs an agent once, and makes runs of what it printed.

use std::ffi::OsString;
use std::time::Duration;

use trajc::{MAX_RUN_BYTES, ReadOptions, Run};

use super::child::{self, Ending, Finished, STOP};
use super::progress::Progress;
use super::{Error, reading, terminal};

const STDERR_LINES: usize = 20;

pub struct Agent<'a> {
    pub command: &'a [OsString],
    pub timeout: Option<Duration>,
    pub format: ReadOptions,
    pub skip_bad: bool,
    pub redact: bool,
}

pub struct Trial {
    /// Its runs in the native format.
    pub lines: String,
    /// The lines of its output that were passed over.
    pub skipped: usize,
}

impl Agent<'_> {
    /// `None` if it was stopped.
    pub fn run(&self, trial: u64, progress: &Progress) -> Result<Option<Trial>, Error> {
        let Finished { ending, stdout, stderr } =
            child::run(self.command, trial, self.timeout, &STOP).map_err(|error| {
                Error::new(format!("cannot start `{}`: {error}", self.command[0].display()))
            })?;
        let mut crash = match ending {
            Ending::Stopped => return Ok(None),
            Ending::Exited(status) if status.success() => None,
            Ending::Exited(status) => {
                Some(format!("the agent crashed ({})", status.to_string().replace(':', "")))
            }
            Ending::TimedOut => Some(format!(
                "the agent timed out after {:#}",
                jiff::SignedDuration::try_from(self.timeout.unwrap_or_default())
                    .unwrap_or_default()
            )),
            Ending::TooMuchOutput => {
                Some(format!("the agent printed more than the limit of {} MB", MAX_RUN_BYTES >> 20))
            }
        };
        let (mut runs, mut first_error, mut errors) = (Vec::new(), None, 0);
        for run in self.format.read(&stdout[..]) {
            match run.map_err(|error| error.to_string()).and_then(savable) {
                Ok(run) => runs.push(run),
                Err(error) => (first_error, errors) = (first_error.or(Some(error)), errors + 1),
            }
        }
        let unreadable =
            first_error.filter(|_| crash.is_none() && (runs.is_empty() || !self.skip_bad));
        if unreadable.is_some() {
            crash = Some("the agent's output is not a readable trace".to_owned());
        }
        if let Some(crash) = &crash {
            progress.aside(|| self.report(&format!("trial {trial}: {crash}"), unreadable, &stderr));
            runs.extend(runs.is_empty().then(Run::new));
        }
        let is_alone = runs.len() == 1;
        let line = |mut run: Run| {
            if run.case().is_none() {
                run = run.with_case(Run::DEFAULT_CASE);
            }
            let number = run.trial().filter(|_| !is_alone).unwrap_or(trial);
            crash.iter().fold(run.with_trial(number), |run, crash| run.with_crash(crash)).to_json()
        };
        let skipped = if crash.is_some() { 0 } else { errors };
        Ok(Some(Trial { lines: runs.into_iter().map(line).collect(), skipped }))
    }

    fn report(&self, crash: &str, cause: Option<String>, stderr: &[u8]) {
        if self.redact {
            return terminal::warn(crash);
        }
        let stderr = String::from_utf8_lossy(stderr);
        let lines: Vec<&str> = stderr.lines().collect();
        let cause = cause.map(|cause| format!(": {cause}")).unwrap_or_default();
        terminal::warn_quoting(
            &format!("{crash}{cause}"),
            &lines[lines.len().saturating_sub(STDERR_LINES)..],
        );
    }
}

pub fn native() -> ReadOptions {
    reading::options(Some("native"))
}

/// Runs are checked as they are saved, so one that would not read back counts as unreadable.
fn savable(run: Run) -> Result<Run, String> {
    match native().read(run.to_json().as_bytes()).find_map(Result::err) {
        Some(error) => Err(format!("a run does not fit the native format: {}", error.cause())),
        None => Ok(run),
    }
}
