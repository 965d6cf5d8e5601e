//! The tests that could not be judged. Each is false or true all the same, so it must be reported.
//!
//! A test answers with a [`Cause`] if it could not read its value. A near-miss name and a missing
//! status are such answers too. They are part of an event's class, so finding the rules that they
//! matter to (`gaps`) costs nothing for each event. `counts` adds those up over runs, and `wording`
//! turns the counts into warnings.

mod counts;
mod folders;
mod gaps;
mod lists;
mod names;
mod reads;
mod scripts;
mod values;
mod wording;

use serde::{Deserialize, Serialize};

pub use self::counts::{Count, Place, Unjudged};
pub use self::folders::may_miss_file;
pub use self::gaps::{Answers, Gap};
pub use self::lists::list_gaps;
pub use self::names::NearNames;
pub use self::reads::Read;
pub use self::scripts::hides_script;
pub use self::values::{obstacle, type_mismatch};

/// Why a test could not be judged.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    /// The step's name is nearly one that the rule has.
    NearName,
    /// Text stands where a path needs JSON.
    NotJson,
    WrongType,
    /// A `last` found no event.
    NoEarlier,
    /// A computed test lacks a field, a key or a match that it needs.
    MissingOperand,
    DivisionByZero,
    /// A computed test passed a limit.
    TooLarge,
    /// The step has a script where `sh` does not look.
    UnseenScript,
    NoStatus,
    /// It has no status, and the trace never shows it to end.
    Unfinished,
    /// `error when` holds, and the trace records `ok`.
    ErrorWhenOverruled,
    /// The status comes from an `error when` that could not be judged.
    ErrorWhenUnjudged,
    /// A path is absolute, a glob is not, and the working folder is not recorded.
    UnknownFolder,
    /// An expected call was dropped, and its name is nearly one that the rule has.
    NearListedName,
    /// An expected call may have its arguments under a key that is not read.
    UnreadListedKey,
    /// What should be a list of expected calls is none.
    UnusableList,
}

impl Cause {
    pub fn is_about_status(self) -> bool {
        matches!(
            self,
            Self::NoStatus | Self::Unfinished | Self::ErrorWhenOverruled | Self::ErrorWhenUnjudged
        )
    }
}

/// What one warning is about.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Topic {
    pub rule: usize,
    pub cause: Cause,
    /// The field or the name, as the spec writes it. Empty for a status.
    pub subject: String,
}
