//! What to read, and how.

use std::fmt;
use std::io::{Cursor, Read};
use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use super::files::{Input, Source};
use super::filter::Filter;
use crate::trace::{Cases, ReadOptions};
use crate::warning::Warning;

/// Files, folders and streams of runs, in any format, and how to read them.
///
/// ```
/// use std::ops::ControlFlow;
///
/// let traces = trajc::Traces::new()
///     .path("examples/support/runs.jsonl")
///     .text("extra", r#"{"trajectory": ["lookup"]}"#)
///     .skip_bad(true)
///     .on_warning(|warning| eprintln!("{warning}"))
///     .on_progress(|_| ControlFlow::Continue(()));
/// assert_eq!(trajc::Spec::compile("steps <= 50")?.check_all(traces)?.runs, 13);
/// # Ok::<(), trajc::Error>(())
/// ```
#[derive(Default)]
#[must_use]
pub struct Traces {
    pub(super) sources: Vec<Source>,
    pub(super) options: ReadOptions,
    pub(super) cases: Option<Cases>,
    pub(super) filters: Vec<Filter>,
    pub(super) skip_bad: bool,
    pub(super) threads: Option<NonZeroUsize>,
    pub(super) except: Option<Callback<Path, bool>>,
    pub(super) on_progress: Option<Callback<Progress, ControlFlow<()>>>,
    on_warning: Option<Callback<Warning, ()>>,
    pub(crate) given_name: Option<String>,
}

type Callback<In, Out> = Box<dyn Fn(&In) -> Out + Send + Sync>;

/// How far reading has come.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress {
    /// The bytes read so far, as they are stored.
    pub bytes: u64,
    /// All the bytes, unless a stream is among the traces.
    pub total_bytes: Option<u64>,
}

impl Traces {
    /// No traces yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a file with those of its sub-agents, or a folder with its subfolders in order of name.
    pub fn path(mut self, path: impl Into<PathBuf>) -> Self {
        self.sources.push(Source::Path(path.into()));
        self
    }

    /// Adds a stream, which reports will call `name`.
    pub fn stream(mut self, name: impl Into<String>, reader: impl Read + Send + 'static) -> Self {
        self.sources.push(Source::Open(Input::stream(name.into(), Box::new(reader), None)));
        self
    }

    /// Adds a file's content, which reports will call `name`.
    pub fn text(mut self, name: impl Into<String>, text: impl Into<Vec<u8>>) -> Self {
        let text = text.into();
        let (size, reader) = (text.len() as u64, Box::new(Cursor::new(text)));
        self.sources.push(Source::Open(Input::stream(name.into(), reader, Some(size))));
        self
    }

    /// Sets what a diff calls this side, in its report and in [`Error::InSide`](crate::Error::InSide).
    pub fn named(self, name: impl Into<String>) -> Self {
        Self { given_name: Some(name.into()), ..self }
    }

    /// Leaves out the files in a folder for which `is_left_out` holds, beside any left out already.
    pub fn except(mut self, is_left_out: impl Fn(&Path) -> bool + Send + Sync + 'static) -> Self {
        let earlier = self.except.take();
        let is_left_out =
            move |path: &Path| is_left_out(path) || earlier.as_ref().is_some_and(|it| it(path));
        Self { except: Some(Box::new(is_left_out)), ..self }
    }

    /// Sets what a run is, and its format.
    pub fn options(self, options: ReadOptions) -> Self {
        Self { options, ..self }
    }

    /// Joins each run to its case's record, and warns of a run that has none. [`Cases`] has an example.
    pub fn cases(self, cases: Cases) -> Self {
        Self { cases: Some(cases), ..self }
    }

    /// Keeps only the runs that pass this filter, and any others. [`Filter`] has an example.
    pub fn filter(mut self, filter: Filter) -> Self {
        self.filters.push(filter);
        self
    }

    /// Passes over runs that cannot be read, and counts them.
    pub fn skip_bad(self, skip_bad: bool) -> Self {
        Self { skip_bad, ..self }
    }

    /// Sets the number of threads, which changes no result. By default there is one for each core.
    pub fn threads(self, threads: NonZeroUsize) -> Self {
        Self { threads: Some(threads), ..self }
    }

    /// Calls `tell` now and then, on any thread. A `Break` ends the job with
    /// [`Error::Cancelled`](crate::Error::Cancelled).
    pub fn on_progress(
        self,
        tell: impl Fn(&Progress) -> ControlFlow<()> + Send + Sync + 'static,
    ) -> Self {
        Self { on_progress: Some(Box::new(tell)), ..self }
    }

    /// Calls `tell`, once reading has ended, with each warning that is not in the job's result:
    /// what was skipped and, where the result has no warnings of its own, what was not read.
    pub fn on_warning(self, tell: impl Fn(&Warning) + Send + Sync + 'static) -> Self {
        Self { on_warning: Some(Box::new(tell)), ..self }
    }

    pub(crate) fn warn(&self, warnings: impl IntoIterator<Item = Warning>) {
        if let Some(tell) = &self.on_warning {
            warnings.into_iter().for_each(|warning| tell(&warning));
        }
    }

    /// What a report calls them.
    pub(crate) fn name(&self) -> Option<String> {
        if self.given_name.is_some() {
            return self.given_name.clone();
        }
        let [source] = &self.sources[..] else { return None };
        Some(match source {
            Source::Path(path) => path.display().to_string(),
            Source::Open(input) => input.name.clone(),
        })
    }
}

impl<P: Into<PathBuf>> FromIterator<P> for Traces {
    fn from_iter<I: IntoIterator<Item = P>>(paths: I) -> Self {
        paths.into_iter().fold(Self::new(), Self::path)
    }
}

impl fmt::Debug for Traces {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Traces");
        fields.field("sources", &self.sources.len()).field("options", &self.options);
        fields.finish_non_exhaustive()
    }
}
