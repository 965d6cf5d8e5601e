//! A span's attributes, from OTLP's typed list or from a plain map.

use std::borrow::Cow;

use crate::json::{Document, Json, KeyFilter, Node};
use crate::number::Number;

#[derive(Clone, Default)]
pub struct Attributes<'t, 'a> {
    pairs: Vec<(Cow<'a, str>, Value<'t, 'a>)>,
    keys: KeyFilter,
}

#[derive(Clone)]
enum Value<'t, 'a> {
    Plain(Json<'a>),
    /// In OTLP's wrapping, which is undone only for the values that are asked for.
    Typed(Node<'t, 'a>),
}

impl<'a> Value<'_, 'a> {
    fn json(&self) -> Json<'a> {
        match self {
            Self::Plain(json) => json.clone(),
            Self::Typed(any) => untyped(*any),
        }
    }
}

/// Something that happened during a span.
pub struct SpanEvent<'t, 'a> {
    pub name: Cow<'a, str>,
    pub attributes: Attributes<'t, 'a>,
}

impl<'a> FromIterator<(Cow<'a, str>, Json<'a>)> for Attributes<'_, 'a> {
    fn from_iter<I: IntoIterator<Item = (Cow<'a, str>, Json<'a>)>>(pairs: I) -> Self {
        let pairs = pairs.into_iter().filter(|(_, value)| !value.is_null());
        let mut all = Self::default();
        all.extend(pairs.map(|(key, value)| (key, Value::Plain(value))));
        all
    }
}

impl<'t, 'a> Attributes<'t, 'a> {
    /// Those under the key `attributes` of `owner`.
    pub fn of(owner: Node<'t, 'a>) -> Self {
        let Some(list) = owner.get("attributes") else { return Self::default() };
        // A table's export has the whole map as JSON in a string.
        if let Some(document) = list.as_str().and_then(Document::parse) {
            let members = document.root().members();
            return members
                .map(|it| (it.key().into_owned().into(), it.json().into_owned()))
                .collect();
        }
        let mut all = Self::from_iter(list.members().map(|member| (member.key(), member.json())));
        let typed = |pair: Node<'t, 'a>| Some((pair.str("key")?, Value::Typed(pair.get("value")?)));
        all.extend(list.items().filter_map(typed));
        all
    }

    fn extend(&mut self, pairs: impl Iterator<Item = (Cow<'a, str>, Value<'t, 'a>)>) {
        self.pairs.extend(pairs.inspect(|(key, _)| self.keys.add(key.as_bytes())));
    }

    #[inline]
    fn get(&self, key: &str) -> Option<&Value<'t, 'a>> {
        let pairs = if self.keys.may_have(key) { &self.pairs[..] } else { return None };
        pairs.iter().find(|(name, _)| name == key).map(|(_, value)| value)
    }

    /// Adds `others`, behind the ones that are there.
    pub fn append(&mut self, others: &Self) {
        self.extend(others.pairs.iter().cloned());
    }

    /// For an exporter that writes each value as JSON in a string.
    pub fn decoded(self) -> Self {
        let decode = |json: Json<'a>| {
            let inner = json.is_string().then(|| Document::parse(json.text())).flatten();
            inner.map(|inner| inner.root().json().into_owned()).unwrap_or_else(|| json.clone())
        };
        self.pairs.into_iter().map(|(key, value)| (key, decode(value.json()))).collect()
    }

    /// The value of the first of `keys` that is there.
    #[inline]
    pub fn json(&self, keys: &[&str]) -> Option<Json<'a>> {
        keys.iter().find_map(|key| self.get(key)).map(Value::json)
    }

    #[inline]
    pub fn text(&self, keys: &[&str]) -> Option<String> {
        self.json(keys).map(|value| value.text().into_owned())
    }

    pub fn number(&self, keys: &[&str]) -> Option<Number> {
        Number::parse(&self.text(keys)?)
    }

    #[inline]
    pub fn has(&self, key: &str) -> bool {
        self.get(key).is_some()
    }

    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.pairs.iter().map(|(key, ..)| &**key)
    }

    /// Those whose key starts with one of `prefixes`, each with the rest of its key.
    pub fn with_prefix(&self, prefixes: &[&str]) -> impl Iterator<Item = (&str, Json<'a>)> {
        self.pairs.iter().filter_map(|(key, value)| {
            let rest = prefixes.iter().find_map(|prefix| key.strip_prefix(prefix))?;
            Some((rest, value.json()))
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
