//! The simple commands of a script, and of the scripts that it hands to a shell.

use super::parser::parse;
use super::pattern::CommandPattern;
use super::tree::{Redirection, Word};
use super::wrappers;
use crate::limits;

/// Every simple command in a script, in running order.
#[derive(Debug, Default)]
pub struct Script {
    pub commands: Vec<Command>,
    /// Bytes that may still be parsed or kept. A word has the text of all that nests in it, so
    /// `eval $(eval $(…))` would otherwise cost a power of its length.
    work: usize,
}

#[derive(Clone, Debug)]
pub struct Command {
    words: Vec<String>,
    /// The words that may be a program's name: the first, and those that a wrapper runs.
    programs: Vec<usize>,
}

impl Command {
    /// Its unquoted words, joined by spaces.
    pub fn text(&self) -> String {
        self.words.join(" ")
    }

    /// What a regex is tried on: its text, and that of each command that a wrapper in it runs.
    pub fn texts(&self) -> impl Iterator<Item = String> {
        self.programs.iter().map(|&at| self.words[at..].join(" "))
    }
}

impl CommandPattern {
    pub fn matches(&self, command: &Command) -> bool {
        self.matches_words(&command.words, &command.programs)
    }

    /// Whether, as an exception, it covers `command`.
    pub fn exempts(&self, command: &Command) -> bool {
        self.matches(command)
    }
}

impl Script {
    /// Adds a string of shell syntax.
    pub fn add_text(&mut self, text: &str) {
        self.work = limits::SHELL_WORK.saturating_mul(text.len());
        if self.add_script(text, 0).is_none() {
            self.add_unparsed(text);
        }
    }

    /// Adds a command that is already a list of words.
    pub fn add_words(&mut self, words: Vec<String>) {
        let (programs, scripts) = wrappers::unwrap(&words, None);
        self.commands.push(Command { words, programs });
        scripts.iter().for_each(|script| self.add_text(script));
    }

    pub fn runs(&self, pattern: &CommandPattern) -> bool {
        self.commands.iter().any(|command| pattern.matches(command))
    }

    /// `None` if the work runs out.
    fn add_script(&mut self, text: &str, depth: usize) -> Option<()> {
        self.work = self.work.checked_sub(text.len())?;
        let Some(tree) = (depth < limits::SHELL_SCRIPTS).then(|| parse(text)).flatten() else {
            self.add_unparsed(text);
            return Some(());
        };
        let mut simple = Vec::new();
        tree.each_simple(&mut |words, redirections| simple.push((words, input(redirections))));
        for (words, input) in simple {
            self.work = self.work.checked_sub(size(words))?;
            let words = texts(words);
            let (programs, scripts) = wrappers::unwrap(&words, input);
            self.commands.push(Command { words, programs });
            scripts.iter().try_for_each(|script| self.add_script(script, depth + 1))?;
        }
        Some(())
    }

    /// Cuts at every operator and space, with quotes ignored. Any word may then be a program, so
    /// nothing passes unseen.
    fn add_unparsed(&mut self, text: &str) {
        let text = text.replace("\\\n", " ").replace(['"', '\'', '\\'], "");
        for command in text.split([';', '&', '|', '\n', '(', ')', '`']) {
            let words = Vec::from_iter(command.split_whitespace().map(str::to_owned));
            if !words.is_empty() {
                self.commands.push(Command { programs: (0..words.len()).collect(), words });
            }
        }
    }
}

/// The words of each simple command in `text`, if they alone tell what it runs.
pub fn commands(text: &str) -> Option<Vec<Vec<String>>> {
    let (mut commands, mut is_whole, mut bytes) = (Vec::new(), true, 0);
    parse(text)?.each_simple(&mut |words, redirections| {
        bytes += size(words);
        let words = texts(words);
        is_whole &= wrappers::unwrap(&words, input(redirections)) == wrappers::unwrap(&words, None);
        commands.push(words);
    });
    (is_whole && bytes <= limits::SHELL_WORK * text.len()).then_some(commands)
}

fn input(redirections: &[Redirection]) -> Option<&str> {
    redirections.iter().rev().find_map(Redirection::input)
}

fn size(words: &[Word]) -> usize {
    words.iter().map(|word| word.text.len()).sum()
}

fn texts(words: &[Word]) -> Vec<String> {
    words.iter().map(|word| word.text.clone()).collect()
}
