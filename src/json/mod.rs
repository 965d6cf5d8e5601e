//! JSON that stays text until someone needs its meaning.
//!
//! Reading JSON is nearly the whole cost of a check. So a document is validated once into a
//! [`Tape`] of offsets, and its strings and numbers are decoded only on request.

mod diagnose;
mod escapes;
mod node;
mod scan;
mod serialize;
mod slot;
mod strings;
mod surrogates;
mod survey;
mod tape;
mod write;

use std::borrow::Cow;

pub use diagnose::SyntaxError;
pub use escapes::decode_escapes;
pub use node::{Kind, Node};
pub use slot::{KeyFilter, Mark};
pub use strings::quote;
pub use surrogates::mend_surrogates;
pub use survey::Survey;
pub use tape::Tape;

use self::strings::unquote;
use crate::number::Number;

/// The text of one valid JSON value, borrowed from the input where it can be.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Json<'a>(Cow<'a, str>);

impl<'a> Json<'a> {
    pub fn string(text: &str) -> Self {
        Self(quote(text).into())
    }

    pub fn from_value(value: impl Into<serde_json::Value>) -> Self {
        Self(value.into().to_string().into())
    }

    pub fn number(number: &Number) -> Self {
        Self(number.to_string().into())
    }

    pub fn array<'i>(items: impl IntoIterator<Item = Json<'i>>) -> Self {
        let items: Vec<Cow<str>> = items.into_iter().map(|item| item.0).collect();
        Self(format!("[{}]", items.join(",")).into())
    }

    /// An object with these members.
    pub fn object<'m, K: AsRef<str>>(members: impl IntoIterator<Item = (K, Json<'m>)>) -> Self {
        let member = |(key, value): (K, Json)| format!("{}:{}", quote(key.as_ref()), value.0);
        let members: Vec<String> = members.into_iter().map(member).collect();
        Self(format!("{{{}}}", members.join(",")).into())
    }

    /// Joins strings with line breaks, without decoding them. Other values are passed over.
    pub fn join(mut strings: Vec<Self>) -> Self {
        strings.retain(Self::is_string);
        if strings.len() == 1 {
            return strings.remove(0);
        }
        let bodies: Vec<&str> = strings.iter().map(|s| &s.0[1..s.0.len() - 1]).collect();
        Self(format!("\"{}\"", bodies.join("\\n")).into())
    }

    /// The value whose [`raw`](Self::raw) text this is.
    pub fn from_raw(raw: &'a str) -> Self {
        Self(raw.into())
    }

    pub fn from_raw_owned(raw: String) -> Self {
        Self(raw.into())
    }

    pub fn raw(&self) -> &str {
        &self.0
    }

    pub fn is_string(&self) -> bool {
        self.0.starts_with('"')
    }

    pub fn is_null(&self) -> bool {
        matches!(self.raw(), "null" | "NaN")
    }

    /// A string's decoded text, or any other value as compact JSON.
    pub fn text(&self) -> Cow<'_, str> {
        if self.is_string() {
            return unquote(&self.0);
        }
        self.parse().root().text().into_owned().into()
    }

    /// The same value on one line, with no `NaN` or `Infinity`.
    pub fn compact(&self) -> Json<'static> {
        let mut compact = String::with_capacity(self.0.len());
        self.parse().root().write_compact(&mut compact);
        Json(compact.into())
    }

    /// As [`Node::write_canonical`]. A string is valid already, and is not read a second time.
    pub fn write_canonical(&self, out: &mut String) {
        if self.is_string() {
            write::write_string(&self.0, out);
        } else {
            self.parse().root().write_canonical(out);
        }
    }

    pub fn parse(&self) -> Document<'_> {
        // Only a value built in code can be nested too deeply. It is then read as text.
        Document::parse(self.raw().into()).unwrap_or_else(|| Document::string(&self.0))
    }

    /// Like [`parse`](Self::parse), but a string that holds JSON is that JSON.
    pub fn parse_through_string(&self) -> Document<'_> {
        self.parse_through(|| unquote(&self.0))
    }

    /// The same, for a caller that keeps the string's decoded `text`.
    pub fn parse_through<'s>(&'s self, text: impl FnOnce() -> Cow<'s, str>) -> Document<'s> {
        let inner = self.is_string().then(|| Document::parse(text()));
        inner.flatten().unwrap_or_else(|| self.parse())
    }

    pub fn into_owned(self) -> Json<'static> {
        Json(self.0.into_owned().into())
    }
}

impl<'a> Node<'_, 'a> {
    #[inline]
    pub fn json(self) -> Json<'a> {
        Json(self.raw().into())
    }

    /// The value, marked as [`Mark::Data`].
    #[inline]
    pub fn data(self) -> Json<'a> {
        self.mark_data();
        self.json()
    }
}

/// A value's text together with its tape.
#[derive(Debug)]
pub struct Document<'a> {
    text: Cow<'a, str>,
    tape: Tape,
}

impl<'a> Document<'a> {
    /// `None` unless `text` is exactly one JSON value.
    pub fn parse(mut text: Cow<'a, str>) -> Option<Self> {
        let mut tape = Tape::default();
        let end = match tape.read_valid(&text, 0) {
            Some(end) => end,
            None if text.contains("\\u") => {
                let mut bytes = text.into_owned().into_bytes();
                mend_surrogates(&mut bytes);
                text = String::from_utf8(bytes).ok()?.into();
                tape.read_valid(&text, 0)?
            }
            None => return None,
        };
        text[end..].trim_ascii().is_empty().then_some(Self { text, tape })
    }

    fn string(text: &str) -> Self {
        let text = quote(text);
        Self { tape: Tape::string(text.len()), text: text.into() }
    }

    pub fn root(&self) -> Node<'_, '_> {
        self.tape.root(&self.text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_string_that_holds_json_is_read_through() {
        let json = Json::string(r#"{ "a" : [1.0, "\u00e9", "\ud83d"] }"#);
        assert_eq!(json.parse_through_string().root().text(), "{\"a\":[1.0,\"é\",\"\u{fffd}\"]}");
        assert_eq!(Json::string("{\"a\": 1").parse_through_string().root().text(), "{\"a\": 1");
    }

    #[test]
    fn canonical_text_ignores_order_spacing_and_number_spelling() {
        let canonical = |text: &str| {
            let mut out = String::new();
            Document::parse(text.into()).unwrap().root().write_canonical(&mut out);
            out
        };
        assert_eq!(canonical(r#"{"b": 1.0, "\u0061": -0}"#), r#"{"a":0,"b":1}"#);
    }

    #[test]
    fn joins_strings() {
        let joined = Json::join(vec![Json::string("a\""), Json::string("b")]);
        assert_eq!(joined.text(), "a\"\nb");
        assert_eq!(Json::join(Vec::new()).text(), "");
    }
}
