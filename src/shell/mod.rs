//! What a shell script runs, for `sh("git push --force")`.

mod parse;
mod pattern;
mod wrappers;

pub use self::parse::commands;
pub use self::pattern::CommandPattern;

/// Scripts inside scripts (`bash -c`, `eval`) deeper than this are split into words, not parsed.
const DEEPEST: usize = 8;

/// Every simple command in a script.
#[derive(Debug, Default)]
pub struct Script {
    commands: Vec<Command>,
}

#[derive(Debug)]
struct Command {
    words: Vec<String>,
    /// The words that may be a program's name: the first, and those that a wrapper runs.
    programs: Vec<usize>,
}

impl Script {
    /// Adds a string of shell syntax.
    pub fn add_text(&mut self, text: &str) {
        self.add_script(text, 0);
    }

    /// Adds a command that is already a list of words.
    pub fn add_words(&mut self, words: Vec<String>) {
        self.add_command(words, 0);
    }

    pub fn runs(&self, pattern: &CommandPattern) -> bool {
        self.commands.iter().any(|command| pattern.matches(&command.words, &command.programs))
    }

    fn add_script(&mut self, text: &str, depth: usize) {
        match (depth < DEEPEST).then(|| parse::commands(text)).flatten() {
            Some(commands) => commands.into_iter().for_each(|words| self.add_command(words, depth)),
            // With no grammar to go by, any word may be a program. Nothing passes unseen.
            None => self.commands.extend(
                parse::rough_commands(text)
                    .map(|words| Command { programs: (0..words.len()).collect(), words }),
            ),
        }
    }

    fn add_command(&mut self, words: Vec<String>, depth: usize) {
        let (programs, scripts) = wrappers::unwrap(&words);
        scripts.iter().for_each(|script| self.add_script(script, depth + 1));
        self.commands.push(Command { words, programs });
    }
}

/// `rm` for `/bin/rm`.
fn base_name(program: &str) -> &str {
    program.rsplit('/').next().unwrap_or(program)
}
