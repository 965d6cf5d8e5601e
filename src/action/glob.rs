//! The globs of `writes` and `reads`: one line of a `.gitignore`, with `{a,b}`.

use globset::{GlobBuilder, GlobSet};

use crate::limits;
use crate::shell::{expand_braces, path};

/// Where `~` may be.
const HOMES: &str = "{~,/root,/home/*,/Users/*,?:/Users/*}";

#[derive(Clone, Debug)]
pub struct FileGlob {
    text: String,
    set: GlobSet,
    /// Those that start with `./`, and so match no path outside the run's folder.
    inside: GlobSet,
}

impl FileGlob {
    /// The error says what is wrong with `text`.
    pub fn new(text: &str) -> Result<Self, String> {
        if text.trim().is_empty() {
            return Err("it is empty".to_owned());
        }
        if text.starts_with('!') {
            return Err("a glob cannot start with `!`; leave files out with `except`".to_owned());
        }
        let too_many = || format!("it has over {} choices in braces", limits::BRACE_CHOICES);
        let choices = expand_braces(text).ok_or_else(too_many)?;
        let set = |is_inside: bool| {
            let choices = choices.iter().filter(|choice| choice.starts_with("./") == is_inside);
            let globs = choices.flat_map(|choice| whole_path_globs(choice)).map(|glob| {
                GlobBuilder::new(&glob).literal_separator(true).backslash_escape(true).build()
            });
            globs
                .collect::<Result<Vec<_>, _>>()
                .and_then(GlobSet::new)
                .map_err(|it| it.kind().to_string())
        };
        Ok(Self { text: text.to_owned(), set: set(false)?, inside: set(true)? })
    }

    /// A path that ends with `/` is a folder.
    pub fn matches(&self, path: &str) -> bool {
        self.set.is_match(path)
            || self.inside.is_match(path) && !path::is_absolute(path) && !path.starts_with("../")
    }

    /// A path that it matches.
    pub fn example(&self) -> String {
        let choices = expand_braces(&self.text).unwrap_or_default();
        let glob = choices.first().unwrap_or(&self.text);
        let (mut path, mut rest) = (String::new(), glob.replace("**/", "").replace("**", "*"));
        rest = rest.trim_start_matches("./").to_owned();
        let mut chars = rest.chars();
        while let Some(c) = chars.next() {
            match c {
                '*' | '?' => path.push('a'),
                '\\' => path.extend(chars.next()),
                '[' => {
                    let class = String::from_iter(chars.by_ref().take_while(|&c| c != ']'));
                    let is_negated = class.starts_with(['!', '^']);
                    let outside = "_a0".chars().find(|&c| !class.contains(c));
                    path.extend(if is_negated { outside } else { class.chars().next() });
                }
                c => path.push(c),
            }
        }
        if path.is_empty() || path.ends_with('/') { path + "a" } else { path }
    }
}

/// Globs for the whole of each path that one line of a `.gitignore` covers.
fn whole_path_globs(line: &str) -> Vec<String> {
    let name = line.trim_end_matches('/');
    let starts = if let Some(rest) = name.strip_prefix("~/") {
        vec![format!("{HOMES}/{rest}")]
    } else if let Some(rest) = name.strip_prefix("./") {
        vec![rest.to_owned()]
    } else if let Some(rest) = name.strip_prefix('/') {
        // The top of the run's folder, or of the disk.
        vec![rest.to_owned(), name.to_owned()]
    } else if name.contains('/') || path::has_drive(name) {
        vec![name.to_owned()]
    } else {
        vec![format!("**/{name}")]
    };
    let inside = starts.iter().map(|start| format!("{start}/**"));
    inside.chain(starts.iter().filter(|_| name == line).cloned()).collect()
}

impl PartialEq for FileGlob {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

impl Eq for FileGlob {}

impl std::hash::Hash for FileGlob {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.text.hash(state);
    }
}
