//! The library counts bytes, and the protocol lines and units of UTF-16.

use std::ops::Range;

use gen_lsp_types::{self as lsp, Position, TextEdit};

#[derive(Clone)]
pub struct Text {
    pub content: String,
    line_starts: Vec<usize>,
}

impl Text {
    pub fn new(content: String) -> Self {
        let ends = content.match_indices(['\n', '\r']).map(|(at, _)| at);
        let ends = ends.filter(|&at| !content[at..].starts_with("\r\n"));
        Self { line_starts: [0].into_iter().chain(ends.map(|at| at + 1)).collect(), content }
    }

    /// A position past the end of its line means that end.
    pub fn offset(&self, Position { line, character }: Position) -> usize {
        let Some(&start) = self.line_starts.get(line as usize) else { return self.content.len() };
        let mut units = 0;
        let before = self.content[start..].chars().take_while(|it| {
            units += it.len_utf16();
            units <= character as usize && !matches!(it, '\n' | '\r')
        });
        start + before.map(char::len_utf8).sum::<usize>()
    }

    pub fn range(&self, span: Range<usize>) -> lsp::Range {
        lsp::Range { start: self.position(span.start), end: self.position(span.end) }
    }

    pub fn edit(&self, span: Range<usize>, new_text: impl Into<String>) -> TextEdit {
        TextEdit { range: self.range(span), new_text: new_text.into() }
    }

    fn position(&self, offset: usize) -> Position {
        let line = self.line_starts.partition_point(|&start| start <= offset) - 1;
        let before = self.content.get(self.line_starts[line]..offset).unwrap_or_default();
        Position { line: line as u32, character: before.encode_utf16().count() as u32 }
    }
}
