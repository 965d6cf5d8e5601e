//! Small helpers for the sentences that people read.

use std::borrow::Cow;
use std::fmt::Display;

/// `1 run`, `2 runs`.
pub fn plural(count: impl TryInto<u64>, noun: &str) -> String {
    match count.try_into().unwrap_or(u64::MAX) {
        1 => format!("1 {noun}"),
        count => format!("{count} {noun}s"),
    }
}

/// ` within 3 steps`, or nothing.
pub fn within_steps(steps: Option<u64>) -> String {
    steps.map(|steps| format!(" within {}", plural(steps, "step"))).unwrap_or_default()
}

/// `99.5%`, without the noise in a float's last digits.
pub fn exact_percent(share: f64) -> String {
    format!("{}%", (share * 1e8).round() / 1e6)
}

/// `a, b or c`.
pub fn list<T: Display>(items: impl IntoIterator<Item = T>, conjunction: &str) -> String {
    let mut items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    match items.pop() {
        Some(last) if items.is_empty() => last,
        Some(last) => format!("{} {conjunction} {last}", items.join(", ")),
        None => String::new(),
    }
}

/// Cuts `text` to at most `limit` characters, and marks the cut.
pub fn shorten(text: &str, limit: usize) -> Cow<'_, str> {
    if text.chars().nth(limit).is_none() {
        return text.into();
    }
    let kept = text.chars().take(limit.saturating_sub(1));
    kept.chain(['…']).collect()
}

/// Whether a terminal would act on `c` or reorder text around it, or XML would refuse it.
pub fn is_control(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
}

/// Spells out control characters, so that foreign text stays on one line and does nothing.
///
/// It also breaks what a CI runner would obey: a word that starts with `::` could be wrapped to the
/// start of a line, and `##[` or `##vso[` works anywhere in one.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(is_control) && !text.contains("::") && !text.contains("##") {
        return text.into();
    }
    let mut shown = String::with_capacity(text.len());
    for (at, c) in text.char_indices() {
        let is_command = match c {
            ':' => {
                text[at..].starts_with("::")
                    && shown.chars().next_back().is_none_or(char::is_whitespace)
            }
            '[' => shown.ends_with("##") || shown.ends_with("##vso"),
            _ => false,
        };
        match c {
            _ if is_control(c) => shown.extend(c.escape_default()),
            _ if is_command => shown.extend(['\\', c]),
            _ => shown.push(c),
        }
    }
    shown.into()
}

/// The candidate that `word` is most likely a slip for, if any is close.
pub fn closest<'c>(word: &str, candidates: impl IntoIterator<Item = &'c str>) -> Option<&'c str> {
    let word = fold(word);
    let length = word.chars().count();
    let allowed = match length {
        0..=3 => 0,
        4..=8 => 1,
        9..=200 => 2,
        _ => 0,
    };
    let distance = |candidate: &str| {
        let candidate = fold(candidate);
        if candidate == word {
            return Some(0);
        }
        let comparable = allowed > 0 && candidate.chars().count().abs_diff(length) <= allowed;
        let edits = comparable.then(|| strsim::osa_distance(&word, &candidate));
        edits.filter(|&edits| edits <= allowed)
    };
    let scored = candidates.into_iter().filter_map(|c| Some((distance(c)?, c)));
    scored.min().map(|(_, candidate)| candidate)
}

/// `getUser`, `get-user` and `GET_USER` are one name to a reader.
pub fn fold(name: &str) -> String {
    let letters = name.chars().filter(|c| !matches!(c, '_' | '-'));
    letters.flat_map(char::to_lowercase).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_slips_but_not_other_words() {
        assert_eq!(closest("lokup", ["refund", "lookup"]), Some("lookup"));
        assert_eq!(closest("getUser", ["get_user"]), Some("get_user"));
        assert_eq!(closest("Ls", ["ls"]), Some("ls"));
        assert_eq!(closest("a", ["b"]), None);
        assert_eq!(closest("read", ["edit"]), None);
    }

    #[test]
    fn spells_out_escapes_and_line_breaks() {
        assert_eq!(printable("a\x1b[2J\n\u{202e}é"), "a\\u{1b}[2J\\n\\u{202e}é");
    }

    #[test]
    fn breaks_ci_commands_once() {
        let shown = printable("::error a::b ::x ##[y]");
        assert_eq!([&*shown, &*printable(&shown)], [r"\::error a::b \::x ##\[y]"; 2]);
    }

    #[test]
    fn shortens_between_characters() {
        assert_eq!(shorten("ééé", 3), "ééé");
        assert_eq!(shorten("éééé", 3), "éé…");
    }
}
