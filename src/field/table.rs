//! A list or an object that is written in a spec.

use std::collections::BTreeMap;

use super::expr::{Constant, Expr};
use super::ignored::Ignored;
use crate::json::{Json, Kind, Node};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Table {
    text: String,
    /// An object's members, so that one look-up does not parse them all.
    members: Ignored<BTreeMap<String, String>>,
    /// The `$name` that it has, if any.
    pub name: Ignored<Option<String>>,
}

impl Table {
    pub fn json(&self) -> Json<'_> {
        Json::from_raw(&self.text)
    }

    pub fn is_object(&self) -> bool {
        self.text.starts_with('{')
    }

    pub fn member(&self, key: &str) -> Option<Json<'_>> {
        self.members.0.get(key).map(|raw| Json::from_raw(raw))
    }

    pub fn keys(&self) -> Vec<&str> {
        self.members.0.keys().map(String::as_str).collect()
    }

    /// What `in` looks through: a list's items, or an object's keys.
    pub fn items(&self) -> Vec<Expr> {
        let keys = self.members.0.keys().map(|key| Expr::Constant(Constant::String(key.clone())));
        keys.chain(self.json().parse().root().items().map(Expr::from)).collect()
    }
}

impl From<Node<'_, '_>> for Expr {
    fn from(node: Node) -> Self {
        Self::Constant(match node.kind() {
            Kind::Null => Constant::Null,
            Kind::Bool => Constant::Bool(node.as_bool() == Some(true)),
            Kind::Number => Constant::Number(node.as_number().unwrap_or_default()),
            Kind::String => Constant::String(node.text().into_owned()),
            Kind::Array | Kind::Object => {
                let member = |it: Node| (it.key().into_owned(), it.raw().to_owned());
                let members = Ignored(node.members().map(member).collect());
                let text = node.raw().to_owned();
                return Self::Table(Table { text, members, name: Ignored(None) }.into());
            }
        })
    }
}
