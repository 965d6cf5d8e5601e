//! Finds the JSON documents in a text, and goes on past a broken one.

use super::error::{Problem, ReadResult};
use super::text::NOT_TEXT;
use crate::json::{Node, SyntaxError, Tape};

/// Shows `visit` each document until it returns `false`. After a broken one, the search goes on at
/// the next line that starts with a bracket, or with `commas` at the next item.
pub fn documents<'a>(
    text: &'a str,
    commas: bool,
    mut visit: impl FnMut(ReadResult<Node<'_, 'a>>) -> bool,
) {
    let (mut tape, mut at) = (Tape::default(), 0);
    let is_gap = |c: char| c.is_ascii_whitespace() || c == '\u{feff}' || (commas && c == ',');
    loop {
        at = text.len() - text[at..].trim_start_matches(is_gap).len();
        if at == text.len() {
            return;
        }
        let document = match tape.read(text, at) {
            Ok(end) => {
                at = end;
                Ok(tape.root(text))
            }
            Err(error) => {
                let next =
                    if commas { end_of_item(text, at) } else { next_document(text, at, &error) };
                let problem = not_json(text, at, next, &error);
                at = next;
                Err(problem)
            }
        };
        if !visit(document) {
            return;
        }
    }
}

#[cold]
fn next_document(text: &str, start: usize, error: &SyntaxError) -> usize {
    let mut lines =
        memchr::memchr_iter(b'\n', &text.as_bytes()[start..]).map(|found| start + found + 1);
    // One array may have an item at the start of each line.
    let is_item = |line: usize| {
        let before = text[start..line].trim_end();
        line <= error.offset && before.starts_with('[') && (before == "[" || before.ends_with(','))
    };
    lines.find(|&line| text[line..].starts_with(['{', '[']) && !is_item(line)).unwrap_or(text.len())
}

/// For an item whose brackets and quotes pair up, as they do in any that a chunk was cut after.
#[cold]
fn end_of_item(text: &str, start: usize) -> usize {
    let (mut depth, mut in_string, mut is_escaped) = (0_usize, false, false);
    let ends_it = |byte: u8| {
        match byte {
            _ if std::mem::take(&mut is_escaped) => {}
            b'\\' => is_escaped = true,
            b'"' => in_string = !in_string,
            _ if in_string => {}
            b'{' | b'[' => depth += 1,
            b'}' | b']' => depth = depth.saturating_sub(1),
            b',' => return depth == 0,
            _ => {}
        }
        false
    };
    text[start..].bytes().position(ends_it).map_or(text.len(), |comma| start + comma)
}

#[cold]
fn not_json(text: &str, start: usize, next: usize, error: &SyntaxError) -> Problem {
    let end = start + text[start..next].trim_end().len();
    // A line that stops short is noticed on the next one, but it is the one to name.
    let is_cut_off = error.cut_off || (error.offset >= end && !error.past_limit);
    let cause = match text.as_bytes().get(error.offset) {
        _ if is_cut_off => "this JSON is cut off before its end".to_owned(),
        Some(&NOT_TEXT) => "this is not UTF-8 text; save the file as UTF-8".to_owned(),
        Some(b'\'') => {
            "this is not valid JSON: strings take double quotes (in Python, use `json.dumps`)"
                .to_owned()
        }
        _ if error.past_limit => format!("this JSON is too large: {}", error.cause),
        _ => format!("this is not valid JSON: {}", error.cause),
    };
    Problem { offset: error.offset.min(end), cause }
}
