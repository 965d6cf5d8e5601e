//! `trajc guard mcp`: the server's process, and a thread for the lines in each direction.

use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::PathBuf;
use std::process::{Child, ChildStdin, ChildStdout, Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use clap::builder::NonEmptyStringValueParser;
use trajc::{Host, MAX_RUN_BYTES, McpProxy};

use super::meta::Meta;
use crate::cli::spec_file::Source;
use crate::cli::{Error, Exit, child, terminal};

/// Enforce a spec in front of an MCP server that speaks over standard input and output.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    #[command(flatten)]
    source: Source,
    /// The client's name for the server, for rules about `mcp__NAME__tool`
    #[arg(long)]
    name: Option<String>,
    #[command(flatten)]
    meta: Meta,
    /// Keep a journal in this folder, and go on from it after a restart
    #[arg(long, value_name = "DIR")]
    state: Option<PathBuf>,
    /// The name of the journal's run [default: mcp, or mcp-NAME with --name]
    #[arg(long, value_name = "ID", requires = "state", value_parser = NonEmptyStringValueParser::new())]
    session: Option<String>,
    /// The server's program and its arguments
    #[arg(last = true, required = true, value_name = "SERVER")]
    server: Vec<OsString>,
}

impl Arguments {
    /// MCP over standard input has no sessions, so only the command line can name one.
    fn session(&self) -> String {
        let of_server = || self.name.as_ref().map(|name| format!("mcp-{name}"));
        self.session.clone().or_else(of_server).unwrap_or_else(|| "mcp".to_owned())
    }
}

const EXAMPLES: &str = "Examples:\n  trajc guard mcp agent.traj -- python server.py\n  \
                        trajc guard mcp agent.traj --state journals --session monday -- python server.py";

/// How long a server gets to exit, and its last words to arrive.
const GRACE: Duration = Duration::from_secs(2);
const POLL: Duration = Duration::from_millis(20);

struct Shared {
    proxy: Mutex<McpProxy>,
    /// A line is on its way to a client that may be slow to read.
    is_relaying: AtomicBool,
}

impl Shared {
    fn with<T>(&self, action: impl FnOnce(&mut McpProxy) -> T) -> T {
        let mut proxy = self.proxy.lock().unwrap_or_else(PoisonError::into_inner);
        let outcome = action(&mut proxy);
        terminal::warnings(&proxy.take_warnings());
        outcome
    }
}

pub fn run(arguments: &Arguments) -> Result<Exit, Error> {
    let spec = arguments.meta.add_to(arguments.source.compile()?);
    terminal::warnings(&spec.unenforced(Host::Proxy));
    let mut proxy = McpProxy::new(&spec, arguments.name.as_deref())?;
    if let Some(journals) = &arguments.state {
        proxy = proxy.with_journal(journals, &arguments.session())?;
    }
    terminal::warnings(&proxy.take_warnings());
    let shared = Arc::new(Shared { proxy: Mutex::new(proxy), is_relaying: AtomicBool::new(false) });
    let stop = child::listen_for_stop()?;
    let status = serve(&arguments.server, &shared, stop).map_err(|error| {
        let program = arguments.server.first().map(|program| program.display().to_string());
        Error::new(format!("cannot run the server `{}`: {error}", program.unwrap_or_default()))
    })?;
    terminal::warnings(&shared.with(McpProxy::finish));
    Ok(match status.code() {
        _ if stop.load(Ordering::Relaxed) => Exit::Interrupted,
        Some(0) => Exit::Success,
        code => {
            terminal::warn(&format!("the server ended with {status}"));
            code.and_then(|code| code.try_into().ok()).map_or(Exit::Unable, Exit::Inherited)
        }
    })
}

fn serve(command: &[OsString], shared: &Arc<Shared>, stop: &AtomicBool) -> io::Result<ExitStatus> {
    let (program, arguments) = command.split_first().ok_or(io::ErrorKind::InvalidInput)?;
    let mut server = Command::new(program)
        .args(arguments)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()?;
    let (input, output) =
        server.stdin.take().zip(server.stdout.take()).ok_or(io::ErrorKind::BrokenPipe)?;
    spawn(shared, move |shared| relay_requests(shared, input))?;
    let answers = spawn(shared, move |shared| relay_answers(shared, output))?;

    let mut is_running = || !matches!(server.try_wait(), Ok(Some(_)));
    while is_running() && !answers.is_finished() && !stop.load(Ordering::Relaxed) {
        thread::sleep(POLL);
    }
    let status = wind_up(&mut server, stop.load(Ordering::Relaxed))?;
    // A process that the server left behind may hold its output open for ever.
    let mut quiet_since = Instant::now();
    while !answers.is_finished() && quiet_since.elapsed() < GRACE && !stop.load(Ordering::Relaxed) {
        if shared.is_relaying.load(Ordering::Relaxed) {
            quiet_since = Instant::now();
        }
        thread::sleep(POLL);
    }
    Ok(status)
}

fn wind_up(server: &mut Child, at_once: bool) -> io::Result<ExitStatus> {
    #[cfg(unix)]
    if at_once && server.try_wait()?.is_none() {
        use rustix::process::{Pid, Signal, kill_process};
        kill_process(Pid::from_child(server), Signal::TERM)?;
    }
    let started = Instant::now();
    while server.try_wait()?.is_none() && started.elapsed() < GRACE {
        thread::sleep(POLL);
    }
    server.kill().and_then(|()| server.wait())
}

fn spawn(
    shared: &Arc<Shared>,
    relay: impl FnOnce(&Shared) -> io::Result<()> + Send + 'static,
) -> io::Result<JoinHandle<()>> {
    let shared = Arc::clone(shared);
    thread::Builder::new().spawn(move || match relay(&shared) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            terminal::report(&Error::new(format!("cannot pass a message on: {error}")));
        }
        _ => {}
    })
}

/// Its end closes the server's input, which is how a client asks a server to exit.
fn relay_requests(shared: &Shared, mut server: ChildStdin) -> io::Result<()> {
    each_line(io::stdin().lock(), |line| {
        let routing = shared.with(|proxy| proxy.hear_client(line));
        routing.to_client.map_or(Ok(()), |reply| to_client(reply.as_bytes()))?;
        routing.to_server.map_or(Ok(()), |line| server.write_all(&line))
    })
}

fn relay_answers(shared: &Shared, server: ChildStdout) -> io::Result<()> {
    each_line(BufReader::new(server), |line| {
        shared.is_relaying.store(true, Ordering::Relaxed);
        // The outcome comes first: the client's next call may depend on it.
        shared.with(|proxy| proxy.hear_server(line));
        let sent = to_client(line);
        shared.is_relaying.store(false, Ordering::Relaxed);
        sent
    })
}

fn to_client(line: &[u8]) -> io::Result<()> {
    let mut client = io::stdout().lock();
    client.write_all(line).and_then(|()| client.flush())
}

fn each_line(
    mut reader: impl BufRead,
    mut visit: impl FnMut(&[u8]) -> io::Result<()>,
) -> io::Result<()> {
    loop {
        let mut line = Vec::new();
        match (&mut reader).take(MAX_RUN_BYTES as u64).read_until(b'\n', &mut line)? {
            0 => return Ok(()),
            MAX_RUN_BYTES => {
                let limit = MAX_RUN_BYTES >> 20;
                return Err(io::Error::other(format!("it is past the limit of {limit} MB")));
            }
            _ => visit(&line)?,
        }
    }
}
