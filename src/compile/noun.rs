//! What a sentence calls the events of a matcher.
//!
//! Grammar is decided here, from the matcher's tree. A noun's text has users' names in it, so no code
//! may look there: a tool can be called `send_message`, `step` or `"failed jobs"`.

use std::fmt;

use super::action_test::CommandTest;
use super::atoms::Atom;
use super::predicate::Check;
use super::tree::{Condition, MatcherTree, Node};
use crate::diagnostic::SourceMap;
use crate::field::Root;
use crate::run::{EventKind, Status};
use crate::syntax::one_line;
use crate::text::{list, plural, printable};

/// Lists longer than this are cut short.
const LONGEST_LIST: usize = 6;

/// `ok (get | book)` is "successful (get or book)".
#[derive(Debug)]
pub struct Noun {
    /// "successful" or "failed", if that goes for all of `rest`.
    adjective: Option<&'static str>,
    rest: String,
    /// A tool's name takes none.
    article: Option<&'static str>,
    /// Whether it names only tools and commands, so that its events can be counted as "calls".
    names_calls: bool,
    is_any_step: bool,
}

impl Noun {
    pub fn new(tree: &MatcherTree, sources: &SourceMap) -> Self {
        let operand = |tree: &MatcherTree| match (&tree.node, Self::new(tree, sources)) {
            (Node::Either(_) | Node::Except(..), noun) => {
                Self { names_calls: noun.names_calls, ..Self::name(format!("({noun})")) }
            }
            (_, noun) => noun,
        };
        match &tree.node {
            Node::Tool(name) => Self::name(printable(name.text())),
            Node::Let { name, formula } => {
                let is_no_step = |atom| matches!(atom, Atom::Kind(kind) if kind != EventKind::Step);
                Self {
                    names_calls: !formula.atoms().into_iter().any(is_no_step),
                    ..Self::name(name)
                }
            }
            Node::Kind(kind) => Self::kind(*kind),
            Node::Shell { commands, except } => {
                let names = |all: &[(String, _)]| either(all.iter().map(|(text, _)| text.clone()));
                let is_regex = matches!(commands.first(), Some((_, CommandTest::Regex(_))));
                let noun = Self { article: is_regex.then_some("a"), ..Self::name(names(commands)) };
                match except.is_empty() {
                    true => noun,
                    false => noun.followed_by(&format!("other than {}", names(except))),
                }
            }
            Node::File(text, _) => {
                Self { article: Some("a"), names_calls: false, ..Self::name(text) }
            }
            Node::Status(status, inner) => {
                let inner = operand(inner);
                Self {
                    adjective: Some(if *status == Status::Ok { "successful" } else { "failed" }),
                    article: Some("a"),
                    names_calls: inner.names_calls,
                    ..Self::name(inner.to_string())
                }
            }
            Node::Where(inner, conditions) => {
                operand(inner).followed_by(&clause(conditions, sources))
            }
            Node::Either(options) => {
                // "failed a or b" would read as if both had failed.
                let mut options = Vec::from_iter(options);
                options.sort_by_key(|option| matches!(option.node, Node::Status(..)));
                Self::any_of(options.into_iter().map(|option| Self::new(option, sources)).collect())
            }
            Node::Except(base, others) => {
                let others = either(others.iter().map(|other| operand(other).to_string()));
                operand(base).followed_by(&format!("other than {others}"))
            }
        }
    }

    fn name(text: impl Into<String>) -> Self {
        Self {
            adjective: None,
            rest: text.into(),
            article: None,
            names_calls: true,
            is_any_step: false,
        }
    }

    pub fn kind(kind: EventKind) -> Self {
        let (article, text) = match kind {
            EventKind::Step => ("a", "step"),
            EventKind::User => ("a", "user message"),
            EventKind::Assistant => ("an", "assistant message"),
            EventKind::Span => ("a", "span"),
        };
        let is_any_step = kind == EventKind::Step;
        Self { article: Some(article), names_calls: false, is_any_step, ..Self::name(text) }
    }

    /// "a step with `make` and then `ls`"
    pub fn in_one_step(first: &Self, words: &str, second: &Self) -> Self {
        let (first, second) = (first.with_article(), second.with_article());
        Self::kind(EventKind::Step).followed_by(&format!("with {first} {words} {second}"))
    }

    fn any_of(mut options: Vec<Self>) -> Self {
        if options.len() == 1 {
            return options.remove(0);
        }
        Self {
            article: options.first().and_then(|first| first.article),
            names_calls: options.iter().all(|option| option.names_calls),
            ..Self::name(either(options.iter().map(Self::to_string)))
        }
    }

    fn followed_by(self, words: &str) -> Self {
        Self { rest: format!("{} {words}", self.rest), is_any_step: false, ..self }
    }

    /// Whether it is the plain "step" of `any` and `steps`.
    pub fn is_any_step(&self) -> bool {
        self.is_any_step
    }

    /// "a successful fetch", but a bare "close".
    pub fn with_article(&self) -> String {
        self.article.map_or_else(|| self.to_string(), |article| format!("{article} {self}"))
    }

    /// "2 failed calls of fetch", or "2 × user message".
    pub fn counted(&self, count: u64) -> String {
        if !self.names_calls {
            return format!("{count} × {self}");
        }
        let call =
            self.adjective.map_or("call".to_owned(), |adjective| format!("{adjective} call"));
        format!("{} of {}", plural(count, &call), self.rest)
    }
}

impl fmt::Display for Noun {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.adjective.iter().try_for_each(|adjective| write!(f, "{adjective} "))?;
        f.write_str(&self.rest)
    }
}

fn either(nouns: impl ExactSizeIterator<Item = String>) -> String {
    match nouns.len().checked_sub(LONGEST_LIST) {
        Some(rest @ 2..) => list(nouns.take(LONGEST_LIST).chain([format!("{rest} others")]), "or"),
        _ => list(nouns, "or"),
    }
}

/// "where amount > 100", or for a search of a message "matching /yes/".
fn clause(conditions: &[Condition], sources: &SourceMap) -> String {
    if let [Condition::Test(test)] = conditions
        && let Check::Matches { pattern, negated: false } = &test.check
        && test.left.is(Root::Text)
    {
        return format!("matching {}", pattern.source);
    }
    format!("where {}", joined(conditions, " and ", sources))
}

fn joined(conditions: &[Condition], word: &str, sources: &SourceMap) -> String {
    let texts = conditions.iter().map(|condition| phrase(condition, conditions.len() > 1, sources));
    texts.collect::<Vec<_>>().join(word)
}

fn phrase(condition: &Condition, nested: bool, sources: &SourceMap) -> String {
    let text = match condition {
        // Quoted as written, which keeps a unit such as `250ms`.
        Condition::Test(test) => return one_line(sources.text(test.span)),
        Condition::Not(inner) => return format!("not {}", phrase(inner, true, sources)),
        Condition::And(parts) => joined(parts, " and ", sources),
        Condition::Or(parts) => joined(parts, " or ", sources),
    };
    if nested { format!("({text})") } else { text }
}
