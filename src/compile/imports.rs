//! Follows `use`: finds each file of a spec, and puts their statements in one list.
//!
//! All files are loaded before any tree is kept, since a tree borrows from the finished source map.

use std::io;
use std::sync::Arc;

use foldhash::HashMap;

use super::literals;
use super::loader::Loader;
use crate::diagnostic::{
    Code, CompileError, Fault, FileId, Replacement, SourceFile, SourceMap, Span,
};
use crate::json::quote;
use crate::limits;
use crate::packs;
use crate::syntax;
use crate::syntax::ast::{Spanned, Statement, Used};
use crate::text::{closest, list, shorten};

struct Importer<'l, 'o> {
    sources: SourceMap,
    loader: Option<&'l mut (dyn Loader + 'o)>,
    /// The files whose `use` statements are being followed, from the root down.
    open: Vec<FileId>,
    bytes: usize,
    errors: Vec<Fault>,
}

/// Every file of a spec, and an error for each `use` that leads nowhere.
pub fn load(
    name: &str,
    text: &str,
    loader: Option<&mut dyn Loader>,
) -> Result<(Arc<SourceMap>, Vec<Fault>), CompileError> {
    syntax::check_size(name, text)?;
    let mut root = SourceFile::new(name, text);
    root.folder = loader.as_ref().and_then(|loader| loader.folder(name));
    let (sources, bytes) = (SourceMap::new(root), text.len());
    let mut importer = Importer { sources, loader, open: Vec::new(), bytes, errors: Vec::new() };
    importer.follow(FileId::ROOT);
    Ok((Arc::new(importer.sources), importer.errors))
}

/// The statements of a spec, with those of each file in the place of its first `use`.
pub fn statements<'s>(sources: &'s SourceMap, errors: &mut Vec<Fault>) -> Vec<Statement<'s>> {
    let mut all = Vec::new();
    add_statements(sources, FileId::ROOT, &mut all, errors);
    errors.extend(clashing_lets(&all, sources));
    all
}

fn add_statements<'s>(
    sources: &'s SourceMap,
    file: FileId,
    all: &mut Vec<Statement<'s>>,
    errors: &mut Vec<Fault>,
) {
    let (statements, mut faults) = syntax::parse(sources, file);
    errors.append(&mut faults);
    for statement in statements {
        match statement {
            Statement::Use(used) => {
                let first = sources.files().find(|(_, it)| it.used_at == Some(used.span));
                first.into_iter().for_each(|(file, _)| add_statements(sources, file, all, errors));
            }
            statement => all.push(statement),
        }
    }
}

/// One file may define a name again. Across files, neither author would see the change of meaning.
fn clashing_lets(statements: &[Statement], sources: &SourceMap) -> Vec<Fault> {
    let (mut first, mut faults) = (HashMap::<&str, Span>::default(), Vec::new());
    for name in statements.iter().filter_map(Statement::defined_name) {
        let earlier = *first.entry(name.node).or_insert(name.span);
        if earlier.file != name.span.file {
            let message = format!("two files define `{}`", name.node);
            let fault = Fault::new(Code::DuplicateLet, message, name.span, "defined again here");
            let other = &sources.file(earlier.file).name;
            let hint = format!("rename one, or remove this one and share that of {other}");
            faults.push(fault.also(earlier, "first defined here").hint(hint));
        }
    }
    faults
}

/// What a `use` asks for.
enum Wanted {
    Path(String),
    /// A pack's full name, and where its last part stands.
    Pack(String, Span),
}

impl Importer<'_, '_> {
    fn follow(&mut self, file: FileId) {
        let wanted = |Spanned { node, span }| {
            let wanted = match node {
                Used::File(path) => Wanted::Path(literals::string(&path)?),
                Used::Pack(name) => Wanted::Pack(format!("std.{}", name.node), name.span),
            };
            Ok((wanted, span))
        };
        let uses: Vec<Result<_, Fault>> =
            syntax::uses(&self.sources, file).into_iter().map(wanted).collect();
        self.open.push(file);
        for used in uses {
            if self.errors.len() >= limits::DIAGNOSTICS {
                break;
            }
            let found = used.and_then(|(wanted, span)| match wanted {
                Wanted::Path(path) => self.file(&path, span),
                Wanted::Pack(name, last_part) => self.pack(&name, last_part, span),
            });
            match found {
                Ok(used) => self.sources.note_use(file, used),
                Err(fault) => self.errors.push(fault),
            }
        }
        self.open.pop();
    }

    fn known(&self, name: &str, is_pack: bool) -> Option<FileId> {
        let mut files = self.sources.files();
        files.find(|(_, file)| file.name == name && file.is_pack == is_pack).map(|(id, _)| id)
    }

    fn pack(&mut self, name: &str, last_part: Span, span: Span) -> Result<FileId, Fault> {
        let Some(text) = packs::text(name) else {
            let all = list(packs::names().map(|name| format!("`{name}`")), "and");
            let message = format!("there is no pack `{}`", shorten(name, 60));
            let fault = Fault::new(Code::UnknownPack, message, span, "unknown pack");
            let fix = |meant: &str| Some(Replacement::new(last_part, meant.strip_prefix("std.")?));
            let fault = fault.hint(format!("the packs are {all}"));
            return Err(fault.suggest(closest(name, packs::names()), fix));
        };
        Ok(self.known(name, true).unwrap_or_else(|| {
            let mut file = SourceFile::new(name, text);
            (file.is_pack, file.used_at) = (true, Some(span));
            self.sources.add(file)
        }))
    }

    fn file(&mut self, path: &str, span: Span) -> Result<FileId, Fault> {
        let from = self.sources.file(span.file).name.clone();
        let Some(loader) = self.loader.as_deref_mut() else { return Err(no_loader(path, span)) };
        let name = match loader.locate(&from, path) {
            Ok(name) => name,
            Err(error) => return Err(self.unreadable(path, span, &error)),
        };
        match self.known(&name, false) {
            Some(known) if self.open.contains(&known) => Err(self.cycle(known, span)),
            Some(known) => Ok(known),
            None => self.add(&name, path, span),
        }
    }

    fn add(&mut self, name: &str, path: &str, span: Span) -> Result<FileId, Fault> {
        let past = |limit: String| {
            let message = format!("with this file, the spec passes the limit of {limit}");
            Err(Fault::new(Code::LimitExceeded, message, span, "it is left out"))
        };
        if self.open.len() > limits::USE_DEPTH {
            return past(format!("{} levels of `use`", limits::USE_DEPTH));
        } else if self.sources.files().filter(|(_, it)| !it.is_pack).count() >= limits::SPEC_FILES {
            return past(format!("{} files", limits::SPEC_FILES));
        }
        let Some(loader) = self.loader.as_deref_mut() else { return Err(no_loader(path, span)) };
        let (text, folder) = match loader.read(name) {
            Ok(text) => (text, loader.folder(name)),
            Err(error) => return Err(self.unreadable(path, span, &error)),
        };
        if self.bytes + text.len() > limits::SPEC_BYTES {
            return past(format!("{} bytes", limits::SPEC_BYTES));
        }
        self.bytes += text.len();
        let mut file = SourceFile::new(name, &text);
        (file.folder, file.used_at) = (folder, Some(span));
        let id = self.sources.add(file);
        self.follow(id);
        Ok(id)
    }

    fn cycle(&self, start: FileId, span: Span) -> Fault {
        let files = self.open.iter().skip_while(|&&file| file != start);
        let names = files.clone().chain([&start]).map(|&file| &*self.sources.file(file).name);
        let message = format!("a file uses itself: {}", Vec::from_iter(names).join(" → "));
        let fault = Fault::new(Code::UseCycle, message, span, "this closes the cycle");
        let links = files.skip(1).filter_map(|&file| self.sources.file(file).used_at);
        links
            .fold(fault, |fault, link| fault.also(link, "part of the cycle"))
            .hint("remove one `use`; what the files share can go in a file of its own")
    }

    fn unreadable(&mut self, path: &str, span: Span, error: &io::Error) -> Fault {
        let message = format!("cannot use `{}`: {error}", shorten(path, 200));
        if error.kind() != io::ErrorKind::NotFound {
            return Fault::new(Code::UnreadableFile, message, span, "cannot be read");
        }
        let fault = Fault::new(Code::UnreadableFile, message, span, "not found");
        let (from, with_ending) = (&self.sources.file(span.file).name, format!("{path}.traj"));
        let exists = self.loader.as_deref_mut().is_some_and(|loader| {
            loader.locate(from, &with_ending).and_then(|name| loader.read(&name)).is_ok()
        });
        let meant = match exists {
            true => Some(quote(&with_ending)),
            false => packs::text(path).map(|_| path.to_owned()),
        };
        fault
            .hint("a path starts at the folder of the file that names it")
            .suggest(meant.as_deref(), |meant| Some(Replacement::new(span, meant)))
    }
}

fn no_loader(path: &str, span: Span) -> Fault {
    let message = format!("cannot use `{}` in a spec that is only text", shorten(path, 200));
    Fault::new(Code::UnreadableFile, message, span, "no file is read")
        .hint("compile the spec from its file, or say where its files are")
        .suggest(packs::text(path).map(|_| path), |pack| Some(Replacement::new(span, pack)))
}
