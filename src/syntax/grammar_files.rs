//! Keeps the files in `grammar/` in step with the lexer's keywords.

use std::collections::BTreeSet;

use regex_automata::meta::Regex;
use serde_json::Value;

use super::lexer::{KEYWORDS, REUSE_WORDS, SOFT_KEYWORDS};

const EBNF: &str = include_str!("../../grammar/traj.ebnf");
const TEXTMATE: &str = include_str!("../../grammar/traj.tmLanguage.json");

fn all_keywords() -> BTreeSet<&'static str> {
    KEYWORDS.iter().chain(SOFT_KEYWORDS).chain(REUSE_WORDS).copied().collect()
}

/// What the first group of `pattern` captures, all through `text`.
fn captured<'t>(pattern: &str, text: &'t str) -> BTreeSet<&'t str> {
    let regex = Regex::new(pattern).unwrap();
    regex.captures_iter(text).filter_map(|found| Some(&text[found.get_group(1)?])).collect()
}

/// The words that the named entries of a TextMate grammar spell out.
fn highlighted<'g>(grammar: &'g Value, entries: &[&str]) -> BTreeSet<&'g str> {
    let regexes = entries.iter().flat_map(|name| {
        let entry = &grammar["repository"][name];
        let matches = entry["patterns"].as_array().unwrap().iter().map(|rule| &rule["match"]);
        matches.chain([&entry["begin"]]).filter_map(Value::as_str)
    });
    regexes.flat_map(|regex| captured(r"\\.|([a-z]+)", regex)).collect()
}

#[test]
fn the_ebnf_has_every_keyword_and_no_other() {
    assert_eq!(captured(r#""([a-z]+)""#, EBNF), all_keywords());
}

#[test]
fn the_textmate_grammar_has_every_keyword_and_no_other() {
    let grammar: Value = serde_json::from_str(TEXTMATE).unwrap();
    assert_eq!(highlighted(&grammar, &["keywords"]), KEYWORDS.iter().copied().collect());
    let entries =
        ["keywords", "error-when", "phrases", "condition-words", "constants", "reuse", "run"];
    assert_eq!(highlighted(&grammar, &entries), all_keywords());
}
