//! Puts each sub-agent's file with its parent's, so that a conversation is read as one.

use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};
use indexmap::IndexSet;

use super::files::Input;
use crate::limits;
use crate::trace::{Chunk, Link, ReadError, ReadOptions, Search, plain, readable};

/// An input, with the files of its sub-agents and theirs.
pub struct FileGroup {
    pub main: Input,
    sub_agents: Vec<Input>,
}

impl FileGroup {
    /// In bytes, if known.
    pub fn size(&self) -> Option<u64> {
        self.sub_agents.iter().chain([&self.main]).map(|input| input.size).sum()
    }

    /// Each chunk with the input that it goes by. A file that has sub-agents is a single chunk.
    pub fn chunks<I: Iterator<Item = Result<Chunk, ReadError>>>(
        &self,
        open: impl Fn(&Input) -> I,
    ) -> impl Iterator<Item = (&Input, Result<Chunk, ReadError>)> {
        let mut chunks = open(&self.main);
        let (mut first, mut errors) = (chunks.next(), Vec::new());
        if let Some(Ok(whole)) = &mut first {
            for input in &self.sub_agents {
                let added = open(input).try_for_each(|part| whole.append(part?, &input.name));
                errors.extend(added.err().map(|error| (input, Err(error))));
            }
        }
        errors.into_iter().chain(first.into_iter().chain(chunks).map(|chunk| (&self.main, chunk)))
    }
}

struct File {
    input: Input,
    /// Canonical, if the file has a link.
    path: PathBuf,
    link: Link,
}

/// Keeps the order of `inputs`. Sub-agents' files are found even if they are not among them.
pub fn join(inputs: Vec<Input>, options: &ReadOptions) -> Vec<FileGroup> {
    let (mut files, mut seen) = (Vec::new(), HashSet::default());
    for input in inputs {
        match peek(&input, options) {
            Some((path, link)) if seen.insert(path.clone()) => {
                files.push(File { input, path, link })
            }
            Some(_) => {}
            None => files.push(File { input, path: PathBuf::new(), link: Link::default() }),
        }
    }
    // A saved tool result may look like a trace, so a session's own folder is not left to detection.
    let names: HashSet<PathBuf> =
        files.iter().flat_map(|it| &it.link.names).map(PathBuf::from).collect();
    files.retain(|File { input, .. }| {
        let is_in_session = |path: PathBuf| path.ancestors().any(|folder| names.contains(folder));
        !(readable().any(|format| input.is_companion(format))
            && input.path.canonicalize().is_ok_and(is_in_session))
    });
    let given = files.len();
    let searches: IndexSet<Search> = files.iter().flat_map(|it| it.link.searches.clone()).collect();
    for path in searches.iter().flat_map(search) {
        let input = Input::file(&shortened(&path), true);
        if !seen.contains(&path)
            && let Some((path, link)) = peek(&input, options)
            && !link.parents.is_empty()
            && seen.insert(path.clone())
        {
            files.push(File { input, path, link });
        }
    }

    let parents = parents(&files);
    let mut children = vec![Vec::new(); files.len()];
    for (child, parent) in parents.iter().enumerate() {
        parent.iter().for_each(|&parent| children[parent].push(child));
    }
    let has_given_ancestor = |file: usize| {
        let ancestors = std::iter::successors(parents[file], |&it| parents[it]);
        // Files that claim to have started each other are a ring, which its first file heads.
        let ancestors: Vec<usize> = ancestors.take(limits::SUB_AGENT_DEPTH).collect();
        let heads_ring = ancestors.contains(&file) && ancestors.iter().all(|&it| it >= file);
        !heads_ring && ancestors.iter().any(|&it| it < given)
    };
    let (roots, others): (Vec<_>, Vec<_>) = (0..given).partition(|&it| !has_given_ancestor(it));
    let mut inputs: Vec<_> = files.into_iter().map(|file| Some(file.input)).collect();
    let gather = |root: usize| {
        let mut joined = FileGroup { main: inputs[root].take()?, sub_agents: Vec::new() };
        let mut next: Vec<usize> = children[root].iter().rev().copied().collect();
        while let Some(file) = next.pop() {
            let Some(input) = inputs[file].take() else { continue };
            joined.sub_agents.push(input);
            next.extend(children[file].iter().rev());
        }
        Some(joined)
    };
    // The others have all been taken by then, unless they are nested past reason.
    roots.into_iter().chain(others).filter_map(gather).collect()
}

/// Only a regular file can be read twice, and these logs are JSON Lines, or a file for each event.
fn peek(input: &Input, options: &ReadOptions) -> Option<(PathBuf, Link)> {
    let name = input.path.file_name()?.to_string_lossy();
    if input.size.is_none() || !(name.contains(".jsonl") || name.starts_with("event-")) {
        return None;
    }
    let path = input.path.canonicalize().ok()?;
    let link = Link::read(input.open().and_then(plain).ok()?, &path, options)?;
    Some((path, link))
}

/// What cannot be listed is left out. The session that needed it then draws a warning.
fn search(search: &Search) -> impl Iterator<Item = PathBuf> {
    let walk = walkdir::WalkDir::new(&search.folder).max_depth(search.depth).sort_by_file_name();
    let entries = walk.into_iter().flatten();
    let wanted = entries.filter(|it| it.file_name().to_string_lossy().starts_with(search.prefix));
    wanted.map(walkdir::DirEntry::into_path)
}

/// As the user would write it.
fn shortened(path: &Path) -> PathBuf {
    let here = Path::new(".").canonicalize().unwrap_or_default();
    path.strip_prefix(here).unwrap_or(path).to_owned()
}

/// Of several files with the right name, as in copies of one folder, the nearest is the parent.
fn parents(files: &[File]) -> Vec<Option<usize>> {
    // For a name and a folder: the file under it that is surest of that name.
    let mut named = HashMap::<(&str, &Path), (usize, usize)>::default();
    for (index, file) in files.iter().enumerate() {
        for (rank, name) in file.link.names.iter().enumerate() {
            for folder in file.path.ancestors().skip(1) {
                let best = named.entry((name, folder)).or_insert((rank, index));
                *best = (rank, index).min(*best);
            }
        }
    }
    let parent = |file: &File| {
        let nearest =
            |name: &String| file.path.ancestors().find_map(|it| named.get(&(&**name, it)).copied());
        file.link.parents.iter().find_map(nearest).map(|(_, index)| index)
    };
    files.iter().map(parent).collect()
}
