//! Decodes the escapes of JSON that stands inside a text, for those who search that text.

use crate::limits;

/// `text` with its JSON escapes decoded, if that changes it.
///
/// The JSON may follow some prose or be cut short. Outside its strings only `\uXXXX` is decoded,
/// so `C:\new` stays a path.
pub fn decode_escapes(text: &str) -> Option<String> {
    memchr::memchr(b'\\', text.as_bytes())?;
    let mut decoded = String::with_capacity(text.len());
    write_decoded(text, limits::ESCAPE_DEPTH, &mut decoded);
    // Every escape is longer than what it stands for.
    (decoded.len() < text.len()).then_some(decoded)
}

fn write_decoded(text: &str, depth: usize, out: &mut String) {
    if depth == 0 || !text.contains('\\') {
        return out.push_str(text);
    }
    let (prose, mut rest) = text.split_at(first_string(text).unwrap_or(text.len()));
    unescape(prose, false, out);
    let mut string = String::new();
    while let Some((between, inside)) = rest.split_once('"') {
        out.extend([between, "\""]);
        string.clear();
        let after = unescape(inside, true, &mut string);
        write_decoded(&string, depth - 1, out);
        out.extend(after.map(|_| '"'));
        rest = after.unwrap_or_default();
    }
    out.push_str(rest);
}

/// The first quote that opens the text, or follows what JSON would put before a string.
fn first_string(text: &str) -> Option<usize> {
    let is_json = text.trim_start().starts_with(['{', '[']);
    memchr::memchr_iter(b'"', text.as_bytes()).find(|&quote| {
        let before = text[..quote].trim_end();
        before.is_empty() || before.ends_with(['{', '[']) || is_json && before.ends_with(',')
    })
}

/// Decodes prose to its end, or a string to its closing quote. Returns what follows that quote.
fn unescape<'t>(mut text: &'t str, is_string: bool, out: &mut String) -> Option<&'t str> {
    while let Some(at) = memchr::memchr2(b'\\', b'"', text.as_bytes()) {
        out.push_str(&text[..at]);
        text = &text[at..];
        let (character, length) = match (text.as_bytes(), is_string) {
            ([b'"', ..], true) => return Some(&text[1..]),
            ([b'"', ..], false) => ('"', 1),
            ([_, b'u', ..], _) => unicode(text).unwrap_or(('\\', 1)),
            ([_, b'n', ..], true) => ('\n', 2),
            ([_, b'r', ..], true) => ('\r', 2),
            ([_, b't', ..], true) => ('\t', 2),
            ([_, b'b', ..], true) => ('\u{8}', 2),
            ([_, b'f', ..], true) => ('\u{c}', 2),
            ([_, itself @ (b'"' | b'\\' | b'/'), ..], true) => (char::from(*itself), 2),
            _ => ('\\', 1),
        };
        out.push(character);
        text = &text[length..];
    }
    out.push_str(text);
    None
}

/// The character of a leading `\uXXXX` or surrogate pair, and the bytes that spell it.
pub(super) fn unicode(text: &str) -> Option<(char, usize)> {
    let unit = |at: usize| u16::from_str_radix(text.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
    let character = char::decode_utf16([0, 6].into_iter().map_while(unit)).next()?.ok()?;
    Some((character, 6 * character.len_utf16()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn decodes_json_wherever_it_stands() {
        for (text, decoded) in [
            (r#"{"a":"x\ny","b":"\ud83d\ude00"}"#, "{\"a\":\"x\ny\",\"b\":\"😀\"}"),
            (r#"said "no": {"a": "x\ty"#, "said \"no\": {\"a\": \"x\ty"),
            (r#"[1, "{\"a\":\"\\u00e9\\n\"}"]"#, "[1, \"{\"a\":\"é\n\"}\"]"),
            (r#"{"path":"C:\\new"}"#, r#"{"path":"C:\new"}"#),
            (r"caf\u00e9 \u00e", r"café \u00e"),
        ] {
            assert_eq!(decode_escapes(text).as_deref(), Some(decoded));
        }
    }

    #[test]
    fn leaves_other_backslashes() {
        for text in [r"C:\new\users", r#"printf "a\n""#, r"\ud83d \é\", "plain"] {
            assert_eq!(decode_escapes(text), None);
        }
    }
}
