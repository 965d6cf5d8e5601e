//! Questions about specs, answered by reasoning about their automata.
//!
//! All come down to one question for the [`prover`]: is there a run of which these claims hold?

mod compare;
mod diagram;
mod english;
mod explain;
mod lint;
mod prover;
mod tool_list;

pub use self::compare::{Comparison, Relation, compare};
pub use self::explain::{Explanation, explain};
pub use self::lint::{Finding, FindingKind, Lint, lint};
pub use self::tool_list::{ToolList, ToolListError};
