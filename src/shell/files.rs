//! The files that a program reads and writes, as far as its words tell.

use super::braces::expand_braces;
use super::invocation::{Invocation, Role};
use super::patch;
use super::path::file_name;
use super::programs::{Files, Takes};
use super::tree::is_assignment;
use crate::limits;

#[derive(Default)]
pub struct Touched {
    pub reads: Vec<String>,
    pub writes: Vec<String>,
}

/// `input` is the text on its standard input. Braces are expanded in the first `expanded` operands.
pub fn touched(program: &Invocation, input: Option<&str>, expanded: usize) -> Touched {
    let mut touched = Touched::default();
    let Some(row) = program.row().filter(|_| !program.is_idle()) else { return touched };
    let Touched { reads, writes } = &mut touched;
    for flag in &program.flags {
        match flag.known.map(|known| known.takes) {
            Some(Takes::FileToRead) => reads.extend(flag.value.clone()),
            Some(Takes::FileToWrite) => writes.extend(flag.value.clone()),
            _ => {}
        }
    }
    // The `''` of `sed -i ''` is no operand.
    let operands = program.operands_in(Role::Plain).filter(|it| !it.text.is_empty());
    let operands =
        operands.filter(|it| it.is_after_dashes || row.files != Files::WritesAfterDashes);
    let texts = operands.map(|it| it.text.as_str());
    let has_pattern = matches!(row.files, Files::Filters | Files::Edits)
        && !program.has("-e")
        && !program.has("-f");
    let is_recursive =
        program.has("--recursive") || row.files == Files::Removes && program.has("-r");
    let files = texts.skip(usize::from(has_pattern)).enumerate().flat_map(|(at, text)| {
        let names = (at < expanded).then(|| expand_braces(text)).flatten();
        names.unwrap_or_else(|| vec![text.to_owned()])
    });
    let files = files.map(|file| if is_recursive { as_folder(file) } else { file });
    match row.files {
        Files::None => {}
        Files::Reads => reads.extend(files),
        Files::ReadsFirst => reads.extend(files.take(1)),
        Files::Writes | Files::WritesAfterDashes | Files::Removes => writes.extend(files),
        Files::WritesFirst => writes.extend(files.take(1)),
        Files::Edits if program.has("-i") => writes.extend(files),
        Files::Filters if program.value("-i") == Some("inplace") => writes.extend(files),
        Files::Filters | Files::Edits => reads.extend(files.filter(|it| !is_assignment(it))),
        Files::Copies | Files::Moves | Files::Links => {
            let mut sources = Vec::from_iter(files);
            let targets = targets(program, &mut sources);
            match row.files {
                Files::Copies => reads.extend(sources),
                Files::Moves => writes.extend(sources),
                _ => {}
            }
            writes.extend(targets);
        }
        Files::Dd => {
            for operand in files {
                reads.extend(operand.strip_prefix("if=").map(str::to_owned));
                writes.extend(operand.strip_prefix("of=").map(str::to_owned));
            }
        }
        Files::Patches => {
            let texts = program.operands_in(Role::Plain).map(|it| it.text.as_str()).chain(input);
            writes.extend(texts.flat_map(patch::files).map(str::to_owned));
        }
    }
    // `-` is a stream, and `{}` and `<(…)` stand for files that are not named.
    let is_file = |it: &String| it != "-" && it != "{}" && !is_process(it);
    reads.retain(is_file);
    writes.retain(is_file);
    touched
}

pub fn is_process(word: &str) -> bool {
    word.starts_with("<(") || word.starts_with(">(")
}

/// Ends a name that has no extension with `/`, so that `rm -r src` writes `src/**`.
fn as_folder(path: String) -> String {
    if file_name(&path).contains(['.', '*']) || path == "{}" { path } else { path + "/" }
}

/// Takes the destination from the end of `sources`, and gives the files that are made there.
fn targets(program: &Invocation, sources: &mut Vec<String>) -> Vec<String> {
    let folder = match program.value("-t") {
        Some(folder) => folder.to_owned(),
        None if sources.len() < 2 => return Vec::new(),
        None => {
            let last = sources.pop().unwrap_or_default();
            let is_folder = last.ends_with('/') || [".", "..", "~"].contains(&file_name(&last));
            // A folder that is copied whole may become the destination itself.
            if sources.len() == 1
                && (!is_folder || last.ends_with('/') && sources[0].ends_with('/'))
            {
                return vec![last];
            }
            last
        }
    };
    if folder.len().saturating_mul(sources.len()) > limits::SHELL_BYTES {
        return vec![folder + "/"];
    }
    let target = |source: &String| {
        let end = if source.ends_with('/') { "/" } else { "" };
        format!("{folder}/{}{end}", file_name(source))
    };
    sources.iter().map(target).collect()
}
