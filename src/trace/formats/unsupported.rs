//! Formats that trajc recognises and does not read. Their marks keep them from being taken for
//! another, and give the refusal a name.

use crate::json::Node;
use crate::trace::format::{Extent, Format};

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

unsupported!(MCP, "MCP's own messages", |it| it.has("jsonrpc"));
