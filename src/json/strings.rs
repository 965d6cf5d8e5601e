//! Text to a JSON string, and back.

use std::borrow::Cow;

use super::escapes::unicode;

/// `text` as a JSON string.
pub fn quote(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// The text of a valid JSON string, quotes included.
#[inline]
pub fn unquote(raw: &str) -> Cow<'_, str> {
    let body = &raw[1..raw.len() - 1];
    // Most strings are short names, for which a call to a vectorised search costs more than it saves.
    let is_plain = if body.len() <= 32 {
        body.bytes().all(|byte| byte != b'\\')
    } else {
        memchr::memchr(b'\\', body.as_bytes()).is_none()
    };
    if is_plain { body.into() } else { unescape(body).into() }
}

/// A result is often JSON in a string, with an escape every few bytes. So this copies a whole
/// window and then takes back what it should not have, which needs no search for a length.
fn unescape(body: &str) -> String {
    const WINDOW: usize = 16;
    let (bytes, mut at) = (body.as_bytes(), 0);
    let mut text = Vec::with_capacity(body.len() + WINDOW);
    while let Some(rest @ [first, ..]) = bytes.get(at..) {
        let plain = match rest.first_chunk::<WINDOW>() {
            Some(window) => {
                let (plain, before) = (plain_bytes(window), text.len());
                text.extend_from_slice(window);
                text.truncate(before + plain);
                plain
            }
            None if *first == b'\\' => 0,
            None => {
                text.push(*first);
                1
            }
        };
        at += plain;
        at += match bytes.get(at..at + 2) {
            Some(br"\u") => {
                let (character, length) = unicode(&body[at..]).unwrap_or(('\u{fffd}', 2));
                text.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes());
                length
            }
            Some(&[b'\\', letter]) => {
                text.push(unescaped(letter));
                2
            }
            // Only text that is no JSON ends in a backslash.
            _ => usize::from(plain == 0),
        };
    }
    String::from_utf8(text).unwrap_or_default()
}

/// How many bytes come before the first backslash.
#[inline]
fn plain_bytes(window: &[u8; 16]) -> usize {
    const ONES: u128 = u128::MAX / 0xff;
    let others = u128::from_le_bytes(*window) ^ (ONES * u128::from(b'\\'));
    // Only a zero byte sets its high bit here, up to the first of them.
    (others.wrapping_sub(ONES) & !others & (ONES << 7)).trailing_zeros() as usize / 8
}

/// What a backslash and this letter stand for.
#[inline]
fn unescaped(letter: u8) -> u8 {
    match letter {
        b'n' => b'\n',
        b'r' => b'\r',
        b't' => b'\t',
        b'b' => 8,
        b'f' => 12,
        itself => itself,
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn unquoting_agrees_with_serde_json() {
        let pieces =
            r#"a é 😀 abcdefghijklmno ] \" \\ \/ \b \f \n \r \t \u00e9 \uD83D\ude00 \u005c"#;
        let pieces = Vec::from_iter(pieces.split(' '));
        for seed in 0..2000 {
            let mut random = fastrand::Rng::with_seed(seed);
            let body = (0..random.usize(..20)).map(|_| pieces[random.usize(..pieces.len())]);
            let raw = format!("\"{}\"", String::from_iter(body));
            assert_eq!(super::unquote(&raw), serde_json::from_str::<String>(&raw).unwrap());
        }
    }
}
