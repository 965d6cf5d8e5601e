//! An MCP tool's answer as a step's `@result`, without losing what a `from` rule may look for.

use crate::json::{Document, Json, Kind, Node};

/// `answer` has `content` or `structuredContent`, or is itself a list of content blocks.
pub fn mcp_result<'a>(answer: Node<'_, 'a>) -> Option<Json<'a>> {
    let text = text(answer.get("content").unwrap_or(answer));
    // Some servers write a null for no value.
    let is_alone = answer.get("content").is_none_or(|blocks| blocks.items().next().is_none());
    let structured = answer.member("structuredContent").filter(|it| is_alone || !it.is(Kind::Null));
    let (Some(text), Some(structured)) = (&text, structured) else {
        return text.or(structured.map(Node::json));
    };
    if repeats(text, structured) {
        return Some(text.clone());
    }
    let members = structured.members().map(|member| (member.key(), member.json()));
    // Any other value has no members to put beside the text.
    let whole = (!structured.is(Kind::Object)).then(|| (structured.key(), structured.json()));
    Some(Json::object([("content".into(), text.clone())].into_iter().chain(members).chain(whole)))
}

/// Servers mostly repeat their text, as JSON or under a single key.
fn repeats(text: &Json, structured: Node) -> bool {
    let parsed = Document::parse(text.text());
    let parsed = parsed.as_ref().map(Document::root);
    if structured.is(Kind::Object) {
        return parsed.is_some_and(|it| it.is(Kind::Object))
            || structured.members().all(|member| member.text() == text.text());
    }
    structured.text() == text.text()
        || parsed.is_some_and(|it| canonical(it) == canonical(structured))
}

pub fn canonical(node: Node) -> String {
    let mut text = String::new();
    node.write_canonical(&mut text);
    text
}

/// The blocks' texts and addresses, a line each. `None` unless they are content blocks.
fn text<'a>(blocks: Node<'_, 'a>) -> Option<Json<'a>> {
    let parts = |block: Node<'_, 'a>| {
        let holder = block.get("resource").unwrap_or(block);
        ["uri", "text"].map(|key| holder.get(key).filter(|it| it.is(Kind::String)).map(Node::json))
    };
    let lines: Vec<Json> = blocks.items().flat_map(parts).flatten().collect();
    (!lines.is_empty() && blocks.items().all(|block| block.has("type"))).then(|| Json::join(lines))
}
