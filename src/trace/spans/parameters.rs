//! Gives names to arguments that a store recorded by position, from the call that a model made.

use foldhash::HashMap;

use super::payload::only;
use super::span::Span;
use super::stated::Role;
use crate::json::{Json, Kind, Node};

/// A step takes a call's arguments only if it has the very same values.
pub fn name(spans: &mut [Span]) {
    if !spans.iter().any(|span| span.role == Some(Role::Tool)) {
        return;
    }
    let mut asked = HashMap::default();
    for span in spans {
        for call in &span.dialogue.calls {
            let Some(args) = &call.step.args else { continue };
            let document = args.parse_through_string();
            for form in [canonical(document.root()), list(document.root().members())] {
                asked.insert((call.step.name.to_string(), form), args.clone());
            }
        }
        let own = span.event.args.as_ref().filter(|_| span.role == Some(Role::Tool));
        let form = own.and_then(|own| unnamed(own.parse_through_string().root()));
        if let Some(args) = form.and_then(|form| asked.get(&(span.event.name.to_string(), form))) {
            span.event.args = Some(args.clone());
        }
    }
}

fn unnamed(args: Node) -> Option<String> {
    let inner = only(args, "input").or_else(|| only(args, "args"));
    let values = inner.or(Some(args).filter(|args| !args.is(Kind::Object)))?;
    let is_single = !values.is(Kind::Object) && !values.is(Kind::Array);
    Some(if is_single { list([values].into_iter()) } else { canonical(values) })
}

fn list<'t, 'a: 't>(values: impl Iterator<Item = Node<'t, 'a>>) -> String {
    canonical(Json::array(values.map(Node::json)).parse().root())
}

fn canonical(value: Node) -> String {
    let mut text = String::new();
    value.write_canonical(&mut text);
    text
}
