//! The words that can stand at a place: keywords from the parser, and names from all that is known.

use std::ops::Range;

use foldhash::HashMap;
use indexmap::{IndexMap, IndexSet};

use super::{NameKind, Outline};
use crate::analysis::ToolList;
use crate::compile::{Name, NameSet, imports, literals};
use crate::diagnostic::Span;
use crate::field::ROOTS;
use crate::packs;
use crate::summary::Inventory;
use crate::syntax::ast::{Matcher, MatcherKind, Spanned, Statement};
use crate::syntax::{Next, Token, Wanted, next, spell_key, spell_name};

/// A word that can be written at a place. [`Outline`] has an example.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Completion {
    /// Quoted, if a spec has to quote it.
    pub text: String,
    /// What it names.
    pub kind: NameKind,
    /// The bytes that it replaces.
    pub span: Range<usize>,
}

/// What is known of the agent.
#[derive(Default)]
struct Known<'k> {
    /// Each tool, with its arguments.
    tools: IndexMap<String, IndexSet<&'k str>>,
    /// The tools that each `let` stands for.
    lets: HashMap<&'k str, IndexSet<Name>>,
    meta_keys: Vec<&'k str>,
}

impl Outline {
    /// What can be written at this byte of the text. Tools come from the spec's `tools`, and with
    /// their arguments from a list of tools and from sample traces.
    pub fn complete(
        &self,
        offset: usize,
        tools: Option<&ToolList>,
        traces: Option<&Inventory>,
    ) -> Vec<Completion> {
        let Some(next) = next(&self.sources.root().text, self.sources.own_offset(offset)) else {
            return Vec::new();
        };
        let statements = imports::statements(&self.sources, &mut Vec::new());
        let known = Known::new(&statements, tools, traces);
        let mut words = IndexMap::<String, NameKind>::new();
        for wanted in &next.wanted {
            let (kind, names) = match wanted {
                Wanted::Tool => {
                    (NameKind::Tool, known.tools.keys().map(|it| spell_name(it)).collect())
                }
                Wanted::Field => (NameKind::Field, known.fields(&next)),
                Wanted::Matcher => self.defined_before(offset, NameKind::Matcher),
                Wanted::Value => self.defined_before(offset, NameKind::Value),
                Wanted::Label => self.defined_before(usize::MAX, NameKind::Label),
                Wanted::Pack => {
                    (NameKind::File, packs::names().map(|it| it.replace("std.", "")).collect())
                }
            };
            words.extend(names.into_iter().map(|name| (name, kind)));
        }
        for keyword in next.keywords {
            words.entry(keyword).or_insert(NameKind::Keyword);
        }
        let span = self.sources.original_range(Span::START.with(next.typed));
        words
            .into_iter()
            .map(|(text, kind)| Completion { text, kind, span: span.clone() })
            .collect()
    }

    /// A `let` counts only below itself.
    fn defined_before(&self, offset: usize, kind: NameKind) -> (NameKind, Vec<String>) {
        let root = &self.sources.root().name;
        let symbols = self.symbols.iter().filter(|it| {
            it.kind == kind && (it.definition.file != *root || it.definition.span.end < offset)
        });
        (kind, symbols.map(|symbol| symbol.name.clone()).collect())
    }
}

impl<'k> Known<'k> {
    fn new(
        statements: &[Statement<'k>],
        tools: Option<&'k ToolList>,
        traces: Option<&'k Inventory>,
    ) -> Self {
        let mut known = Self::default();
        for statement in statements {
            match statement {
                Statement::Let(name, matcher) => {
                    known.lets.insert(name.node, known.tools_in(matcher));
                }
                Statement::Tools(names) => {
                    for name in names.iter().filter_map(|name| written_name(name.node)) {
                        if let Name::Exact(name) = name {
                            known.tools.entry(name).or_default();
                        }
                    }
                }
                _ => {}
            }
        }
        for (name, arguments) in tools.into_iter().flat_map(ToolList::arguments) {
            known.tools.entry(name.to_owned()).or_default().extend(arguments);
        }
        for (name, tool) in traces.into_iter().flat_map(|it| &it.tools) {
            known.tools.entry(name.clone()).or_default().extend(tool.fields.iter().map(|it| &**it));
        }
        known.meta_keys.extend(traces.into_iter().flat_map(|it| &it.meta_keys).map(|it| &**it));
        known
    }

    fn tools_in(&self, matcher: &Matcher) -> IndexSet<Name> {
        match &matcher.node {
            MatcherKind::Name(name) => self.tools_named(name),
            MatcherKind::Any => self.tools_named("any"),
            MatcherKind::Ok(inner)
            | MatcherKind::Failed(inner)
            | MatcherKind::Where(inner, _)
            | MatcherKind::Except(inner, _) => self.tools_in(inner),
            MatcherKind::Either(all) => all.iter().flat_map(|it| self.tools_in(it)).collect(),
            _ => IndexSet::new(),
        }
    }

    fn tools_named(&self, word: &str) -> IndexSet<Name> {
        let alone = || written_name(if word == "any" { "*" } else { word }).into_iter().collect();
        self.lets.get(word).cloned().unwrap_or_else(alone)
    }

    /// The arguments of the tools that these tokens name.
    fn arguments(&self, tokens: &[Token]) -> Vec<String> {
        let names = tokens.iter().filter(|it| matches!(it, Token::Word(_) | Token::String(_)));
        let names = NameSet::from_iter(names.flat_map(|it| self.tools_named(it.text())));
        let names = names.with_short_names();
        let tools = self.tools.iter().filter(|(name, _)| names.matches(name));
        tools.flat_map(|(_, arguments)| arguments).map(|key| spell_key(key)).collect()
    }

    /// Those of the tool in whose brackets the cursor is, or else of any in the statement.
    fn arguments_in_reach(&self, before: &[Token]) -> Vec<String> {
        let mut open = Vec::new();
        for (index, token) in before.iter().enumerate() {
            match token {
                Token::Symbol("(") => open.push(index),
                Token::Symbol(")") => drop(open.pop()),
                _ => {}
            }
        }
        let subjects = open.iter().rev().map(|&at| &before[at.saturating_sub(1)..at]);
        let mut found = subjects.chain([before]).map(|tokens| self.arguments(tokens));
        found.find(|arguments| !arguments.is_empty()).unwrap_or_default()
    }

    fn fields(&self, Next { before, .. }: &Next) -> Vec<String> {
        let attributes = ROOTS.iter().map(|(name, _)| name.to_string());
        let attributes =
            attributes.filter(|name| name.starts_with('@')).chain(["@meta".to_owned()]);
        match before[..] {
            [.., Token::Word("meta") | Token::Attribute("@meta"), Token::Symbol(".")] => {
                self.meta_keys.iter().map(|key| spell_key(key)).collect()
            }
            [.., name @ (Token::Word(_) | Token::String(_)), Token::Symbol(".")] => {
                self.arguments(&[name])
            }
            [
                ..,
                Token::Attribute(_) | Token::Variable(_) | Token::Symbol("]"),
                Token::Symbol("."),
            ] => Vec::new(),
            [.., Token::Symbol(".")] => self.arguments_in_reach(before),
            // A right side that is only a field starts with a dot.
            [
                ..,
                Token::Symbol("==" | "!=" | "<" | "<=" | ">" | ">=")
                | Token::Word("in" | "contains"),
            ] => {
                let arguments = self.arguments_in_reach(before).into_iter();
                arguments.map(|key| format!(".{key}")).chain(attributes).collect()
            }
            _ => self.arguments_in_reach(before).into_iter().chain(attributes).collect(),
        }
    }
}

fn written_name(node: &str) -> Option<Name> {
    literals::tool_name(&Spanned { node, span: Span::START }).ok()
}
