//! How the files of one conversation refer to each other.

use std::path::PathBuf;

/// A file's place among the files of one conversation. In each list, the surest name is first.
#[derive(Default)]
pub struct Link {
    /// What its sub-agents' files may call it.
    pub names: Vec<String>,
    /// What it calls its parent, if it is a sub-agent's.
    pub parents: Vec<String>,
    /// Where its sub-agents' files are kept.
    pub searches: Vec<Search>,
}

/// The files under a folder whose names start in one way.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Search {
    pub folder: PathBuf,
    /// 1 for the folder's own files.
    pub depth: usize,
    pub prefix: &'static str,
}
