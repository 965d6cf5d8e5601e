//! Text to a JSON string, and back.

use std::borrow::Cow;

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
    if is_plain { body.into() } else { unescape(raw).into() }
}

fn unescape(raw: &str) -> String {
    let mut reader = jiter::Jiter::with_tape(raw.as_bytes(), Vec::with_capacity(raw.len()));
    reader.next_str().unwrap_or(raw).to_owned()
}
