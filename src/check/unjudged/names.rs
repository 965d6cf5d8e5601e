//! Tool names that are nearly the spec's: the same but for case, separators or a namespace.
//!
//! A slip of a letter is left to `coverage`, since `get_user` and `get_users` may both be tools.

use foldhash::HashMap;

use crate::compile::{Name, Program, short_name};
use crate::text::fold;

/// The spec's names in the forms that are compared, each with its index among the mentions.
#[derive(Debug, Default)]
pub struct NearNames {
    exact: HashMap<String, Vec<usize>>,
    /// What is left of an exact name without its namespace.
    unqualified: HashMap<String, Vec<usize>>,
    globs: Vec<(String, usize)>,
}

impl NearNames {
    pub fn new(program: &Program) -> Self {
        let mut near = Self::default();
        for (index, name) in program.mentions.keys().enumerate() {
            match name {
                Name::Glob(glob) => near.globs.push((snake_case(glob), index)),
                Name::Exact(name) => {
                    near.exact.entry(fold(name)).or_default().push(index);
                    for tail in tails(name) {
                        near.unqualified.entry(fold(tail)).or_default().push(index);
                    }
                }
            }
        }
        near
    }

    /// The mentions that `tool` is like, in order. None, if the spec names or declares it.
    pub fn of(&self, tool: &str, program: &Program) -> Vec<usize> {
        let is_named = |name: &str| program.mentions.contains_key(&Name::Exact(name.to_owned()));
        if is_named(tool) || short_name(tool).is_some_and(is_named) || program.declares(tool) {
            return Vec::new();
        }
        let tool = tool.trim();
        let mut near = self.unqualified.get(&fold(tool)).cloned().unwrap_or_default();
        for name in [tool].into_iter().chain(tails(tool)) {
            near.extend(self.exact.get(&fold(name)).into_iter().flatten());
            if !self.globs.is_empty() {
                let name = snake_case(name);
                near.extend(self.globs.iter().filter(|(glob, _)| fits(glob, &name)).map(|it| it.1));
            }
        }
        near.sort_unstable();
        near.dedup();
        near
    }
}

/// `b.c` and `c` for `a.b.c`. The shortest few are enough, however long the name.
fn tails(name: &str) -> impl Iterator<Item = &str> {
    let starts = (1..name.len())
        .rev()
        .filter(|&at| matches!(name.as_bytes()[..at], [.., b'.' | b'/' | b':'] | [.., b'_', b'_']));
    starts.take(4).map(|at| &name[at..])
}

/// Keeps where words end, so that `delete_*` fits `deleteUser` and not `deleted`.
pub fn snake_case(name: &str) -> String {
    let (mut snake, mut previous) = (String::with_capacity(name.len()), '_');
    for c in name.chars() {
        if c.is_uppercase() && (previous.is_lowercase() || previous == '*') {
            snake.push('_');
        }
        snake.extend(if c == '-' { '_' } else { c }.to_lowercase());
        previous = c;
    }
    snake
}

/// Needs no regex, which a hook would have to build anew for each call.
fn fits(glob: &str, name: &str) -> bool {
    let mut pieces = glob.split('*');
    let (head, tail) = (pieces.next().unwrap_or_default(), pieces.next_back().unwrap_or_default());
    let middle = name.strip_prefix(head).and_then(|rest| rest.strip_suffix(tail));
    middle
        .and_then(|it| pieces.try_fold(it, |rest, piece| Some(rest.split_once(piece)?.1)))
        .is_some()
}
