//! A span's attributes, from OTLP's typed list or from a plain map.

use std::borrow::Cow;

use crate::json::{Json, Kind, Node};
use crate::number::Number;

pub struct Attributes<'t, 'a>(Vec<(Cow<'a, str>, Node<'t, 'a>, bool)>);

impl<'t, 'a> Attributes<'t, 'a> {
    pub fn of(owner: Node<'t, 'a>) -> Self {
        let mut attributes = Self(Vec::new());
        attributes.include(owner);
        attributes
    }

    /// Adds those of `owner`, behind the ones that are there.
    pub fn include(&mut self, owner: Node<'t, 'a>) {
        let Some(attributes) = owner.get("attributes") else { return };
        let plain = attributes.members().map(|member| (member.key(), member, false));
        let typed = attributes
            .items()
            .filter_map(|pair| Some((pair.str("key")?, pair.get("value")?, true)));
        self.0.extend(plain.chain(typed).filter(|(_, value, _)| !value.is(Kind::Null)));
    }

    /// The value of the first of `keys` that is there.
    pub fn json(&self, keys: &[&str]) -> Option<Json<'a>> {
        let (_, value, is_typed) =
            keys.iter().find_map(|key| self.0.iter().find(|(name, ..)| name == key))?;
        Some(if *is_typed { untyped(*value) } else { value.json() })
    }

    pub fn text(&self, keys: &[&str]) -> Option<String> {
        self.json(keys).map(|value| value.text().into_owned())
    }

    pub fn number(&self, keys: &[&str]) -> Option<Number> {
        Number::parse(&self.text(keys)?)
    }

    pub fn has(&self, key: &str) -> bool {
        self.0.iter().any(|(name, ..)| name == key)
    }

    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|(key, ..)| &**key)
    }

    /// Those whose key starts with one of `prefixes`, each with the rest of its key.
    pub fn with_prefix(&self, prefixes: &[&str]) -> impl Iterator<Item = (&str, Json<'a>)> {
        self.0.iter().filter_map(|(key, value, is_typed)| {
            let rest = prefixes.iter().find_map(|prefix| key.strip_prefix(prefix))?;
            Some((rest, if *is_typed { untyped(*value) } else { value.json() }))
        })
    }
}

/// `{"intValue": "7"}` is `7`.
fn untyped<'a>(any: Node<'_, 'a>) -> Json<'a> {
    let Some(value) = any.members().next() else { return Json::from_value(()) };
    let values = || value.get("values").into_iter().flat_map(Node::items);
    match value.raw_key() {
        b"intValue" | b"int_value" => {
            value.as_number().map_or(value.json(), |number| Json::number(&number))
        }
        b"arrayValue" | b"array_value" => Json::array(values().map(untyped)),
        b"kvlistValue" | b"kvlist_value" => Json::object(
            values().filter_map(|pair| Some((pair.str("key")?, untyped(pair.get("value")?)))),
        ),
        _ => value.json(),
    }
}
