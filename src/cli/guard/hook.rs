//! `trajc guard hook`. The host runs a call if its hook fails, so no failure may leave this file.

use std::ffi::{OsStr, OsString};
use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use trajc::{Hook, HookEvent, Host};

use crate::cli::spec_file::{self, Source};
use crate::cli::{Error, Exit, terminal};

/// Enforce a spec as a Claude Code hook, which gets one event on standard input.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    #[command(flatten)]
    source: Source,
    /// The folder of the sessions' journals [default: trajc in the user's state folder]
    #[arg(long, value_name = "DIR")]
    state: Option<PathBuf>,
    #[command(flatten)]
    leniency: Leniency,
    /// Print the block to paste into .claude/settings.json
    #[arg(long)]
    print_settings: bool,
}

#[derive(clap::Args, Clone, Copy)]
struct Leniency {
    /// Record what would be denied, and deny nothing
    #[arg(long)]
    shadow: bool,
    /// Let calls run while the spec or the journal is unusable
    #[arg(long)]
    fail_open: bool,
}

const EXAMPLES: &str = "Examples:\n  trajc guard hook agent.traj --print-settings\n  \
                        trajc guard hook agent.traj --shadow --state journals --print-settings";

/// Well under the host's time-out, which would let the call run.
const PATIENCE: Duration = Duration::from_secs(10);
const STACK_BYTES: usize = 8 << 20;

impl Leniency {
    fn hook(self) -> Hook {
        Hook::new().shadow(self.shadow).fail_open(self.fail_open)
    }
}

pub fn run(arguments: Arguments, program: &OsStr) -> Result<Exit, Error> {
    if arguments.print_settings {
        return print_settings(&arguments, program);
    }
    if std::io::stdin().is_terminal() {
        let hint = "to set it up, add `--print-settings`";
        return Err(Error::hinted("this command is for Claude Code to run", hint));
    }
    answer(arguments.leniency, move |event| respond(&arguments, event))
}

/// For a command line that does not parse. If it is a hook's, the call must not slip through.
pub fn misused(words: &[OsString], usage: &clap::Error) -> Option<Result<Exit, Error>> {
    let is_hook = words.get(1..3).is_some_and(|command| command == ["guard", "hook"]);
    let has = |flag: &str| words.iter().any(|word| word == flag);
    if !is_hook || has("--print-settings") || std::io::stdin().is_terminal() {
        return None;
    }
    let usage = usage.to_string();
    let cause = usage.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
    let error = Error::new(cause.split_whitespace().collect::<Vec<_>>().join(" "));
    Some(answer(Leniency { shadow: has("--shadow"), fail_open: has("--fail-open") }, |_| {
        Err(error)
    }))
}

/// Reads the event and prints the reply, even if `respond` fails, panics or hangs.
fn answer(
    leniency: Leniency,
    respond: impl FnOnce(&HookEvent) -> Result<Option<String>, Error> + Send + 'static,
) -> Result<Exit, Error> {
    let Some(event) = HookEvent::read(std::io::stdin()).map(Arc::new) else {
        return Ok(Exit::Success);
    };
    let ((sender, receiver), sent) = (mpsc::channel(), Arc::clone(&event));
    let work = move || sender.send(respond(&sent));
    // A thread that cannot start drops its sender, as one that panics does.
    let _ = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(work);
    let reply = receiver.recv_timeout(PATIENCE).unwrap_or_else(|error| {
        Err(Error::new(match error {
            RecvTimeoutError::Timeout => {
                "it timed out; another process may hold the journal's lock"
            }
            RecvTimeoutError::Disconnected => "it crashed",
        }))
    });
    let reply = reply.unwrap_or_else(|error| {
        terminal::report(&error);
        leniency.hook().answer_failure(&event, &error)
    });
    if let Some(json) = reply {
        terminal::print_data(&format!("{json}\n"))?;
    }
    Ok(Exit::Success)
}

/// While the spec is broken, events are recorded all the same.
fn respond(arguments: &Arguments, event: &HookEvent) -> Result<Option<String>, Error> {
    let (spec, hook) = (arguments.source.compile(), arguments.leniency.hook());
    let reply = hook.answer(event, spec.as_ref().ok(), &state_folder(arguments)?)?;
    spec.map(|_| reply)
}

fn state_folder(arguments: &Arguments) -> Result<PathBuf, Error> {
    let default = || Some(dirs::state_dir().or_else(dirs::data_local_dir)?.join("trajc"));
    let folder = arguments.state.clone().or_else(default);
    folder.ok_or_else(|| Error::hinted("this user has no state folder", "name one with `--state`"))
}

/// Paths are absolute, since the hook runs in whatever folder the agent has moved to.
fn print_settings(arguments: &Arguments, program: &OsStr) -> Result<Exit, Error> {
    let Source { spec, rules } = &arguments.source;
    let compiled = spec_file::compile(rules, spec.as_ref());
    if let Some(path) = compiled.files.iter().find(|path| spec.is_none() && path.is_relative()) {
        let message = format!("the hook would not find {} from another folder", path.display());
        return Err(Error::hinted(message, "use its full path, or put the rules in a file"));
    }
    terminal::warnings(&compiled.spec()?.unenforced(Host::Hook));
    let mut words = vec![absolute(&locate(program))?, "guard".into(), "hook".into()];
    words.extend(arguments.source.spec.as_deref().map(absolute).transpose()?);
    words.extend(arguments.source.rules.iter().flat_map(|rules| ["-e".into(), rules.clone()]));
    if let Some(state) = &arguments.state {
        words.extend(["--state".into(), absolute(state)?]);
    }
    let Leniency { shadow, fail_open } = arguments.leniency;
    words.extend(shadow.then(|| "--shadow".into()));
    words.extend(fail_open.then(|| "--fail-open".into()));
    let command = shlex::try_join(words.iter().map(String::as_str))
        .map_err(|error| Error::new(format!("cannot write the hook's command: {error}")))?;
    let settings = arguments.leniency.hook().settings(&command, 3 * PATIENCE);
    terminal::print_data(&format!("{settings}\n"))?;
    Ok(Exit::Success)
}

/// Not `current_exe`, which is the interpreter where the Python package has installed the command.
fn locate(program: &OsStr) -> PathBuf {
    which::which(program).or_else(|_| std::env::current_exe()).unwrap_or_else(|_| program.into())
}

fn absolute(path: &Path) -> Result<String, Error> {
    let text = std::path::absolute(path).ok().and_then(|path| path.to_str().map(str::to_owned));
    text.ok_or_else(|| Error::new(format!("cannot write {} as a full path", path.display())))
}
