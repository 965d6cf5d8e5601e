//! Tool names and globs, and which steps they name.

use std::collections::BTreeSet;
use std::hash::{Hash, Hasher};
use std::sync::OnceLock;

use regex_automata::meta::Regex;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Name {
    Exact(String),
    Glob(String),
}

impl Name {
    pub fn text(&self) -> &str {
        let (Self::Exact(text) | Self::Glob(text)) = self;
        text
    }
}

/// The names on both sides of some `|`. A list of 500 tools is one question, not 500.
#[derive(Clone, Debug, Default)]
pub struct NameSet {
    pub exact: BTreeSet<String>,
    pub globs: BTreeSet<String>,
    /// Built when first needed, so that a spec pays only for the globs that meet a name.
    regex: OnceLock<Option<Regex>>,
}

impl NameSet {
    pub fn matches(&self, name: &str) -> bool {
        let listed = |name: &str| self.exact.contains(name) || self.matches_glob(name);
        listed(name) || short_name(name).is_some_and(listed)
    }

    fn matches_glob(&self, name: &str) -> bool {
        let build = || {
            let config = Regex::config().nfa_size_limit(None);
            Regex::builder().configure(config).build(&format!("^{}$", self.glob_pattern())).ok()
        };
        !self.globs.is_empty()
            && self.regex.get_or_init(build).as_ref().is_some_and(|regex| regex.is_match(name))
    }

    /// A regex for any of the globs.
    pub fn glob_pattern(&self) -> String {
        let translate = |glob: &String| {
            glob.split('*').map(regex_syntax::escape).collect::<Vec<_>>().join(".*")
        };
        format!("(?s:{})", self.globs.iter().map(translate).collect::<Vec<_>>().join("|"))
    }

    pub fn has(&self, name: &Name) -> bool {
        if matches!(name, Name::Exact(_)) { &self.exact } else { &self.globs }.contains(name.text())
    }

    /// The same, and `lookup` for each `mcp__SERVER__lookup` in it.
    pub fn with_short_names(&self) -> Self {
        let short = |name: Name| match name {
            Name::Exact(name) => short_name(&name).map(|short| Name::Exact(short.to_owned())),
            Name::Glob(glob) => short_name(&glob).map(|short| Name::Glob(short.to_owned())),
        };
        self.names().chain(self.names().filter_map(short)).collect()
    }

    pub fn names(&self) -> impl Iterator<Item = Name> {
        let exact = self.exact.iter().cloned().map(Name::Exact);
        exact.chain(self.globs.iter().cloned().map(Name::Glob))
    }
}

impl FromIterator<Name> for NameSet {
    fn from_iter<I: IntoIterator<Item = Name>>(names: I) -> Self {
        let mut set = Self::default();
        for name in names {
            match name {
                Name::Exact(name) => set.exact.insert(name),
                Name::Glob(glob) => set.globs.insert(glob),
            };
        }
        set
    }
}

impl PartialEq for NameSet {
    fn eq(&self, other: &Self) -> bool {
        (&self.exact, &self.globs) == (&other.exact, &other.globs)
    }
}

impl Eq for NameSet {}

impl Hash for NameSet {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.exact, &self.globs).hash(state);
    }
}

/// `lookup` for `mcp__SERVER__lookup`. The server's name ends at its first `__`.
pub fn short_name(name: &str) -> Option<&str> {
    name.strip_prefix("mcp__")?.split_once("__").map(|(_, tool)| tool)
}
