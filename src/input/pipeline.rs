//! Spreads work over threads, and takes the results in the order of the input.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use crate::limits;

/// How many jobs each thread may do ahead of a slow one. This bounds memory.
const LEAD: usize = 4;

struct Merger<R, M> {
    merge: M,
    /// Results that came before their turn, with the weights of their jobs.
    early: BTreeMap<usize, (R, usize)>,
    /// The weight of the jobs that are taken and not yet merged.
    in_flight: usize,
    next: usize,
    stopped: bool,
}

/// Each thread makes its own state, and then takes jobs, works and merges in turn: none is set
/// aside for reading. A job's `weight` is in bytes. Returns the threads' states.
pub fn run<J: Send, S: Send, R: Send>(
    threads: usize,
    jobs: impl Iterator<Item = J> + Send,
    weight: impl Fn(&J) -> usize + Sync,
    new_state: impl Fn() -> S + Sync,
    work: impl Fn(&mut S, J) -> R + Sync,
    merge: impl FnMut(R) -> ControlFlow<()> + Send,
) -> Vec<S> {
    let lead = LEAD * threads;
    let jobs = Mutex::new(jobs.enumerate().fuse());
    let merger =
        Mutex::new(Merger { merge, early: BTreeMap::new(), in_flight: 0, next: 0, stopped: false });
    let merged = Condvar::new();
    let take = || {
        let mut jobs = lock(&jobs);
        let is_full =
            |it: &mut Merger<R, _>| !it.stopped && it.in_flight >= limits::BYTES_IN_FLIGHT;
        if merged.wait_while(lock(&merger), is_full).unwrap_or_else(PoisonError::into_inner).stopped
        {
            return None;
        }
        let (index, job) = jobs.next()?;
        let weight = weight(&job);
        lock(&merger).in_flight += weight;
        Some((index, job, weight))
    };
    // Returns whether there may be more to do.
    let step = |state: &mut Option<S>| {
        let Some((index, job, weight)) = take() else { return false };
        let result = work(state.get_or_insert_with(&new_state), job);
        let mut guard = lock(&merger);
        let merger = &mut *guard;
        merger.early.insert(index, (result, weight));
        while let Some((result, weight)) =
            merger.early.remove(&merger.next).filter(|_| !merger.stopped)
        {
            merger.stopped = (merger.merge)(result).is_break();
            merger.next += 1;
            merger.in_flight -= weight;
        }
        merged.notify_all();
        let guard =
            merged.wait_while(guard, |merger| !merger.stopped && index >= merger.next + lead);
        !guard.unwrap_or_else(PoisonError::into_inner).stopped
    };
    let finish = |mut state: Option<S>| {
        while step(&mut state) {}
        state
    };
    std::thread::scope(|scope| {
        // If the system has no more threads to give, those that there are do the work.
        let spawn = |_| thread().spawn_scoped(scope, || finish(None)).ok();
        let helpers: Vec<_> = (1..threads).map_while(spawn).collect();
        let own = finish(None);
        let others = helpers
            .into_iter()
            .map(|helper| helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        own.into_iter().chain(others.flatten()).collect()
    })
}

/// As much stack as a main thread has.
pub fn thread() -> std::thread::Builder {
    std::thread::Builder::new().stack_size(8 << 20)
}

pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
