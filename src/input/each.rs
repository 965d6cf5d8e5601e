//! The runs one at a time, for a caller with a use of their own.

use std::ops::ControlFlow;
use std::sync::{Mutex, mpsc};

use super::pipeline::lock;
use super::scan::{Consumer, Scanned};
use super::selection::Selection;
use super::traces::Traces;
use crate::error::Error;
use crate::run::Run;
use crate::text::plural;
use crate::trace::{LocatedRun, ReadError};
use crate::warning::{Warning, WarningKind};

/// Runs that an iterator's thread may read ahead.
const READ_AHEAD: usize = 64;

impl Traces {
    /// Calls `map` with each run and the name of its file, on any thread, and then `take` with
    /// the results in order, until it breaks.
    ///
    /// ```
    /// let (spec, mut failed) = (trajc::Spec::compile("never refund")?, Vec::new());
    /// let traces = trajc::Traces::new().text("log", "[\"lookup\"]\n[\"refund\"]\n");
    /// traces.for_each(
    ///     |run, _| (!spec.check(run).passed()).then(|| run.line()),
    ///     |line| std::ops::ControlFlow::Continue(failed.extend(line.flatten())),
    /// )?;
    /// assert_eq!(failed, [2]);
    /// # Ok::<(), trajc::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If a trace cannot be read, or there is no run.
    pub fn for_each<T: Send>(
        self,
        map: impl Fn(&Run, &str) -> T + Sync,
        take: impl FnMut(T) -> ControlFlow<()> + Send,
    ) -> Result<(), Error> {
        self.each_kept(map, take).map(drop)
    }

    /// Like [`for_each`](Self::for_each), and says what the filters did.
    pub(crate) fn each_kept<T: Send>(
        mut self,
        map: impl Fn(&Run, &str) -> T + Sync,
        take: impl FnMut(T) -> ControlFlow<()> + Send,
    ) -> Result<Selection, Error> {
        let scanned = self.scan(&Mapping { map, take: Mutex::new(take) })?.with_runs()?;
        self.warn_of_left_out(&scanned);
        Ok(scanned.selection)
    }

    /// For a job whose result does not say what it has not seen.
    pub(crate) fn warn_of_left_out<W>(&self, scanned: &Scanned<W>) {
        self.warn(Warning::of_unread(&scanned.unread));
        self.warn((scanned.set_aside > 0).then(|| {
            let traces = plural(scanned.set_aside, "trace");
            Warning::new(WarningKind::SetAside, format!("{traces} with no agent set aside"))
        }));
        self.warn(scanned.selection.warnings.clone());
        self.warn(scanned.selection.note().map(|note| Warning::new(WarningKind::LeftOut, note)));
    }

    /// The runs in order, read ahead on a thread of their own. An error is the last item.
    /// [`read_runs`](crate::read_runs) needs no thread.
    pub fn into_runs(self) -> impl Iterator<Item = Result<Run<'static>, Error>> + Send {
        let (sender, receiver) = mpsc::sync_channel(READ_AHEAD);
        let read = move || {
            let send = |run| match sender.send(Ok(run)) {
                Ok(()) => ControlFlow::Continue(()),
                Err(_) => ControlFlow::Break(()),
            };
            if let Err(error) = self.for_each(|run, _| run.clone().into_owned(), send) {
                // The iterator may have been dropped.
                let _ = sender.send(Err(error));
            }
        };
        let failure = super::pipeline::thread().spawn(read).err();
        let failure =
            failure.map(|source| Error::Io { action: "start a thread", path: None, source });
        failure.map(Err).into_iter().chain(receiver)
    }
}

struct Mapping<M, T> {
    map: M,
    take: Mutex<T>,
}

impl<Item, M, T> Consumer for Mapping<M, T>
where
    Item: Send,
    M: Fn(&Run, &str) -> Item + Sync,
    T: FnMut(Item) -> ControlFlow<()> + Send,
{
    type Worker = ();
    type Batch = Vec<Item>;

    fn worker(&self) {}

    fn batch(&self) -> Self::Batch {
        Vec::new()
    }

    fn add(
        &self,
        (): &mut (),
        items: &mut Self::Batch,
        found: &LocatedRun,
        file: &str,
    ) -> Result<(), ReadError> {
        items.push((self.map)(&found.run, file));
        Ok(())
    }

    fn take(&self, items: Self::Batch) -> Result<bool, Error> {
        Ok(items.into_iter().try_for_each(&mut *lock(&self.take)).is_continue())
    }
}
