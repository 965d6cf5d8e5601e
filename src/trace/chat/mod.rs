//! Chat messages in any vendor's dialect.
//!
//! The dialects differ in their keys and hardly in their shape, so one reader takes them all.

mod blocks;
mod calls;
mod content;
mod items;
mod message;
mod turn;

pub use self::blocks::text_of;
pub use self::calls::call;
pub use self::message::{is_adk_event, is_message, message, message_as};
pub use self::turn::Turn;
