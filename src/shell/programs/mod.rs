//! What is known of common programs: a row for each program or subcommand.

mod development;
mod files;
mod operations;
mod runners;

use std::sync::LazyLock;

use foldhash::HashMap;

#[derive(Debug)]
pub struct Row {
    /// The program and its subcommands. Words with `,` between them share the row, and subcommands
    /// with `|` between them mean the same.
    names: &'static str,
    /// Flags that mean the same have `|` between them. After them, `=` says that they take a value,
    /// `<` a file to read, `>` a file to write, and `?` a value only if it is attached. Those of the
    /// rows above a subcommand hold for it too. Any other flag may or may not take the next word.
    flags: &'static str,
    pub operands: Operands,
    pub runs: Runs,
    pub files: Files,
    /// `-name` is one flag, and the same as `--name`.
    pub has_long_flags: bool,
    /// What follows `--` goes to another program, so it may hold flags too.
    pub forwards: bool,
    /// It can succeed though what it runs fails, or does not run.
    pub always_hides: bool,
    /// The flags with which it does.
    pub hides_with: &'static str,
    /// The flags with which it runs nothing and touches no file.
    pub idle_with: &'static str,
    /// The flags that undo those.
    pub active_with: &'static str,
    /// A flag that stands for two others together.
    pub shorthand: Option<(&'static str, [&'static str; 2])>,
    /// The flag whose value is a script.
    pub script_flag: &'static str,
    /// The flag whose value is the folder to work in.
    pub folder_flag: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operands {
    Ordered,
    /// Their order means nothing, as with the targets of `make`.
    Unordered,
    /// Ordered, and `+HEAD:refs/heads/main` is also `main`.
    Refspecs,
    /// The first is a subcommand.
    Subcommand,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Runs {
    Nothing,
    /// The command that follows this many operands of its own.
    Command(usize),
    /// The command that follows `--`.
    AfterDashes,
    /// The words that follow this many operands, joined as a script. With none, its input.
    Script(usize),
    /// The script after `-c`, or else a file, or else its input.
    Shell,
    /// A package's script or program, if the subcommand has no row.
    PackageScript,
    /// The same, after a `run` that may be left out.
    NamedScript,
    /// The commands of `find -exec`.
    Exec,
}

/// What a program does with the files that are its operands.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Files {
    None,
    Reads,
    Writes,
    /// It reads or writes the first alone.
    ReadsFirst,
    WritesFirst,
    /// It writes those after `--`.
    WritesAfterDashes,
    /// With `-r`, they may be folders.
    Removes,
    /// It reads all but the first, which is a pattern or a program unless `-e` or `-f` gives that.
    Filters,
    /// The same, but with `-i` it writes them.
    Edits,
    Copies,
    Moves,
    Links,
    /// `if=` and `of=`.
    Dd,
    /// Its operand or its input is a patch.
    Patches,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Takes {
    Nothing,
    Value,
    AttachedValue,
    FileToRead,
    FileToWrite,
}

/// A row's entry for one flag.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct KnownFlag {
    names: &'static str,
    pub takes: Takes,
}

impl KnownFlag {
    pub fn is(self, name: &str) -> bool {
        self.names.split('|').any(|it| it == name)
    }
}

const fn program(names: &'static str, flags: &'static str) -> Row {
    Row {
        names,
        flags,
        operands: Operands::Ordered,
        runs: Runs::Nothing,
        files: Files::None,
        has_long_flags: false,
        forwards: false,
        always_hides: false,
        hides_with: "",
        idle_with: "",
        active_with: "",
        shorthand: None,
        script_flag: "",
        folder_flag: "",
    }
}

const fn with_subcommands(names: &'static str, flags: &'static str) -> Row {
    Row { operands: Operands::Subcommand, ..program(names, flags) }
}

const fn with_targets(names: &'static str, flags: &'static str) -> Row {
    Row { operands: Operands::Unordered, ..program(names, flags) }
}

const fn with_files(files: Files, names: &'static str, flags: &'static str) -> Row {
    Row { files, ..program(names, flags) }
}

const fn runner(names: &'static str, flags: &'static str) -> Row {
    running(Runs::Command(0), names, flags)
}

const fn running(runs: Runs, names: &'static str, flags: &'static str) -> Row {
    Row { runs, ..program(names, flags) }
}

/// A program or a subcommand, with the subcommands below it.
#[derive(Debug)]
pub struct Entry {
    /// The first of the spellings that mean the same.
    pub name: &'static str,
    pub row: &'static Row,
    below: HashMap<&'static str, Entry>,
}

const TABLES: [&[Row]; 4] = [development::ROWS, files::ROWS, operations::ROWS, runners::ROWS];

static PROGRAMS: LazyLock<Entry> = LazyLock::new(|| {
    let mut all = Entry::new("");
    for row in TABLES.into_iter().flatten() {
        all.add(&Vec::from_iter(row.names.split_whitespace()), row);
    }
    all
});

/// `python3.12` has the row of `python`, and PowerShell's names have no case.
pub fn find(program: &str) -> Option<&'static Entry> {
    let find = |name: &str| PROGRAMS.subcommand(name);
    find(program).or_else(|| find(&without_version(program).to_ascii_lowercase()))
}

pub fn without_version(program: &str) -> &str {
    program.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.')
}

impl Entry {
    fn new(name: &'static str) -> Self {
        const UNLISTED: &Row = &with_subcommands("", "");
        Self { name, row: UNLISTED, below: HashMap::default() }
    }

    fn add(&mut self, path: &[&'static str], row: &'static Row) {
        let Some((first, rest)) = path.split_first() else {
            debug_assert!(self.row.names.is_empty(), "two rows for {}", row.names);
            self.row = row;
            return;
        };
        for same in first.split(',') {
            let name = same.split('|').next().unwrap_or(same);
            for spelling in same.split('|') {
                self.below.entry(spelling).or_insert_with(|| Self::new(name)).add(rest, row);
            }
        }
    }

    pub fn subcommand(&self, word: &str) -> Option<&Self> {
        self.below.get(word)
    }
}

impl Row {
    pub fn flag(&self, name: &str) -> Option<KnownFlag> {
        let mut entries = self.flags.split_ascii_whitespace().map(|entry| {
            let takes = match entry.as_bytes().last() {
                Some(b'=') => Takes::Value,
                Some(b'?') => Takes::AttachedValue,
                Some(b'<') => Takes::FileToRead,
                Some(b'>') => Takes::FileToWrite,
                _ => return KnownFlag { names: entry, takes: Takes::Nothing },
            };
            KnownFlag { names: &entry[..entry.len() - 1], takes }
        });
        entries.find(|flag| flag.is(name))
    }
}
