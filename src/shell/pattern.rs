//! One argument of `sh(…)`, and the commands that it matches.

use super::wrappers::base_name;
use crate::limits;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct CommandPattern {
    program: String,
    plain: Vec<String>,
    flags: Vec<String>,
}

impl CommandPattern {
    /// The error says why no simple command could ever match `text`.
    pub fn new(text: &str) -> Result<Self, &'static str> {
        let words = shlex::split(text).ok_or("a quote in this command is never closed")?;
        let is_operator = |word: &str| {
            word.ends_with(';') || ["|", "||", "&", "&&", ">", ">>", "<"].contains(&word)
        };
        if text.split_whitespace().any(is_operator) {
            return Err("a pattern is one simple command, with no `|`, `&&`, `;` or redirection");
        }
        let (program, rest) = words.split_first().ok_or("this command is empty")?;
        let (flags, plain) = rest.iter().cloned().partition(|word| is_flag(word));
        Ok(Self { program: base_name(program).to_owned(), plain, flags })
    }

    /// A command that it matches.
    pub fn example(&self) -> String {
        let words = [&self.program].into_iter().chain(&self.plain).chain(&self.flags);
        shlex::try_join(words.map(String::as_str)).unwrap_or_default()
    }

    /// Whether it matches `words` with the program at one of the indexes in `programs`.
    pub(super) fn matches_words(&self, words: &[String], programs: &[usize]) -> bool {
        // The first that fits has the most words after it, so no later one need be tried.
        let named = programs.iter().filter(|&&at| base_name(&words[at]) == self.program);
        let Some(rest) = named.map(|&at| &words[at + 1..]).find(|rest| self.leads(rest)) else {
            return false;
        };
        let mut unused = rest.iter();
        self.plain.iter().all(|wanted| unused.any(|word| word == wanted))
            && self.flags.iter().all(|flag| self.has_flag(flag, rest))
    }

    /// Whether the subcommand, if there is one, comes after nothing but flags and their values.
    fn leads(&self, rest: &[String]) -> bool {
        let is_subcommand = |word: &&String| word.chars().all(|c| c.is_alphabetic() || c == '-');
        let Some(subcommand) = self.plain.first().filter(is_subcommand) else { return true };
        let mut may_be_value = false;
        for word in rest.iter().take(limits::SHELL_LEADING_WORDS) {
            match word {
                _ if word == subcommand => return true,
                _ if is_flag(word) => may_be_value = !word.contains('='),
                // `cargo +nightly test`
                _ if may_be_value || word.starts_with('+') => may_be_value = false,
                _ => return false,
            }
        }
        false
    }

    fn has_flag(&self, flag: &str, words: &[String]) -> bool {
        // `find` spells its long flags with one dash.
        if let Some(letters) = cluster(flag).filter(|_| self.program != "find") {
            return letters.chars().all(|letter| {
                words.iter().filter_map(|word| cluster(word)).any(|set| set.contains(letter))
            });
        }
        let is_written = |word: &String| {
            word.strip_prefix(flag).is_some_and(|rest| rest.is_empty() || rest.starts_with('='))
        };
        let is_split = |pair: &[String]| flag.split_once('=') == Some((&pair[0], &pair[1]));
        words.iter().any(is_written) || words.windows(2).any(is_split)
    }
}

fn is_flag(word: &str) -> bool {
    word.len() > 1 && word.starts_with('-')
}

/// The letters of `-rf` or `-i.bak`. A message such as `"-f is bad"` has none.
fn cluster(word: &str) -> Option<&str> {
    let rest = word.strip_prefix('-').filter(|rest| !rest.contains(char::is_whitespace))?;
    rest.split(|c: char| !c.is_alphanumeric()).next().filter(|letters| !letters.is_empty())
}
