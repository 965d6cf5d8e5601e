//! Single runs, for someone who wants to read them.
//!
//! `query` picks runs by name and by verdict, `failures` lists the ones that fail, and
//! `changes` the ones that two specs judge differently.

mod changes;
mod failures;
mod label;
mod name;
mod pairing;
mod query;

pub use self::changes::{ChangedRule, ChangedRun, RunComparison};
pub use self::failures::{FailingRun, Failures};
pub use self::label::Label;
pub use self::query::{RunQuery, SelectedRun};
