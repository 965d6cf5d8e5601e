//! The regex of a test.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use regex_automata::meta::Regex;
use regex_syntax::hir::literal::{Extractor, Literal};
use regex_syntax::hir::{Hir, Look};

use crate::json::Json;

/// A compiled regex that is equal to another with the same source.
#[derive(Clone)]
pub struct Pattern {
    pub source: String,
    pub tree: Arc<Hir>,
    pub regex: Regex,
    /// If it matches only at a text's start: every match begins with one of these.
    starts: Option<Vec<Literal>>,
}

impl Pattern {
    pub fn new(source: &str, tree: Hir, regex: Regex) -> Self {
        let is_anchored = tree.properties().look_set_prefix().contains(Look::Start);
        let starts = is_anchored.then(|| Extractor::new().limit_total(16).extract(&tree));
        let starts = starts.and_then(|starts| Some(starts.literals()?.to_vec()));
        Self { source: source.to_owned(), tree: tree.into(), regex, starts }
    }

    /// Whether the first bytes of a JSON string show that it cannot match, so that it need not be decoded.
    pub fn rules_out(&self, json: &Json) -> bool {
        let body = json.raw().as_bytes().strip_prefix(b"\"");
        let (Some(starts), Some(body)) = (&self.starts, body) else { return false };
        // Up to its first escape, every decoding of a string is the same.
        let plain = || body.iter().take_while(|&&byte| byte != b'\\');
        starts.iter().all(|start| start.as_bytes().iter().zip(plain()).any(|(a, b)| a != b))
    }
}

impl fmt::Debug for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.source.fmt(f)
    }
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        self.source == other.source
    }
}

impl Eq for Pattern {}

impl Hash for Pattern {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.source.hash(state);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::field::Value;

    #[test]
    fn rules_out_only_what_cannot_match() {
        let sources =
            r#"^Error (?i)^err ^(Error|é) ^E|rror (?m)^Error ^\s*E ^$ ^E? ^"E ^Er\b ^Er"$"#;
        let texts =
            ["Error", "error", "Er", "", "\nError", r"\u0045rror", r"Er\u0072or", "é", "\"E"];
        let mut ruled_out = 0;
        for source in sources.split(' ') {
            let tree = regex_syntax::parse(source).unwrap();
            let pattern = Pattern::new(source, tree, Regex::new(source).unwrap());
            for text in texts.into_iter().filter(|text| pattern.rules_out(&Json::string(text))) {
                assert!(
                    !Value::Text(text).has_text(|it| pattern.regex.is_match(it)),
                    "{source} {text}"
                );
                ruled_out += 1;
            }
        }
        assert!(ruled_out > 20, "{ruled_out}");
    }
}
