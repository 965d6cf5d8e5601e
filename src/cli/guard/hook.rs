//! `trajc guard hook`. The host runs a call if its hook fails, so no failure may leave this file.

use std::ffi::{OsStr, OsString};
use std::io::IsTerminal;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use clap::ValueEnum;
use trajc::{Hook, HookEvent, HookHost, Host};

use super::hook_command::{Paths, quote};
use super::meta::Meta;
use super::spec_copy::{self, Enforced};
use crate::cli::spec_file::{self, Source};
use crate::cli::{Error, Exit, terminal};

/// Enforce a spec as a hook of Claude Code, Codex or Gemini CLI.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    #[command(flatten)]
    source: Source,
    /// The folder of the sessions' journals [default: trajc in the user's state folder]
    #[arg(long, value_name = "DIR")]
    state: Option<PathBuf>,
    #[command(flatten)]
    meta: Meta,
    #[command(flatten)]
    leniency: Leniency,
    /// The coding agent [default: told by each event; claude-code for --print-settings]
    #[arg(long)]
    host: Option<HostName>,
    /// Print the block to paste into the agent's settings
    #[arg(long)]
    print_settings: bool,
    /// Print no path of this machine, so that the settings can be committed
    #[arg(long, requires = "print_settings")]
    portable: bool,
}

#[derive(ValueEnum, Clone, Copy)]
enum HostName {
    #[value(alias = "claude")]
    ClaudeCode,
    Codex,
    #[value(alias = "gemini")]
    GeminiCli,
}

impl From<HostName> for HookHost {
    fn from(name: HostName) -> Self {
        match name {
            HostName::ClaudeCode => Self::ClaudeCode,
            HostName::Codex => Self::Codex,
            HostName::GeminiCli => Self::GeminiCli,
        }
    }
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
                        trajc guard hook agent.traj --host codex --portable --print-settings\n  \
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
        return Err(Error::hinted("this command is for a coding agent to run", hint));
    }
    answer(arguments.host, arguments.leniency, move |event| respond(&arguments, event))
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
    let leniency = Leniency { shadow: has("--shadow"), fail_open: has("--fail-open") };
    Some(answer(None, leniency, |_| Err(error)))
}

/// Reads the event and prints the reply, even if `respond` fails, panics or hangs.
fn answer(
    host: Option<HostName>,
    leniency: Leniency,
    respond: impl FnOnce(&HookEvent) -> Result<Option<String>, Error> + Send + 'static,
) -> Result<Exit, Error> {
    let Some(event) = HookEvent::read_from(host.map(Into::into), std::io::stdin()).map(Arc::new)
    else {
        return Ok(Exit::Success);
    };
    if let Some(reason) = leniency.hook().block_unknown(&event) {
        terminal::report(&Error::new(reason));
        return Ok(Exit::Blocked);
    }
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

fn respond(arguments: &Arguments, event: &HookEvent) -> Result<Option<String>, Error> {
    let (hook, state) = (arguments.leniency.hook(), state_folder(arguments)?);
    let with_meta = |spec| arguments.meta.add_to(spec);
    match spec_copy::compile(&arguments.source, &state) {
        Enforced::Current(spec) => Ok(hook.answer(event, Some(&with_meta(spec)), &state)?),
        Enforced::Earlier(spec, error) => {
            Ok(hook.answer_by_earlier_spec(event, &with_meta(spec), &error, &state)?)
        }
        Enforced::Nothing(error) => {
            // Events are recorded all the same.
            hook.answer(event, None, &state)?;
            Err(error)
        }
    }
}

fn state_folder(arguments: &Arguments) -> Result<PathBuf, Error> {
    let default = || Some(dirs::state_dir().or_else(dirs::data_local_dir)?.join("trajc"));
    let folder = arguments.state.clone().or_else(default);
    folder.ok_or_else(|| Error::hinted("this user has no state folder", "name one with `--state`"))
}

fn print_settings(arguments: &Arguments, program: &OsStr) -> Result<Exit, Error> {
    let Source { spec, rules } = &arguments.source;
    let compiled = spec_file::compile(rules, spec.as_ref());
    if spec.is_none() && arguments.portable && !compiled.files.is_empty() {
        let message = "portable settings cannot name the files that `-e` uses";
        return Err(Error::hinted(message, "put the rules in a file"));
    }
    if let Some(path) = compiled.files.iter().find(|path| spec.is_none() && path.is_relative()) {
        let message = format!("the hook would not find {} from another folder", path.display());
        return Err(Error::hinted(message, "use its full path, or put the rules in a file"));
    }
    terminal::warnings(&arguments.meta.add_to(compiled.spec()?).unenforced(Host::Hook));
    let host = arguments.host.map(HookHost::from).unwrap_or_default();
    let paths = if arguments.portable { Paths::portable(host)? } else { Paths::Absolute };
    let mut words = vec![paths.program(program)?, "guard".into(), "hook".into()];
    words.extend(spec.as_deref().map(|spec| paths.word(spec)).transpose()?);
    for rules in rules {
        words.extend(["-e".into(), quote(rules)?]);
    }
    if let Some(state) = &arguments.state {
        words.extend(["--state".into(), paths.word(state)?]);
    }
    for word in arguments.meta.words() {
        words.push(quote(&word)?);
    }
    if let Some(name) = arguments.host.and_then(|name| name.to_possible_value()) {
        words.extend(["--host".into(), name.get_name().into()]);
    }
    let Leniency { shadow, fail_open } = arguments.leniency;
    words.extend(shadow.then(|| "--shadow".into()));
    words.extend(fail_open.then(|| "--fail-open".into()));
    let settings = arguments.leniency.hook().settings_for(host, &words.join(" "), 3 * PATIENCE);
    terminal::print_data(&format!("{settings}\n"))?;
    Ok(Exit::Success)
}
