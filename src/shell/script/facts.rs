//! What is certain at a point of a script, whichever way led there.

use smallvec::SmallVec;

use crate::limits;

#[derive(Clone, Debug, Default)]
pub struct Facts {
    /// The actions that have run and succeeded, by index and in order.
    pub succeeded: SmallVec<[u32; 2]>,
    pub errexit: bool,
    pub pipefail: bool,
}

/// `None` at a point that cannot be reached.
pub type State = Option<Facts>;

/// The state after something, by its exit status.
#[derive(Clone, Debug, Default)]
pub struct Outcome {
    pub ok: State,
    pub failed: State,
}

impl Facts {
    pub fn add(&mut self, actions: impl IntoIterator<Item = u32>) {
        self.succeeded.extend(actions);
        self.succeeded.sort_unstable();
        self.succeeded.dedup();
        self.succeeded.drain(..self.succeeded.len().saturating_sub(limits::SHELL_PROVEN));
    }

    pub fn has(&self, action: u32) -> bool {
        self.succeeded.binary_search(&action).is_ok()
    }
}

/// What holds where two ways meet.
pub fn meet(one: &State, other: &State) -> State {
    let (Some(one), Some(other)) = (one, other) else {
        return one.as_ref().or(other.as_ref()).cloned();
    };
    Some(Facts {
        succeeded: one.succeeded.iter().copied().filter(|&it| other.has(it)).collect(),
        errexit: one.errexit && other.errexit,
        pipefail: one.pipefail && other.pipefail,
    })
}

impl Outcome {
    pub fn ok(ok: State) -> Self {
        Self { ok, failed: None }
    }

    pub fn failed(failed: State) -> Self {
        Self { ok: None, failed }
    }

    /// The status tells nothing.
    pub fn any(state: State) -> Self {
        Self { ok: state.clone(), failed: state }
    }

    pub fn either(&self) -> State {
        meet(&self.ok, &self.failed)
    }

    pub fn meet(&self, other: &Self) -> Self {
        Self { ok: meet(&self.ok, &other.ok), failed: meet(&self.failed, &other.failed) }
    }

    pub fn each(&mut self) -> impl Iterator<Item = &mut Facts> {
        self.ok.iter_mut().chain(&mut self.failed)
    }
}
