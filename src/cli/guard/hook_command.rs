//! The words of the shell command by which a host starts the hook, in whatever folder it is.

use std::ffi::OsStr;
use std::path::{Component, Path, PathBuf};

use trajc::HookHost;

use crate::cli::Error;

/// How the command names files.
pub enum Paths {
    Absolute,
    /// From the project's `root`, which the host's shell knows as `prefix`.
    Portable {
        root: PathBuf,
        prefix: &'static str,
    },
}

impl Paths {
    pub fn portable(host: HookHost) -> Result<Self, Error> {
        let here = PathBuf::from(absolute(Path::new("."))?);
        let repository = here.ancestors().find(|it| it.join(".git").exists()).map(Path::to_owned);
        let (root, prefix) = match (host, repository) {
            // Codex has no variable for it, and starts a hook in the session's folder.
            (HookHost::Codex, Some(root)) => (root, "\"$(git rev-parse --show-toplevel)\"/"),
            (HookHost::Codex, None) => (here, "./"),
            // Gemini CLI replaces it with a path that is already quoted.
            (HookHost::GeminiCli, _) => (here, "$GEMINI_PROJECT_DIR/"),
            _ => (here, "\"$CLAUDE_PROJECT_DIR\"/"),
        };
        Ok(Self::Portable { root, prefix })
    }

    /// Not `current_exe`, which is the interpreter where the Python package has installed the command.
    pub fn program(&self, name: &OsStr) -> Result<String, Error> {
        if let Self::Portable { .. } = self {
            return Ok("trajc".into());
        }
        let found = which::which(name).or_else(|_| std::env::current_exe());
        self.word(&found.unwrap_or_else(|_| name.into()))
    }

    pub fn word(&self, path: &Path) -> Result<String, Error> {
        let full = absolute(path)?;
        let Self::Portable { root, prefix } = self else { return quote(&full) };
        let mut plain = PathBuf::new();
        for part in Path::new(&full).components() {
            match part {
                Component::ParentDir => drop(plain.pop()),
                _ => plain.push(part),
            }
        }
        let inside = plain.strip_prefix(root).map_err(|_| {
            let message = format!("{} is outside the project, {}", path.display(), root.display());
            Error::hinted(message, "run this in the project's folder, or leave out `--portable`")
        })?;
        let parts = Vec::from_iter(inside.iter().map(OsStr::to_string_lossy));
        Ok(format!("{prefix}{}", quote(&parts.join("/"))?))
    }
}

pub fn quote(word: &str) -> Result<String, Error> {
    let quoted = shlex::try_quote(word).map(Into::into);
    quoted.map_err(|error| Error::new(format!("cannot write the hook's command: {error}")))
}

fn absolute(path: &Path) -> Result<String, Error> {
    let text = std::path::absolute(path).ok().and_then(|path| path.to_str().map(str::to_owned));
    text.ok_or_else(|| Error::new(format!("cannot write {} as a full path", path.display())))
}
