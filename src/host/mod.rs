//! The protocols through which other programs use a guard: a coding agent's hooks, and MCP.
//!
//! Each takes the host's text and returns the text to send back. Processes, threads and time-outs
//! are the caller's.

mod gaps;
mod hook;
mod mcp;
mod messages;
mod results;

pub use self::gaps::Host;
pub use self::hook::{Hook, HookEvent, HookHost};
pub use self::mcp::{McpProxy, Routing};
