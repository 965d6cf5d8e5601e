//! The fields of events and runs, and expressions over them: how a rule names one, and how it is read.
//!
//! `path` and `expr` are data, which the compiler makes. `view` reads a field of an event or a run,
//! `evaluate` works out an expression from that, and `value` is what they give.

mod evaluate;
mod expr;
mod path;
mod value;
mod view;

pub use self::evaluate::{Fields, Reached};
pub use self::expr::{Constant, Expr};
pub use self::path::{Fact, Field, ROOTS, Root, SCRIPT_ARGUMENTS, Segment};
pub use self::value::Value;
pub use self::view::View;
