//! Runs the agent once, and makes sure that nothing it started outlives it.

use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use tempfile::SpooledTempFile;

use super::Error;
use trajc::MAX_RUN_BYTES;

/// How long a process gets to tidy up, and its pipes to drain.
const GRACE: Duration = Duration::from_secs(1);
const POLL: Duration = Duration::from_millis(5);
const STDERR_KEPT: usize = 8 << 10;
/// More of a trial's output than this waits in a temporary file.
pub const BYTES_IN_MEMORY: usize = 4 << 20;

/// Set by Ctrl-C, and when the job cannot go on.
pub static STOP: AtomicBool = AtomicBool::new(false);

pub enum Ending {
    Exited(ExitStatus),
    TimedOut,
    TooMuchOutput,
    Stopped,
}

pub struct Finished {
    pub ending: Ending,
    /// Empty if there was too much.
    pub stdout: io::Result<SpooledTempFile>,
    /// Only its end.
    pub stderr: Vec<u8>,
}

/// A flag that Ctrl-C sets from now on, as does a request to terminate.
pub fn listen_for_stop() -> Result<&'static AtomicBool, Error> {
    ctrlc::set_handler(|| STOP.store(true, Ordering::Relaxed))
        .map_err(|error| Error::new(format!("cannot listen for Ctrl-C: {error}")))?;
    Ok(&STOP)
}

/// Setting `stop` ends the agent early.
pub fn run(
    command: &[OsString],
    trial: u64,
    timeout: Option<Duration>,
    stop: &AtomicBool,
) -> io::Result<Finished> {
    let (program, arguments) = command.split_first().ok_or(io::ErrorKind::InvalidInput)?;
    let mut command = Command::new(program);
    command.args(arguments).env("TRAJC_TRIAL", trial.to_string());
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    let mut family = Family(command.spawn()?);
    let stdout = Drain::new(family.0.stdout.take(), Output::add)?;
    let stderr = Drain::new(family.0.stderr.take(), keep_end)?;

    let started = Instant::now();
    let ending = loop {
        match family.0.try_wait()? {
            _ if stop.load(Ordering::Relaxed) => break Ending::Stopped,
            _ if lock(&stdout.kept).is_too_long() => break Ending::TooMuchOutput,
            Some(status) => break Ending::Exited(status),
            None if timeout.is_some_and(|timeout| started.elapsed() >= timeout) => {
                break Ending::TimedOut;
            }
            None => thread::sleep(POLL),
        }
    };
    if !matches!(ending, Ending::Exited(_)) {
        family.signal(false);
    }
    // A process left in the background may hold the pipes open for ever.
    let deadline = Instant::now() + GRACE;
    while !(stdout.thread.is_finished() && stderr.thread.is_finished()) && Instant::now() < deadline
    {
        thread::sleep(POLL);
    }
    drop(family);
    let stdout = stdout.take();
    // The last bytes may have been drained after the agent exited.
    let is_too_long = matches!(ending, Ending::Exited(_)) && stdout.is_too_long();
    let ending = if is_too_long { Ending::TooMuchOutput } else { ending };
    Ok(Finished { ending, stdout: stdout.file, stderr: stderr.take() })
}

/// The agent and its descendants. They are killed when this is dropped.
struct Family(Child);

impl Family {
    #[cfg(unix)]
    fn signal(&mut self, kill: bool) {
        use rustix::process::{Pid, Signal, kill_process_group};
        // It fails if they have all gone already.
        let _ = kill_process_group(
            Pid::from_child(&self.0),
            if kill { Signal::KILL } else { Signal::TERM },
        );
    }

    #[cfg(not(unix))]
    fn signal(&mut self, _kill: bool) {
        let _ = self.0.kill();
    }
}

impl Drop for Family {
    fn drop(&mut self) {
        self.signal(true);
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

/// All that the agent has printed, or nothing once that is past the limit.
struct Output {
    file: io::Result<SpooledTempFile>,
    length: usize,
}

impl Default for Output {
    fn default() -> Self {
        Self { file: Ok(tempfile::spooled_tempfile(BYTES_IN_MEMORY)), length: 0 }
    }
}

impl Output {
    fn add(&mut self, bytes: &[u8]) {
        self.length = self.length.saturating_add(bytes.len());
        if self.is_too_long() {
            self.file = Self::default().file;
        } else if let Ok(file) = &mut self.file
            && let Err(error) = file.write_all(bytes)
        {
            self.file = Err(error);
        }
    }

    fn is_too_long(&self) -> bool {
        self.length > MAX_RUN_BYTES
    }
}

fn keep_end(kept: &mut Vec<u8>, bytes: &[u8]) {
    kept.extend(bytes);
    kept.drain(..kept.len().saturating_sub(STDERR_KEPT));
}

/// Empties a pipe on a thread of its own, so that the agent never blocks on it.
struct Drain<T> {
    kept: Arc<Mutex<T>>,
    thread: JoinHandle<()>,
}

impl<T: Default + Send + 'static> Drain<T> {
    fn new(pipe: Option<impl Read + Send + 'static>, keep: fn(&mut T, &[u8])) -> io::Result<Self> {
        let (mut pipe, kept) = (pipe.ok_or(io::ErrorKind::BrokenPipe)?, Arc::<Mutex<T>>::default());
        let shared = Arc::clone(&kept);
        let thread = thread::Builder::new().spawn(move || {
            let mut buffer = vec![0; 64 << 10];
            loop {
                match pipe.read(&mut buffer) {
                    Ok(read @ 1..) => keep(&mut lock(&shared), &buffer[..read]),
                    Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                    _ => return,
                }
            }
        })?;
        Ok(Self { kept, thread })
    }

    fn take(self) -> T {
        std::mem::take(&mut lock(&self.kept))
    }
}

pub fn lock<T>(mutex: &Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
