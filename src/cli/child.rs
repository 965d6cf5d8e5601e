//! Runs the agent once, and makes sure that nothing it started outlives it.

use std::ffi::OsString;
use std::io::{self, Read};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use super::Error;
use trajc::MAX_RUN_BYTES;

/// How long a process gets to tidy up, and its pipes to drain.
const GRACE: Duration = Duration::from_secs(1);
const POLL: Duration = Duration::from_millis(5);
const STDERR_KEPT: usize = 8 << 10;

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
    pub stdout: Vec<u8>,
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
    let stdout = Drain::new(family.0.stdout.take(), MAX_RUN_BYTES)?;
    let stderr = Drain::new(family.0.stderr.take(), STDERR_KEPT)?;

    let started = Instant::now();
    let ending = loop {
        match family.0.try_wait()? {
            _ if stop.load(Ordering::Relaxed) => break Ending::Stopped,
            _ if stdout.overflowed() => break Ending::TooMuchOutput,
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
    Ok(Finished { ending, stdout: stdout.take(), stderr: stderr.take() })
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

/// Empties a pipe on a thread of its own, so that the agent never blocks on it.
struct Drain {
    /// The latest bytes, and whether earlier ones were dropped.
    kept: Arc<Mutex<(Vec<u8>, bool)>>,
    thread: JoinHandle<()>,
}

impl Drain {
    fn new(pipe: Option<impl Read + Send + 'static>, most: usize) -> io::Result<Self> {
        let (mut pipe, kept) =
            (pipe.ok_or(io::ErrorKind::BrokenPipe)?, Arc::new(Mutex::new((Vec::new(), false))));
        let shared = Arc::clone(&kept);
        let thread = thread::Builder::new().spawn(move || {
            let mut buffer = vec![0; 64 << 10];
            loop {
                let read = match pipe.read(&mut buffer) {
                    Ok(read @ 1..) => read,
                    Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                    _ => return,
                };
                let (bytes, overflowed) = &mut *lock(&shared);
                if bytes.len() + read > most {
                    bytes.drain(..bytes.len().saturating_sub(most / 2));
                    *overflowed = true;
                }
                bytes.extend(&buffer[..read]);
            }
        })?;
        Ok(Self { kept, thread })
    }

    fn overflowed(&self) -> bool {
        lock(&self.kept).1
    }

    fn take(self) -> Vec<u8> {
        std::mem::take(&mut lock(&self.kept).0)
    }
}

fn lock<T>(mutex: &Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
