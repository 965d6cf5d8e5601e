//! Trees of spans, as runs. OpenTelemetry and every trace store record a run in this way.
//!
//! 1. A format turns each of its spans into a [`Record`].
//! 2. `span` decides what that is: from what the store states, or from its attributes.
//! 3. `tree` drops copies, has `untyped` find tools among plain functions, and passes facts between
//!    parents and children.
//! 4. `listed` pairs the calls that models asked for with the spans that ran them.
//! 5. `timeline` puts steps and messages in order.

mod attributes;
mod conventions;
mod dialogue;
mod flattened;
mod gather;
mod listed;
mod messages;
mod outcome;
mod parameters;
mod payload;
mod python;
mod record;
mod signs;
mod span;
mod stated;
mod store;
mod timeline;
mod tree;
mod untyped;

pub use self::attributes::{Attributes, SpanEvent};
pub use self::conventions::conversation;
pub use self::gather::{Header, Spans};
pub use self::payload::{only, unquoted};
pub use self::record::{Record, nanoseconds, text_in};
pub use self::stated::{Role, Stated, amount, langchain_agent, tokens_in};
pub use self::store::Store;
