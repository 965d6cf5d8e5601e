//! The globs of `writes` and `reads`: one line of a `.gitignore`, with `{a,b}`.

use globset::{GlobBuilder, GlobSet};

#[derive(Clone, Debug)]
pub struct FileGlob {
    text: String,
    set: GlobSet,
}

impl FileGlob {
    /// The error says what is wrong with `text`.
    pub fn new(text: &str) -> Result<Self, String> {
        let glob = GlobBuilder::new(&format!("**/{text}")).literal_separator(true).build();
        let set = glob.and_then(|glob| GlobSet::new([glob])).map_err(|it| it.kind().to_string())?;
        Ok(Self { text: text.to_owned(), set })
    }

    pub fn matches(&self, path: &str) -> bool {
        self.set.is_match(path)
    }

    /// A path that it matches.
    pub fn example(&self) -> String {
        self.text.replace("**", "a").replace('*', "a")
    }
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
