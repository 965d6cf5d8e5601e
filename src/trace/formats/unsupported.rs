//! Formats that trajc recognises and does not read. Their marks keep them from being taken for
//! another, and give the refusal a name.

use crate::json::Node;
use crate::trace::format::{Extent, Format};
use crate::trace::spelling::word;

fn has_all(record: Node, keys: &[&str]) -> bool {
    keys.iter().all(|key| record.has(key))
}

fn has_any(record: Node, keys: &[&str]) -> bool {
    record.first_of(keys).is_some()
}

fn kind<'a>(record: Node<'_, 'a>) -> &'a [u8] {
    record.get("type").map(word).unwrap_or_default()
}

macro_rules! unsupported {
    ($name:ident, $title:literal, $marks:expr) => {
        pub static $name: Format = Format {
            id: $title,
            title: $title,
            marks: |record, _| {
                let marks: fn(Node) -> bool = $marks;
                marks(record).then_some(Extent::Run)
            },
            ..Format::BASE
        };
    };
}

unsupported!(SWE_AGENT, "SWE-agent", |it| has_all(it, &["environment", "trajectory", "history"]));
unsupported!(OPENCODE, "OpenCode", |it| {
    has_all(it, &["sessionID", "type"]) || it.at(&["info", "time", "created"]).is_some()
});
unsupported!(COPILOT, "GitHub Copilot", |it| {
    it.has("data") && (kind(it) == b"session.start" || kind(it).starts_with(b"tool.execution_"))
});
unsupported!(CURSOR, "Cursor", |it| it.has("role") && it.at(&["message", "content"]).is_some());
unsupported!(OPENHANDS, "OpenHands", |it| {
    has_all(it, &["source", "timestamp"]) && has_any(it, &["action", "observation"])
});
unsupported!(MINI_SWE_AGENT, "mini-swe-agent", |it| it.has("trajectory_format"));
unsupported!(MCP, "MCP's own messages", |it| it.has("jsonrpc"));
