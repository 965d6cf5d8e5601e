//! JSON text as a value for any serde format.

use serde::{Serialize, Serializer};

use super::{Json, Kind, Node};

impl Serialize for Json<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.parse().root().serialize(serializer)
    }
}

/// A number that is no 64-bit integer becomes the nearest float.
impl Serialize for Node<'_, '_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let raw = self.raw();
        match self.kind() {
            Kind::Object => serializer.collect_map(self.members().map(|it| (it.key(), it))),
            Kind::Array => serializer.collect_seq(self.items()),
            Kind::String => serializer.serialize_str(&self.text()),
            Kind::Bool => serializer.serialize_bool(self.as_bool() == Some(true)),
            Kind::Null => serializer.serialize_unit(),
            Kind::Number => match (raw.parse(), raw.parse()) {
                (Ok(whole), _) => serializer.serialize_u64(whole),
                (_, Ok(negative)) => serializer.serialize_i64(negative),
                _ => serializer.serialize_f64(raw.parse().unwrap_or(f64::NAN)),
            },
        }
    }
}
