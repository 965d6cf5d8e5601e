//! What a sentence calls the events of a matcher.

use super::program::Program;
use crate::syntax::ast::{Condition, Matcher, MatcherKind};
use crate::text::list;

/// Lists longer than this are cut short.
const LONGEST_LIST: usize = 6;

/// `ok (get | book)` is "successful get or book".
pub fn noun(matcher: &Matcher, program: &Program) -> String {
    let inner = |matcher: &Matcher| match matcher.node {
        MatcherKind::Either(_) | MatcherKind::Except(..) => format!("({})", noun(matcher, program)),
        _ => noun(matcher, program),
    };
    match &matcher.node {
        MatcherKind::Name(name) => name.trim_matches('"').to_owned(),
        MatcherKind::Any => "step".to_owned(),
        MatcherKind::User => "user message".to_owned(),
        MatcherKind::Assistant => "assistant message".to_owned(),
        MatcherKind::Span => "span".to_owned(),
        MatcherKind::Shell(commands) => {
            either(commands.iter().map(|command| format!("`{}`", command.node.trim_matches('"'))))
        }
        MatcherKind::Ok(matcher) => format!("successful {}", inner(matcher)),
        MatcherKind::Failed(matcher) => format!("failed {}", inner(matcher)),
        MatcherKind::Where(matcher, conditions) => {
            let conditions = joined(conditions, " and ", program);
            match conditions.strip_prefix("@text ~ ") {
                Some(regex) => format!("{} matching {regex}", inner(matcher)),
                None => format!("{} where {conditions}", inner(matcher)),
            }
        }
        MatcherKind::Either(options) => {
            // "failed a or b" would read as if both had failed.
            let has_status =
                |it: &&Matcher| matches!(it.node, MatcherKind::Ok(_) | MatcherKind::Failed(_));
            let mut options = Vec::from_iter(options);
            options.sort_by_key(has_status);
            either(options.into_iter().map(|option| noun(option, program)))
        }
        MatcherKind::Except(base, others) => {
            format!("{} other than {}", inner(base), either(others.iter().map(inner)))
        }
    }
}

fn either(nouns: impl ExactSizeIterator<Item = String>) -> String {
    match nouns.len().checked_sub(LONGEST_LIST) {
        Some(rest @ 2..) => list(nouns.take(LONGEST_LIST).chain([format!("{rest} others")]), "or"),
        _ => list(nouns, "or"),
    }
}

fn joined(conditions: &[Condition], word: &str, program: &Program) -> String {
    let texts = conditions.iter().map(|condition| phrase(condition, conditions.len() > 1, program));
    texts.collect::<Vec<_>>().join(word)
}

fn phrase(condition: &Condition, nested: bool, program: &Program) -> String {
    let text = match condition {
        Condition::Test(test) => return program.text(test.span),
        Condition::Not(inner) => return format!("not {}", phrase(inner, true, program)),
        Condition::And(parts) => joined(parts, " and ", program),
        Condition::Or(parts) => joined(parts, " or ", program),
    };
    if nested { format!("({text})") } else { text }
}

/// "a successful fetch", but a bare "close": a tool's name needs no article.
pub fn article(noun: &str) -> String {
    match noun.split(' ').next() {
        Some("successful" | "failed" | "user" | "step" | "span") => format!("a {noun}"),
        Some("assistant") => format!("an {noun}"),
        _ => noun.to_owned(),
    }
}
