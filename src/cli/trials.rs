//! Runs an agent once, and makes runs of what it printed.

use std::ffi::OsString;
use std::io::{self, BufWriter, Seek, Write};
use std::sync::Mutex;
use std::time::Duration;

use tempfile::SpooledTempFile;
use trajc::{MAX_RUN_BYTES, ReadOptions, Run};

use super::child::{self, BYTES_IN_MEMORY, Ending, Finished, STOP};
use super::progress::Progress;
use super::{Error, reading, terminal};

const STDERR_LINES: usize = 20;

/// Long outputs are read one at a time, so that memory does not grow with `--jobs`.
static READING_LONG_OUTPUT: Mutex<()> = Mutex::new(());

pub struct Agent<'a> {
    pub command: &'a [OsString],
    pub timeout: Option<Duration>,
    pub format: ReadOptions,
    pub skip_bad: bool,
    pub redact: bool,
}

pub struct Trial {
    /// Its runs in the native format.
    pub lines: SpooledTempFile,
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
        let mut stdout = stdout.map_err(cannot_keep)?;
        let _turn = stdout.is_rolled().then(|| child::lock(&READING_LONG_OUTPUT));
        // Every line tells of a crash, so a first reading finds out whether there was one.
        let (mut runs, mut first_error, mut errors) = (0, None, 0);
        for run in self.read(&mut stdout).map_err(cannot_keep)? {
            match run {
                Ok(_) => runs += 1,
                Err(error) => (first_error, errors) = (first_error.or(Some(error)), errors + 1),
            }
        }
        let unreadable = first_error.filter(|_| crash.is_none() && (runs == 0 || !self.skip_bad));
        if unreadable.is_some() {
            crash = Some("the agent's output is not a readable trace".to_owned());
        }
        if let Some(crash) = &crash {
            progress.aside(|| self.report(&format!("trial {trial}: {crash}"), unreadable, &stderr));
        }
        let line = |mut run: Run| {
            if run.case().is_none() {
                run = run.with_case(Run::DEFAULT_CASE);
            }
            let number = run.trial().filter(|_| runs > 1).unwrap_or(trial);
            crash.iter().fold(run.with_trial(number), |run, crash| run.with_crash(crash)).to_json()
        };
        let stand_in = (crash.is_some() && runs == 0).then(Run::new);
        let read = self.read(&mut stdout).map_err(cannot_keep)?.flatten().take(runs);
        let lines = keep(read.chain(stand_in).map(line)).map_err(cannot_keep)?;
        Ok(Some(Trial { lines, skipped: if crash.is_some() { 0 } else { errors } }))
    }

    fn read<'o>(
        &self,
        output: &'o mut SpooledTempFile,
    ) -> io::Result<impl Iterator<Item = Result<Run<'static>, String>> + use<'o>> {
        output.rewind()?;
        let runs = self.format.read(output);
        Ok(runs.map(|run| run.map_err(|error| error.to_string()).and_then(savable)))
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

fn keep(mut lines: impl Iterator<Item = String>) -> io::Result<SpooledTempFile> {
    let mut file = BufWriter::new(tempfile::spooled_tempfile(BYTES_IN_MEMORY));
    lines.try_for_each(|line| file.write_all(line.as_bytes()))?;
    file.rewind()?;
    Ok(file.into_inner()?)
}

fn cannot_keep(error: io::Error) -> Error {
    Error::new(format!("the temporary folder cannot hold the agent's output: {error}"))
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
