//! What counts as a word of a text, and when a value stands in a text as whole words.

fn is_word_character(c: char) -> bool {
    (c.is_alphanumeric() || c == '_') && !is_unspaced(c)
}

/// A letter of a script that does not set words apart. Korean does, but joins particles to them.
fn is_unspaced(c: char) -> bool {
    let is_in_script = matches!(c,
        '\u{0e00}'..='\u{109f}' // Thai, Lao, Tibetan, Myanmar
        | '\u{1780}'..='\u{17ff}' // Khmer
        | '\u{3005}'..='\u{31ff}' // Kana, Bopomofo
        | '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{3ffff}' // Han
        | '\u{ac00}'..='\u{d7af}' // Hangul
        | '\u{ff66}'..='\u{ff9f}' // Half-width Kana
    );
    is_in_script && c.is_alphabetic()
}

/// Each run of word characters, and each unspaced letter, with its offset.
pub fn words(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut rest = text;
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(|c| !is_word_character(c) && !is_unspaced(c));
        let run = rest.len() - rest.trim_start_matches(is_word_character).len();
        let offset = text.len() - rest.len();
        let word;
        (word, rest) = rest.split_at(run.max(rest.chars().next()?.len_utf8()));
        Some((offset, word))
    })
}

/// Whether `text` has `value` with no letter, digit or `_` touching it, unless a script
/// that has no spaces is on one side.
pub fn stands_in(value: &str, text: &str) -> bool {
    let (finder, mut from) = (memchr::memmem::Finder::new(value), 0);
    // Matches may overlap, as `1-1` does in `11-1-1`, so a search resumes after the first word.
    while let Some(found) = text.as_bytes().get(from..).and_then(|rest| finder.find(rest)) {
        if is_untouched(text, from + found, from + found + value.len()) {
            return true;
        }
        let rest = text.get(from + found..).unwrap_or_default();
        from += found + (rest.len() - rest.trim_start_matches(is_word_character).len()).max(1);
    }
    false
}

pub fn stands_at(value: &str, text: &str, start: usize) -> bool {
    text.get(start..start + value.len()) == Some(value)
        && is_untouched(text, start, start + value.len())
}

fn is_untouched(text: &str, start: usize, end: usize) -> bool {
    let (before, value, after) = (&text[..start], &text[start..end], &text[end..]);
    (!before.ends_with(is_word_character) || value.starts_with(is_unspaced))
        && (!after.starts_with(is_word_character) || value.ends_with(is_unspaced))
}
