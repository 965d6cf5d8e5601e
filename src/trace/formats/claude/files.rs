//! How Claude Code lays a session out on disk.
//!
//! ```text
//! SESSION.jsonl
//! SESSION/subagents/**/agent-ID.jsonl, agent-ID.meta.json
//! SESSION/tool-results/*
//! agent-ID.jsonl                         in older versions
//! ```

use std::path::Path;

use crate::json::Node;
use crate::trace::link::{Link, Search};

const SUB_AGENTS: &str = "subagents";
const PREFIX: &str = "agent-";

pub fn link(line: Node, path: &Path) -> Option<Link> {
    let id = line.first_of(super::SESSION_KEYS).map(|id| id.text().into_owned());
    if line.is_set("isSidechain") {
        let folder = path.ancestors().find(|folder| folder.ends_with(SUB_AGENTS));
        let session = folder.and_then(Path::parent).map(|it| it.display().to_string());
        return Some(Link { parents: session.into_iter().chain(id).collect(), ..Link::default() });
    }
    let (name, project) = (path.file_name()?.to_string_lossy(), path.parent()?);
    let own = project.join(name.split(".jsonl").next()?);
    let searches = vec![
        Search { folder: own.join(SUB_AGENTS), depth: usize::MAX, prefix: PREFIX },
        Search { folder: project.to_owned(), depth: 1, prefix: PREFIX },
    ];
    // A resumed session's file may start with lines that have its earlier id.
    let stem = own.file_name().map(|stem| stem.to_string_lossy().into_owned());
    let names = [own.display().to_string()].into_iter().chain(stem).chain(id).collect();
    Some(Link { names, searches, ..Link::default() })
}

pub fn is_companion(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let is_under = |folder| path.ancestors().skip(1).any(|it| it.ends_with(folder));
    (name.starts_with(PREFIX) && name.ends_with(".meta.json"))
        || name == "sessions-index.json"
        || (name == "journal.jsonl" && is_under(SUB_AGENTS))
        || path.parent().is_some_and(|folder| folder.ends_with("tool-results"))
}
