//! Why a job could not be done. A rule that fails is a result, and no error.

mod infer;

use std::path::PathBuf;
use std::{fmt, io};

pub use self::infer::InferError;
use crate::diagnostic::CompileError;
use crate::limits;
use crate::text::{list, plural, printable, shorten};
use crate::trace::ReadError;

/// Why a job could not be done. `Display` is safe to print, and names no flag of any host.
///
/// ```
/// use trajc::{Error, Spec, Traces};
///
/// let traces = Traces::new().text("runs.jsonl", "{\"trajectory\": []}\n{\"trajectory\": 7}");
/// let Err(Error::Trace(error)) = Spec::compile("never refund")?.check_all(traces) else { panic!() };
/// assert_eq!((error.file(), error.line()), (Some("runs.jsonl"), Some(2)));
/// # Ok::<(), Error>(())
/// ```
#[derive(Debug)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's text says what its fields are")]
pub enum Error {
    /// The spec does not compile.
    Compile(CompileError),
    /// A file or folder could not be used for `action`, such as "read the spec".
    #[non_exhaustive]
    Io { action: &'static str, path: Option<PathBuf>, source: io::Error },
    /// The file that should be a spec is JSON.
    SpecIsJson(PathBuf),
    /// The spec at `path` is not text, from `line` on.
    #[non_exhaustive]
    SpecIsNotText { path: PathBuf, line: usize },
    /// A run, a line or a whole trace could not be read.
    Trace(ReadError),
    /// A folder of traces has no file.
    EmptyFolder(PathBuf),
    /// The traces have no run.
    NoRuns,
    /// The filters left out all these `runs`. Each is given with the runs that passed it.
    #[non_exhaustive]
    AllLeftOut { runs: u64, filters: Vec<(String, u64)> },
    /// The sides of a diff have cases in common, and the filters kept none of them on both.
    NoSharedCaseLeft,
    /// The run at this place has no case id, so a diff cannot match it.
    NoCaseId(String),
    /// The sides of a diff have no case in common. Each field is one of that side's ids.
    #[non_exhaustive]
    NoSharedCase { baseline: String, candidate: String },
    /// The side of a diff that was [given](crate::Traces::named) this `name` could not be read.
    #[non_exhaustive]
    InSide { name: String, error: Box<Self> },
    /// This text should say what to group runs by.
    NotAFact(String),
    /// This fact has more values than a check can have groups.
    TooManyGroups(String),
    /// Counts were made for another spec, with other options, or by another release.
    ForeignCounts,
    /// The spec has no rule called `name`. `offered` is the nearest, or else the first few.
    #[non_exhaustive]
    NoSuchRule { name: String, offered: Vec<String> },
    /// No run has this `name` and `trial`. `offered` has the names of some that there are.
    #[non_exhaustive]
    NoSuchRun { name: Option<String>, trial: Option<u64>, offered: Vec<String> },
    /// The list of known failures called `name` is damaged, or of a later release.
    #[non_exhaustive]
    KnownFailures { name: String, line: Option<usize>, cause: String },
    /// There is no spec to infer.
    Infer(InferError),
    /// The spec has this tool of a named MCP server, and the proxy's server has no name.
    UnnamedServer(String),
    /// A hook's input is not JSON, or else lacks this key.
    HookInput(Option<&'static str>),
    /// A hook was sent an event with this name, which it does not know and which proposes a call.
    UnknownHookEvent(String),
    /// The journal at `path` is damaged at `line`.
    #[non_exhaustive]
    Journal { path: PathBuf, line: usize, cause: String },
    /// The caller asked to stop.
    Cancelled,
}

impl Error {
    pub(crate) fn io(action: &'static str, path: impl Into<PathBuf>, source: io::Error) -> Self {
        Self::Io { action, path: Some(path.into()), source }
    }

    /// What to do about it, where that is the same in every host.
    pub fn hint(&self) -> Option<String> {
        let hint = match self {
            Self::InSide { error, .. } => return error.hint(),
            Self::SpecIsJson(path) if path.extension().is_some_and(|it| it == "traj") => {
                "SWE-agent's `.traj` files are traces that just share the ending; a spec is rules such as `a < b`"
            }
            Self::SpecIsNotText { .. } => "save the spec as UTF-8",
            Self::NotAFact(_) => {
                "give `file`, or a fact with one value, such as `meta.model`, `grade` or `case`"
            }
            Self::TooManyGroups(_) => "group by a fact with fewer values, or check fewer runs",
            Self::NoCaseId(_) => "give each run a `case_id`, `task_id` or `id`",
            Self::NoSharedCase { baseline, candidate } => &format!(
                "the baseline has ids such as `{baseline}`, and the candidate `{candidate}`"
            ),
            Self::NoSuchRule { offered, .. } if !offered.is_empty() => {
                &format!("it has `{}`", offered.join("`, `"))
            }
            Self::NoSuchRun { offered, .. } => &format!("the first are `{}`", offered.join("`, `")),
            Self::Journal { .. } => {
                "mend that line, or move the file away to start the session's run afresh"
            }
            _ => return None,
        };
        Some(printable(hint).into_owned())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let message: &str = match self {
            Self::Compile(error) => return error.fmt(f),
            Self::Trace(error) => return error.fmt(f),
            Self::Infer(error) => return error.fmt(f),
            Self::InSide { name, error } => return write!(f, "{}: {error}", printable(name)),
            Self::Io { action, path: Some(path), source } => {
                &format!("cannot {action} {}: {source}", path.display())
            }
            Self::Io { action, path: None, source } => &format!("cannot {action}: {source}"),
            Self::SpecIsJson(path) => &format!("{} is JSON, not a spec", path.display()),
            Self::SpecIsNotText { path, line } => {
                &format!("{}:{line}: this is not UTF-8 text", path.display())
            }
            Self::EmptyFolder(path) => {
                &format!("{}: the folder is empty, so there is nothing to check", path.display())
            }
            Self::NoRuns => "no run could be read, so there is nothing to check",
            Self::AllLeftOut { runs, filters } => {
                let held = filters.iter().map(|(text, held)| match held {
                    0 => format!("`{}` holds for none", shorten(text, 200)),
                    _ => format!("`{}` holds for {held}", shorten(text, 200)),
                });
                let (read, held) = (plural(*runs, "run"), list(held, "and"));
                &format!("the filter leaves nothing to check: of {read} read, {held}")
            }
            Self::NoSharedCaseLeft => {
                "the filter keeps no case on both sides, so there is nothing to compare"
            }
            Self::NoCaseId(place) => &format!("{place}: this run has no case id to match it by"),
            Self::NoSharedCase { .. } => {
                "the two sides have no case in common, so there is nothing to compare"
            }
            Self::NotAFact(text) => &format!("runs cannot be grouped by `{}`", shorten(text, 80)),
            Self::TooManyGroups(by) => {
                &format!("`{by}` has more than {} values, the limit on groups", limits::GROUPS)
            }
            Self::ForeignCounts => {
                "these counts are of another spec, other options or another release"
            }
            Self::NoSuchRule { name, .. } => &format!("the spec has no rule `{name}`"),
            Self::NoSuchRun { name, trial: Some(trial), .. } => {
                let of = name.as_ref().map(|name| format!(" of `{name}`")).unwrap_or_default();
                &format!("no run{of} has the trial number {trial}")
            }
            Self::NoSuchRun { name, .. } => {
                &format!("no run has the case id or the place `{}`", name.as_deref().unwrap_or(""))
            }
            Self::KnownFailures { name, line, cause } => {
                let line = line.map(|line| format!(":{line}")).unwrap_or_default();
                &format!("{name}{line}: this cannot be read as a list of known failures: {cause}")
            }
            Self::UnnamedServer(tool) => {
                &format!("`{tool}` names a server, and this one has no name")
            }
            Self::HookInput(None) => "the hook's input is not JSON, or is past a limit",
            Self::HookInput(Some(key)) => &format!("the hook's input has no `{key}`"),
            Self::UnknownHookEvent(name) => &format!(
                "the event `{name}` seems to propose a call, and this hook cannot judge it; \
                 check the hook's settings and its `--host`"
            ),
            Self::Journal { path, line, cause } => {
                &format!("the journal is damaged: {}:{line}: {cause}", path.display())
            }
            Self::Cancelled => "the job was cancelled",
        };
        f.write_str(&printable(message))
    }
}

impl std::error::Error for Error {}

impl From<CompileError> for Error {
    fn from(error: CompileError) -> Self {
        Self::Compile(error)
    }
}

impl From<ReadError> for Error {
    fn from(error: ReadError) -> Self {
        Self::Trace(error)
    }
}

impl From<InferError> for Error {
    fn from(error: InferError) -> Self {
        Self::Infer(error)
    }
}
