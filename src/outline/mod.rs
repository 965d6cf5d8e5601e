//! What an editor asks of a spec that is being written, and so need not compile.

mod completion;

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

pub use self::completion::Completion;
use crate::analysis::{Explanation, explain};
use crate::compile::{Loader, compile_rule, definitions, imports, literals};
use crate::diagnostic::{CompileError, Place, SourceMap, Span};
use crate::syntax::ast::Statement;
use crate::syntax::statement_at;

/// What a [`Symbol`] or a [`Completion`] names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum NameKind {
    /// A word of the language.
    Keyword,
    /// One of the agent's tools.
    Tool,
    /// An argument, an `@attribute` or a key of `meta`.
    Field,
    /// A name from `let name = …`.
    Matcher,
    /// A name from `let $name = …`.
    Value,
    /// A rule's label.
    Label,
    /// A file or a pack that is used.
    File,
}

/// Something that a spec defines. [`Outline`] has an example.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Symbol {
    /// As it is written where it is used.
    pub name: String,
    /// What it names.
    pub kind: NameKind,
    /// Its name where it is defined, or a file's start.
    pub definition: Place,
    /// Where it is referred to. A file has only its first `use`.
    pub uses: Vec<Place>,
}

/// The names in a spec and the files that it uses. A broken statement is passed over.
///
/// ```
/// let text = "let edit = Edit | Write\nRead < edit\nnever (";
/// let outline = trajc::Outline::new("a.traj", text, &mut trajc::Files::new())?;
/// assert_eq!(&text[outline.symbols()[0].uses[0].span.clone()], "edit");
/// assert_eq!(outline.explain_at(24).unwrap().1.rule(), "Read < edit");
/// assert!(outline.complete(text.len(), None, None).iter().any(|it| it.text == "edit"));
/// assert!(!outline.is_whole());
/// # Ok::<(), trajc::CompileError>(())
/// ```
#[derive(Debug)]
pub struct Outline {
    sources: Arc<SourceMap>,
    symbols: Vec<Symbol>,
    is_whole: bool,
}

impl Outline {
    /// Reads what [`Spec::compile_with`](crate::Spec::compile_with) would.
    ///
    /// # Errors
    ///
    /// If the text is past the limit for a spec.
    pub fn new(name: &str, text: &str, loader: &mut dyn Loader) -> Result<Self, CompileError> {
        let (sources, mut errors) = imports::load(name, text, Some(loader))?;
        let statements = imports::statements(&sources, &mut errors);
        let mut defined = defined(&statements, &sources);
        let mut uses = tested_labels(&statements, &defined, &sources);
        uses.extend(definitions(statements, &sources, &mut errors));
        uses.sort_unstable();
        for (used, definition) in uses {
            defined.entry(definition).and_modify(|it| it.uses.push(sources.place(used)));
        }
        let (symbols, is_whole) = (defined.into_values().collect(), errors.is_empty());
        Ok(Self { sources, symbols, is_whole })
    }

    /// Each `let`, label and file, in the order of their definitions.
    pub fn symbols(&self) -> &[Symbol] {
        &self.symbols
    }

    /// Whether every statement was understood. If not, a symbol may have uses that it does not list.
    pub fn is_whole(&self) -> bool {
        self.is_whole
    }

    /// The statement at this byte of the text and its meaning, if it is a rule that compiles.
    pub fn explain_at(&self, offset: usize) -> Option<(Range<usize>, Explanation)> {
        let span = statement_at(&self.sources.root().text, self.sources.own_offset(offset))?;
        let explanation = explain(&Arc::new(compile_rule(&self.sources, span).ok()?)).pop()?;
        Some((self.sources.original_range(span), explanation))
    }
}

fn defined(statements: &[Statement], sources: &SourceMap) -> BTreeMap<Span, Symbol> {
    let names = statements.iter().filter_map(|statement| match statement {
        Statement::Let(name, _) => Some((name.node.to_owned(), NameKind::Matcher, name.span, None)),
        Statement::LetValue(name, _) => Some((name.node.into(), NameKind::Value, name.span, None)),
        Statement::Rule(rule) => rule.label.as_ref().map(|label| {
            let name = sources.label(label.node, label.span.file).into_owned();
            (name, NameKind::Label, label.span, None)
        }),
        _ => None,
    });
    let files = sources.files().filter(|(_, file)| file.used_at.is_some());
    let files =
        files.map(|(id, it)| (it.name.clone(), NameKind::File, Span::new(id, 0..0), it.used_at));
    let symbol = |(name, kind, span, used): (String, NameKind, Span, Option<Span>)| {
        let uses = used.into_iter().map(|used| sources.place(used)).collect();
        (span, Symbol { name, kind, definition: sources.place(span), uses })
    };
    names.chain(files).map(symbol).collect()
}

/// The label of each `test`, with that of its rule.
fn tested_labels(
    statements: &[Statement],
    defined: &BTreeMap<Span, Symbol>,
    sources: &SourceMap,
) -> Vec<(Span, Span)> {
    let labels = defined.iter().filter(|(_, symbol)| symbol.kind == NameKind::Label);
    let labels = BTreeMap::from_iter(labels.map(|(span, symbol)| (&*symbol.name, *span)));
    let link = |statement: &Statement| {
        let Statement::Test(test) = statement else { return None };
        let parts: Result<Vec<_>, _> = test.label.node.iter().map(literals::string).collect();
        let written = parts.ok()?.join(".");
        Some((test.label.span, *labels.get(&*sources.label(&written, test.span.file))?))
    };
    statements.iter().filter_map(link).collect()
}
