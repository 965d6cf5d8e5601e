//! The files of a spec, and places in them.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::ops::Range;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// The index of a file in a [`SourceMap`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct FileId(usize);

impl FileId {
    /// The file that the compiler was given.
    pub const ROOT: Self = Self(0);
}

/// A range of bytes in one file of a spec. Spans sort by file, and then by position.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Span {
    pub file: FileId,
    pub start: usize,
    pub end: usize,
}

impl Span {
    /// For what is about the whole spec, or is not written in it.
    pub const START: Self = Self { file: FileId::ROOT, start: 0, end: 0 };

    pub fn new(file: FileId, range: Range<usize>) -> Self {
        Self { file, start: range.start, end: range.end }
    }

    pub fn range(self) -> Range<usize> {
        self.start..self.end
    }

    /// Another range of the same file.
    pub fn with(self, range: Range<usize>) -> Self {
        Self::new(self.file, range)
    }

    /// From the start of this span to the end of `last`.
    pub fn to(self, last: Self) -> Self {
        Self { end: last.end, ..self }
    }

    /// The empty span at its end.
    pub fn after(self) -> Self {
        Self { start: self.end, ..self }
    }

    pub fn contains(self, inner: Self) -> bool {
        self.file == inner.file && self.start <= inner.start && inner.end <= self.end
    }
}

/// Some bytes of one file of a spec. [`Outline`](crate::Outline) has an example.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Place {
    /// The name of the file or the pack.
    pub file: String,
    /// In the text as it was given.
    pub span: Range<usize>,
}

/// Every file of a spec. A [`Span`] is only meaningful with the map that its file came from.
#[derive(Clone, Debug)]
pub struct SourceMap {
    files: Vec<SourceFile>,
}

impl SourceMap {
    pub fn new(root: SourceFile) -> Self {
        Self { files: vec![root] }
    }

    pub fn root(&self) -> &SourceFile {
        self.file(FileId::ROOT)
    }

    pub fn file(&self, id: FileId) -> &SourceFile {
        &self.files[id.0]
    }

    /// In the order in which they were first used.
    pub fn files(&self) -> impl Iterator<Item = (FileId, &SourceFile)> {
        self.files.iter().enumerate().map(|(index, file)| (FileId(index), file))
    }

    pub fn add(&mut self, file: SourceFile) -> FileId {
        self.files.push(file);
        FileId(self.files.len() - 1)
    }

    /// Records that `user` has a `use` of `used`, whose own have all been recorded.
    pub fn note_use(&mut self, user: FileId, used: FileId) {
        if !self.file(user).uses.contains(&used) {
            let below = self.file(used).uses.clone();
            self.files[user.0].uses.extend(below.into_iter().chain([used]));
        }
    }

    /// The rule that a label means in `file`. A pack's labels start with its name.
    pub fn label<'l>(&self, label: &'l str, file: FileId) -> Cow<'l, str> {
        let file = self.file(file);
        if file.is_pack { format!("{}.{label}", file.name).into() } else { label.into() }
    }

    /// The span, or if it is in a pack, the `use` of that pack: a place that the user can edit.
    pub fn outside_packs(&self, span: Span) -> Span {
        let file = self.file(span.file);
        file.used_at.filter(|_| file.is_pack).unwrap_or(span)
    }

    pub fn text(&self, span: Span) -> &str {
        &self.file(span.file).text[span.range()]
    }

    /// The line where a span starts, from 1.
    pub fn line(&self, span: Span) -> usize {
        self.file(span.file).line_starts.partition_point(|&start| start <= span.start)
    }

    /// The character in that line where it starts, from 1.
    pub fn column(&self, span: Span) -> usize {
        let file = self.file(span.file);
        let start = file.line_starts[self.line(span) - 1];
        file.text.get(start..span.start).map_or(0, |before| before.chars().count()) + 1
    }

    /// A span's bytes in the text as it was given, with any byte-order mark.
    pub fn original_range(&self, span: Span) -> Range<usize> {
        let mark = self.file(span.file).mark_length;
        span.start + mark..span.end + mark
    }

    pub fn place(&self, span: Span) -> Place {
        Place { file: self.file(span.file).name.clone(), span: self.original_range(span) }
    }

    /// A byte of the root's text as it was given, as a span counts it: the start of its character.
    pub fn own_offset(&self, original: usize) -> usize {
        let SourceFile { text, mark_length, .. } = self.root();
        let offset = original.saturating_sub(*mark_length).min(text.len());
        (0..=offset).rfind(|&at| text.is_char_boundary(at)).unwrap_or(0)
    }
}

/// A file's text, and the name to call it by.
#[derive(Clone, Debug)]
pub struct SourceFile {
    pub name: String,
    /// Without a byte-order mark, which editors do not count as a column.
    pub text: String,
    /// It ships inside trajc.
    pub is_pack: bool,
    /// The first `use` of it. The root has none.
    pub used_at: Option<Span>,
    /// The files that it uses, directly or through others.
    pub uses: BTreeSet<FileId>,
    /// Where the paths of its tests' traces start, if they may be read.
    pub folder: Option<PathBuf>,
    mark_length: usize,
    line_starts: Vec<usize>,
}

impl SourceFile {
    pub fn new(name: &str, original: &str) -> Self {
        let text = original.strip_prefix('\u{feff}').unwrap_or(original);
        Self {
            name: name.to_owned(),
            text: text.to_owned(),
            is_pack: false,
            used_at: None,
            uses: BTreeSet::new(),
            folder: None,
            mark_length: original.len() - text.len(),
            line_starts: [0].into_iter().chain(line_ends(text).map(|end| end.end)).collect(),
        }
    }
}

/// Where the lines of a spec end. Whatever an editor may show as a new line is one, so that no rule
/// can hide in the comment above it. CR CR LF is a CRLF that was converted twice.
pub fn line_ends(text: &str) -> impl Iterator<Item = Range<usize>> {
    const ENDS: [char; 7] = ['\n', '\r', '\x0b', '\x0c', '\u{85}', '\u{2028}', '\u{2029}'];
    let mut next = 0;
    text.match_indices(ENDS).filter_map(move |(at, end)| {
        if at < next {
            return None;
        }
        let long = ["\r\n", "\r\r\n"].into_iter().find(|long| text[at..].starts_with(long));
        next = at + long.unwrap_or(end).len();
        Some(at..next)
    })
}
