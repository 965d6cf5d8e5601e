//! The room that `show` has, and text folded to fit it.

use anstyle::Style;

use super::style::{DIM, WIDTH, paint};
use crate::text::{plural, printable};

const NARROWEST: usize = 40;

/// How to draw runs for a reader. [`RunQuery`](crate::RunQuery) has an example.
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct Layout {
    pub(super) width: Option<usize>,
    pub(super) full: bool,
    pub(super) color: bool,
}

impl Layout {
    /// For a file or a pipe: no colours, and no line of a list is broken.
    pub fn new() -> Self {
        Self::default()
    }

    /// Breaks lines at so many columns, or at 40 if that is more.
    pub fn width(self, columns: usize) -> Self {
        Self { width: Some(columns.max(NARROWEST)), ..self }
    }

    /// Cuts nothing. Without a [`width`](Self::width), no line is broken either.
    pub fn full(self, full: bool) -> Self {
        Self { full, ..self }
    }

    /// Uses ANSI colours.
    pub fn color(self, color: bool) -> Self {
        Self { color, ..self }
    }

    pub(super) fn columns(self) -> usize {
        self.width.unwrap_or(if self.full { usize::MAX } else { WIDTH })
    }

    /// `text`, made harmless, with its own line breaks and indentation, for lines that start at
    /// column `indent`. Past `most` lines, a last one says how much was cut.
    pub(super) fn fold(self, text: &str, indent: usize, most: usize, style: Style) -> Vec<String> {
        let room = self.columns().saturating_sub(indent).max(NARROWEST / 2);
        let most = if self.full { usize::MAX } else { most };
        let text = text.trim_end();
        // What cannot be shown is not worth folding.
        let end = text.char_indices().nth(room.saturating_mul(most.saturating_add(2)));
        let (start, rest) = text.split_at(end.map_or(text.len(), |(at, _)| at));
        let mut lines = Vec::from_iter(start.lines().flat_map(|line| break_line(line, room)));
        // The notice would take the room of one more line.
        let is_cut = lines.len() - usize::from(!lines.is_empty()) > most || !rest.is_empty();
        let cut = lines.split_off(if is_cut { most.min(lines.len()) } else { lines.len() });
        let left: usize =
            cut.iter().map(|it| &**it).chain([rest]).map(|it| it.chars().count()).sum();
        let notice = is_cut.then(|| paint(DIM, &format!("… {}", plural(left, "more character"))));
        lines.iter().map(|line| paint(style, line)).chain(notice).collect()
    }
}

/// Breaks at spaces, and in JSON after the commas between values.
fn break_line(line: &str, room: usize) -> Vec<String> {
    fn words(line: &str) -> Box<dyn Iterator<Item = textwrap::core::Word<'_>> + '_> {
        let mut rest = line;
        Box::new(std::iter::from_fn(move || {
            let is_end =
                |pair: &[u8]| matches!(pair, [b' ', next] if *next != b' ') || pair == b",\"";
            let end = rest.as_bytes().windows(2).position(is_end).map_or(rest.len(), |at| at + 1);
            let word;
            (word, rest) = rest.split_at(end);
            (!word.is_empty()).then(|| textwrap::core::Word::from(word))
        }))
    }
    let options = textwrap::Options::new(room)
        .word_separator(textwrap::WordSeparator::Custom(words))
        .word_splitter(textwrap::WordSplitter::NoHyphenation);
    let line = line.replace('\t', "    ");
    textwrap::wrap(&printable(&line), options).into_iter().map(String::from).collect()
}

/// `lines` beside a heading that is `indent` columns wide.
pub fn beside(heading: &str, indent: usize, lines: Vec<String>) -> Vec<String> {
    let mut lines = lines.into_iter();
    let first = format!("{heading}{}", lines.next().unwrap_or_default());
    [first].into_iter().chain(lines.map(|line| format!("{:indent$}{line}", ""))).collect()
}
