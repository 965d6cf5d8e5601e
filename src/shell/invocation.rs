//! One program's words, sorted into flags and operands.

use std::ops::Range;

use smallvec::SmallVec;

use super::path::file_name;
use super::programs::{self, Entry, KnownFlag, Operands, Row, Runs, Takes};
use super::tree::is_assignment;

#[derive(Clone, Debug)]
pub struct Invocation {
    /// Its place among the words of its command, with those of what it runs.
    pub words: Range<usize>,
    pub program: String,
    /// What is written before its name, such as `.venv/bin/`.
    pub program_folder: String,
    pub flags: Vec<Flag>,
    pub operands: Vec<Operand>,
    /// The program's row, and those of its subcommands.
    pub rows: SmallVec<[&'static Row; 3]>,
    /// Where the commands that it runs stand.
    pub inner: SmallVec<[Range<usize>; 1]>,
}

#[derive(Clone, Debug)]
pub struct Flag {
    pub name: String,
    pub known: Option<KnownFlag>,
    pub value: Option<String>,
    /// It follows `--`, and is for what the program runs.
    pub is_forwarded: bool,
}

#[derive(Clone, Debug)]
pub struct Operand {
    pub text: String,
    pub role: Role,
    /// The unknown flag before it, whose value it may be.
    pub after_flag: Option<usize>,
    pub is_after_dashes: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Plain,
    Subcommand,
    /// A subcommand may follow it: the `run` of `npm run test`, or the `+nightly` of `cargo`.
    Prefix,
    /// It belongs to what the program runs.
    Handed,
}

impl Flag {
    pub fn is(&self, name: &str) -> bool {
        self.name == name || self.known.is_some_and(|known| known.is(name))
    }
}

impl Invocation {
    /// Reads the program at the start of `range`, which is not empty.
    pub fn new(words: &[String], range: Range<usize>) -> Self {
        let program = program_name(&words[range.start]).to_owned();
        let written = &words[range.start];
        let program_folder =
            written.rfind(['/', '\\']).map_or("", |at| &written[..=at]).replace('\\', "/");
        let entry = programs::find(&program);
        let (flags, operands, inner) = Default::default();
        let rows = entry.iter().map(|entry| entry.row).collect();
        let mut reader = Reader {
            words: &words[..range.end],
            at: range.start + 1,
            entry: entry.filter(|entry| entry.row.operands == Operands::Subcommand),
            open_flag: None,
            is_after_dashes: false,
            plain_operands: 0,
            found: Self { words: range, program, program_folder, flags, operands, rows, inner },
        };
        reader.read();
        if reader.found.is_idle() {
            reader.found.inner.clear();
        }
        reader.found
    }

    pub fn row(&self) -> Option<&'static Row> {
        self.rows.last().copied()
    }

    pub fn runs(&self) -> Runs {
        self.row().map_or(Runs::Nothing, |row| row.runs)
    }

    pub fn has_refspecs(&self) -> bool {
        self.row().is_some_and(|row| row.operands == Operands::Refspecs)
    }

    pub fn has(&self, name: &str) -> bool {
        let has = |name| self.flags.iter().any(|flag| flag.is(name));
        let shorthand = self.row().and_then(|row| row.shorthand);
        has(name)
            || shorthand.is_some_and(|(short, parts)| {
                name == short && parts.iter().all(|part| has(part))
                    || has(short) && parts.iter().any(|part| self.is_same_flag(part, name))
            })
    }

    fn is_same_flag(&self, one: &str, other: &str) -> bool {
        self.row().and_then(|row| row.flag(one)).is_some_and(|flag| flag.is(other))
    }

    pub fn value(&self, name: &str) -> Option<&str> {
        self.flags.iter().rfind(|flag| flag.is(name))?.value.as_deref()
    }

    pub fn operands_in(&self, role: Role) -> impl Iterator<Item = &Operand> {
        self.operands.iter().filter(move |operand| operand.role == role)
    }

    /// Whether it runs nothing and touches no file, as `command -v` does.
    pub fn is_idle(&self) -> bool {
        let has_any = |flags: &str| flags.split_whitespace().any(|flag| self.has(flag));
        self.row().is_some_and(|row| has_any(row.idle_with) && !has_any(row.active_with))
    }

    /// Whether it can succeed though what it runs does not.
    pub fn hides_outcome(&self) -> bool {
        self.row().is_some_and(|row| {
            row.always_hides || row.hides_with.split_whitespace().any(|flag| self.has(flag))
        })
    }

    /// The folder that a flag such as `git -C` moves it to.
    pub fn folder(&self) -> Option<&str> {
        self.rows.iter().find_map(|row| self.value(row.folder_flag))
    }

    /// The script that it runs. `input` is the text on its standard input.
    pub fn script(&self, input: Option<&str>) -> Option<String> {
        let row = self.row().filter(|_| !self.is_idle())?;
        let handed = Vec::from_iter(self.operands_in(Role::Handed).map(|it| it.text.as_str()));
        let script = match row.runs {
            Runs::Shell if self.has("-c") => handed.first().copied(),
            Runs::Shell if self.inner.is_empty() => input,
            Runs::Script(_) if handed.is_empty() => input,
            Runs::Script(_) => return Some(handed.join(" ")),
            _ => self.value(row.script_flag),
        };
        script.map(str::to_owned)
    }
}

/// `git` for `/usr/bin/git` and `git.exe`, and `vitest` for `vitest@latest`.
pub fn program_name(word: &str) -> &str {
    let name = file_name(word);
    let name = name.split_once('@').or(name.split_once("==")).map_or(name, |(name, _)| name);
    let name = [".exe", ".EXE", ".cmd"].iter().find_map(|it| name.strip_suffix(it)).unwrap_or(name);
    if name.is_empty() { word } else { name }
}

struct Reader<'w> {
    words: &'w [String],
    /// The next word.
    at: usize,
    /// The program or subcommand whose subcommand is still to come.
    entry: Option<&'static Entry>,
    /// The unknown flag that the last word ended with.
    open_flag: Option<usize>,
    is_after_dashes: bool,
    plain_operands: usize,
    found: Invocation,
}

impl<'w> Reader<'w> {
    fn read(&mut self) {
        while let Some(word) = self.take() {
            let after_flag = self.open_flag.take();
            let runs = self.found.runs();
            let has_flags = !self.is_after_dashes || self.found.rows.iter().any(|row| row.forwards);
            if word == "--" && !self.is_after_dashes {
                self.add_flag(word, None, None);
                self.is_after_dashes = true;
            } else if runs == Runs::Exec && ["-exec", "-execdir", "-ok", "-okdir"].contains(&word) {
                self.add_flag(word, None, None);
                self.read_exec();
            } else if runs == Runs::Shell && ["+o", "+O"].contains(&word) {
                self.take();
            } else if !(has_flags && self.read_flags(word)) {
                self.read_operand(word, after_flag);
            }
        }
    }

    fn take(&mut self) -> Option<&'w str> {
        let word = self.words.get(self.at)?;
        self.at += 1;
        Some(word)
    }

    fn known(&self, name: &str) -> Option<KnownFlag> {
        self.found.rows.iter().rev().find_map(|row| row.flag(name))
    }

    /// Whether `word` is a flag, or several.
    fn read_flags(&mut self, word: &str) -> bool {
        let Some(letters) = word.strip_prefix('-').filter(|rest| !rest.is_empty()) else {
            return false;
        };
        let (name, value) = word.split_once('=').map_or((word, None), |(a, b)| (a, Some(b)));
        if self.found.rows.iter().any(|row| row.has_long_flags) {
            let name = format!("-{}", name.trim_start_matches('-'));
            let lower = name.to_ascii_lowercase();
            let name = if self.known(&lower).is_some() { lower } else { name };
            self.add_last_flag(&name, value);
        } else if letters.starts_with('-') {
            self.add_last_flag(name, value);
        } else if letters.bytes().all(|it| it.is_ascii_digit()) || self.known(word).is_some() {
            self.add_last_flag(word, None);
        } else {
            return self.read_cluster(letters);
        }
        true
    }

    /// `-rf`, `-am"text"` or `-i.bak`. A message such as `"-f is bad"` is none.
    fn read_cluster(&mut self, letters: &str) -> bool {
        let start = self.found.flags.len();
        for (at, letter) in letters.char_indices().take_while(|(_, it)| it.is_alphanumeric()) {
            let (name, rest) = (format!("-{letter}"), &letters[at + letter.len_utf8()..]);
            let known = self.known(&name);
            let takes_value = known.is_some_and(|known| known.takes != Takes::Nothing);
            if !takes_value && rest.starts_with(char::is_alphanumeric) {
                if !self.found.flags[start..].iter().any(|flag| flag.name == name) {
                    self.add_flag(&name, known, None);
                }
            } else if takes_value || !rest.contains(char::is_whitespace) {
                let value = (!rest.is_empty()).then(|| rest.strip_prefix('=').unwrap_or(rest));
                self.add_last_flag(&name, value);
                return true;
            }
        }
        self.found.flags.truncate(start);
        false
    }

    /// Adds the flag that ends a word, and so may take the next.
    fn add_last_flag(&mut self, name: &str, attached: Option<&str>) {
        let known = self.known(name);
        let value = match known.map(|known| known.takes) {
            _ if attached.is_some() => attached,
            Some(Takes::Value | Takes::FileToRead | Takes::FileToWrite) => self.take(),
            Some(Takes::Nothing | Takes::AttachedValue) => None,
            None => {
                self.open_flag = Some(self.found.flags.len());
                None
            }
        };
        self.add_flag(name, known, value);
    }

    fn add_flag(&mut self, name: &str, known: Option<KnownFlag>, value: Option<&str>) {
        self.found.flags.push(Flag {
            name: name.to_owned(),
            known,
            value: value.map(str::to_owned),
            is_forwarded: self.is_after_dashes,
        });
    }

    fn read_exec(&mut self) {
        let start = self.at;
        let length = self.words[start..].iter().take_while(|it| *it != ";" && *it != "+").count();
        self.found.inner.extend((length > 0).then_some(start..start + length));
        self.at += length + 1;
    }

    fn read_operand(&mut self, word: &str, after_flag: Option<usize>) {
        if let Some(entry) = self.entry {
            return self.read_subcommand(entry, word, after_flag);
        }
        let own = self.plain_operands;
        match self.found.runs() {
            Runs::Command(count) if own >= count && !is_assignment(word) => self.hand_command(word),
            Runs::AfterDashes if self.is_after_dashes => self.hand_command(word),
            Runs::Script(count) if own >= count => self.hand_words(word),
            Runs::Shell if word.starts_with('+') => {}
            Runs::Shell
                if self.found.has("-c")
                    || self.found.has("-s")
                    || ["-", "/dev/stdin"].contains(&word) =>
            {
                self.hand_words(word);
            }
            Runs::Shell => self.hand_command(word),
            _ => {
                self.read_refspec(word);
                self.plain_operands += 1;
                self.add_operand(word, Role::Plain, after_flag);
            }
        }
    }

    /// `+main` forces, and `:main` deletes.
    fn read_refspec(&mut self, word: &str) {
        let flag = match word.as_bytes() {
            _ if !self.found.has_refspecs() => return,
            [b'+', ..] => "-f",
            [b':', _, ..] => "-d",
            _ => return,
        };
        self.add_flag(flag, self.known(flag), None);
    }

    fn read_subcommand(&mut self, entry: &'static Entry, word: &str, after_flag: Option<usize>) {
        if let Some(below) = entry.subcommand(word) {
            let is_prefix = below.row.runs == Runs::NamedScript;
            self.found.rows.push(below.row);
            self.entry = Some(below).filter(|it| it.row.operands == Operands::Subcommand);
            let role = if is_prefix { Role::Prefix } else { Role::Subcommand };
            return self.add_operand(below.name, role, None);
        }
        // `yarn workspace web test`
        if self.known(word).is_some() {
            return self.add_last_flag(word, None);
        }
        if word.starts_with('+') {
            return self.add_operand(word, Role::Prefix, None);
        }
        if matches!(entry.row.runs, Runs::PackageScript | Runs::NamedScript)
            && self.found.inner.is_empty()
        {
            self.found.inner.push(self.at - 1..self.words.len());
        }
        // After an unknown flag, the real subcommand may be still to come.
        self.entry = self.entry.filter(|_| after_flag.is_some());
        self.add_operand(word, Role::Subcommand, after_flag);
    }

    fn hand_command(&mut self, program: &str) {
        self.add_operand(program, Role::Handed, None);
        self.found.inner.push(self.at - 1..self.words.len());
        self.at = self.words.len();
    }

    fn hand_words(&mut self, first: &str) {
        self.add_operand(first, Role::Handed, None);
        while let Some(word) = self.take() {
            self.add_operand(word, Role::Handed, None);
        }
    }

    fn add_operand(&mut self, text: &str, role: Role, after_flag: Option<usize>) {
        let is_after_dashes = self.is_after_dashes;
        self.found.operands.push(Operand {
            text: text.to_owned(),
            role,
            after_flag,
            is_after_dashes,
        });
    }
}
