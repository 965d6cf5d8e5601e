//! How Codex lays its threads out on disk: `sessions/YYYY/MM/DD/rollout-TIME-ID.jsonl`.

use std::path::Path;

use crate::json::Node;
use crate::trace::link::{Link, Search};

/// A year, a month and a day.
const DATE_FOLDERS: usize = 3;

pub fn link(line: Node, path: &Path) -> Option<Link> {
    let header =
        line.get("payload").filter(|_| line.str("type").as_deref() == Some("session_meta"))?;
    // A sub-agent is filed under the day on which it starts, which may be after its parent's.
    let is_number = |folder: &Path| {
        folder
            .file_name()
            .is_some_and(|name| name.as_encoded_bytes().iter().all(u8::is_ascii_digit))
    };
    let is_dated = path.ancestors().skip(1).take(DATE_FOLDERS).all(is_number);
    let depth = if is_dated { DATE_FOLDERS + 1 } else { 1 };
    let folder = path.ancestors().nth(depth)?.to_owned();
    Some(Link {
        names: Vec::from_iter(header.str("id").map(String::from)),
        parents: Vec::from_iter(super::parent(header).map(String::from)),
        searches: vec![Search { folder, depth, prefix: "rollout-" }],
    })
}

pub fn is_companion(path: &Path) -> bool {
    path.ends_with("session_index.jsonl")
}
