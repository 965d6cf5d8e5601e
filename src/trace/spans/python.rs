//! The text that Python's `str` makes of a dictionary, as JSON.

use std::str::Chars;

use crate::json::{Document, Json};

/// `None` unless `text` is a dictionary of plain values. JSON's own spelling will do too.
pub fn dictionary(text: &str) -> Option<Json<'static>> {
    let parse = |text: &str| Some(Document::parse(text.into())?.root().json().into_owned());
    text.starts_with('{').then(|| parse(text).or_else(|| parse(&translate(text)?)))?
}

fn translate(text: &str) -> Option<String> {
    const WORDS: &[(&str, &str)] = &[
        ("True", "true"),
        ("False", "false"),
        ("None", "null"),
        (",)", "]"),
        ("(", "["),
        (")", "]"),
    ];
    let (mut json, mut rest) = (String::with_capacity(text.len()), text.chars());
    loop {
        let tail = rest.as_str();
        if let Some((after, ours)) =
            WORDS.iter().find_map(|(theirs, ours)| Some((tail.strip_prefix(theirs)?, ours)))
        {
            json.push_str(ours);
            rest = after.chars();
            continue;
        }
        match rest.next() {
            Some(quote @ ('\'' | '"')) => {
                json.push_str(Json::string(&string(&mut rest, quote)?).raw())
            }
            Some(other) => json.push(other),
            None => return Some(json),
        }
    }
}

/// Reads up to the closing `quote`.
fn string(rest: &mut Chars, quote: char) -> Option<String> {
    let coded = |rest: &mut Chars, digits| {
        char::from_u32(u32::from_str_radix(&String::from_iter(rest.take(digits)), 16).ok()?)
    };
    let mut text = String::new();
    loop {
        text.push(match rest.next()? {
            end if end == quote => return Some(text),
            '\\' => match rest.next()? {
                'n' => '\n',
                'r' => '\r',
                't' => '\t',
                'x' => coded(rest, 2)?,
                'u' => coded(rest, 4)?,
                'U' => coded(rest, 8)?,
                itself => itself,
            },
            other => other,
        });
    }
}
