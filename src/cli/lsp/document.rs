//! One spec, read as far as it can be.

use std::ops::Range;

use gen_lsp_types::Position;
use trajc::{CompileError, NameKind, Outline, Place, Spec, Symbol};

use super::sources::{Open, Reader, Source, Sources};

pub struct Document {
    pub source: Source,
    /// What the library calls this file.
    pub name: String,
    pub sources: Sources,
    /// A text past the limit for a spec has none.
    pub outline: Option<Outline>,
}

impl Document {
    pub fn read(source: &Source, open: &Open) -> Self {
        let mut reader = Reader::new(source, open);
        let name = reader.root.clone();
        let outline = Outline::new(&name, &source.text.content, &mut reader).ok();
        Self { source: source.clone(), name, sources: reader.sources, outline }
    }

    pub fn compile(&self, open: &Open) -> Result<Spec, CompileError> {
        let mut reader = Reader::new(&self.source, open);
        Spec::compile_with(&self.name, &self.source.text.content, &mut reader)
    }

    pub fn symbols(&self) -> &[Symbol] {
        self.outline.as_ref().map_or(&[], Outline::symbols)
    }

    /// The symbol that is defined or used there, and the bytes that name it.
    pub fn symbol_at(&self, position: Position) -> Option<(&Symbol, Range<usize>)> {
        let offset = self.source.text.offset(position);
        self.symbols().iter().find_map(|symbol| {
            let mut places = symbol.uses.iter().chain([&symbol.definition]);
            let here = places.find(|Place { file, span, .. }| {
                *file == self.name && (span.start..=span.end).contains(&offset)
            })?;
            Some((symbol, here.span.clone()))
        })
    }

    /// The place itself if it is in this file, and otherwise the `use` that leads to it.
    pub fn span_here<'d>(&'d self, mut place: &'d Place) -> Range<usize> {
        // A file is first used by one that was read before it, so this ends.
        while place.file != self.name {
            let is_its_file = |it: &&Symbol| it.kind == NameKind::File && it.name == place.file;
            match self.symbols().iter().find(is_its_file).and_then(|file| file.uses.first()) {
                Some(used_at) => place = used_at,
                None => return 0..0,
            }
        }
        place.span.clone()
    }
}
