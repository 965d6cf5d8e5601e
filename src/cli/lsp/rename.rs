//! Renames a `let` or a label in every spec that uses it.
//!
//! A use that is missed would quietly become a tool's name, and check nothing. So every spec in the
//! workspace is read, before and after, and the rename is refused unless all names mean the same.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::path::PathBuf;

use gen_lsp_types::{self as lsp, Position, Uri, WorkspaceEdit};
use trajc::{Files, NameKind, Outline, Place, Symbol};
use walkdir::{DirEntry, WalkDir};

use super::document::Document;
use super::problems::file_name;
use super::requests::Answer;
use super::sources::{Open, Source, identity};
use super::text::Text;

pub fn prepare(document: &Document, position: Position) -> Answer<lsp::Range> {
    Ok(document.source.text.range(target(document, position)?.1))
}

pub fn rename(
    document: &Document,
    position: Position,
    new_name: &str,
    open: &Open,
    folders: &[PathBuf],
) -> Answer<WorkspaceEdit> {
    let (symbol, _) = target(document, position)?;
    let new_name = match symbol.kind {
        NameKind::Value => format!("${}", new_name.trim_start_matches('$')),
        _ => new_name.to_owned(),
    };
    let home = file_of(document, &symbol.definition).ok_or("it is defined in no file")?;
    let specs = specs_near(&home, open, folders).into_values().map(|it| Document::read(&it, open));
    let specs = Vec::from_iter(specs.filter(|spec| spec.sources.has(&home)));
    let is_it = |spec: &Document, other: &Symbol| {
        other.definition.span == symbol.definition.span
            && file_of(spec, &other.definition).as_ref() == Some(&home)
    };

    let mut found = HashMap::<Uri, (&Source, BTreeSet<(usize, usize)>)>::new();
    for spec in &specs {
        if !spec.outline.as_ref().is_some_and(Outline::is_whole) {
            return Err(format!(
                "mend the errors in {} first: they may hide a use",
                file_name(&spec.name)
            ));
        }
        let symbols = spec.symbols().iter().filter(|other| is_it(spec, other));
        for place in symbols.flat_map(|it| it.uses.iter().chain([&it.definition])) {
            let Some(source) = spec.sources.get(&place.file) else { continue };
            let (_, spans) =
                found.entry(identity(&source.uri)).or_insert((source, BTreeSet::new()));
            spans.insert((place.span.start, place.span.end));
        }
    }

    let (mut renamed, mut changes) = (open.clone(), HashMap::new());
    for (file, (Source { uri, text }, spans)) in found {
        let mut content = text.content.clone();
        spans.iter().rev().for_each(|&(start, end)| content.replace_range(start..end, &new_name));
        renamed.insert(file, Source { uri: uri.clone(), text: Text::new(content) });
        let edits = spans.into_iter().map(|(start, end)| text.edit(start..end, &*new_name));
        changes.insert(uri.clone(), edits.collect());
    }
    for spec in &specs {
        let source = renamed.get(&identity(&spec.source.uri)).unwrap_or(&spec.source);
        let after = Document::read(source, &renamed);
        let wanted = spec.symbols().iter().map(|it| match is_it(spec, it) {
            true => (&new_name, it.uses.len()),
            false => (&it.name, it.uses.len()),
        });
        let is_whole = after.outline.as_ref().is_some_and(Outline::is_whole);
        if !is_whole || !wanted.eq(after.symbols().iter().map(|it| (&it.name, it.uses.len()))) {
            let file = file_name(&spec.name);
            return Err(format!(
                "`{new_name}` cannot be its name, or means something else in {file}"
            ));
        }
    }
    Ok(WorkspaceEdit { changes: Some(changes), ..Default::default() })
}

fn target(document: &Document, position: Position) -> Answer<(&Symbol, Range<usize>)> {
    let found = document.symbol_at(position).filter(|(symbol, _)| {
        symbol.kind != NameKind::File && document.sources.get(&symbol.definition.file).is_some()
    });
    found.ok_or_else(|| "only your own `let` names and labels can be renamed".to_owned())
}

fn file_of(document: &Document, place: &Place) -> Option<Uri> {
    document.sources.get(&place.file).map(|source| identity(&source.uri))
}

/// The open specs, and those in the workspace or in the folder of `home`.
fn specs_near(home: &Uri, open: &Open, folders: &[PathBuf]) -> Open {
    let beside = home.to_file_path().ok().and_then(|path| Some(path.parent()?.to_owned()));
    let is_ours = |entry: &DirEntry| {
        entry.depth() == 0 || !matches!(entry.file_name().to_str(), Some(".git" | "node_modules"))
    };
    let entries = (folders.iter().chain(&beside))
        .flat_map(|folder| WalkDir::new(folder).into_iter().filter_entry(is_ours).flatten());
    let read = |path: PathBuf| {
        let text = Text::new(Files::new().open(&path).ok()?);
        let uri = Uri::from_file_path(path).ok()?;
        Some((identity(&uri), Source { uri, text }))
    };
    let is_spec =
        |path: &PathBuf| path.extension().is_some_and(|it| it == "traj") && path.is_file();
    entries.map(DirEntry::into_path).filter(is_spec).filter_map(read).chain(open.clone()).collect()
}
