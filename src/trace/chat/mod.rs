//! What chat messages have in common: a role, content in blocks, calls and results.
//!
//! Whatever is one vendor's own comes from its format's [`Dialect`](super::format::Dialect).

mod blocks;
mod calls;
mod content;
mod message;
mod origin;
mod sequence;

pub use self::blocks::text_of;
pub use self::calls::{answer_block, call, call_with_outcome, own_outcome};
pub use self::content::response_blocks;
pub use self::message::{is_message, is_role, message, message_as, message_from, messages};
pub use self::origin::{at_time_of, model_of};
pub use self::sequence::{Position, sequence};
pub use super::format::Turn;
