//! The fields of events and runs, and expressions over them: how a rule names one, and how it is read.
//!
//! `path`, `expr`, `check`, `table` and `last` are data, which the compiler makes. `view` reads a
//! field of an event or a run, `evaluate` and `compute` work out an expression from that, and
//! `value` is what they give.

mod check;
mod compute;
mod evaluate;
mod expr;
mod ignored;
mod last;
mod path;
mod pattern;
mod print;
mod table;
mod value;
mod view;

pub use self::check::Check;
pub use self::compute::{Judgement, Problem, decide};
pub use self::evaluate::{Fields, Reached};
pub use self::expr::{Constant, Expr, Filter, Function, Operator};
pub use self::ignored::Ignored;
pub use self::last::{Kept, Last, Recalled};
pub use self::path::{Fact, Field, ROOTS, Root, SCRIPT_ARGUMENTS, Segment, spell_path};
pub use self::pattern::Pattern;
pub use self::value::Value;
pub use self::view::View;
