//! An MCP tool's answer as a step's `@result`, without losing what a `from` rule may look for.

use crate::json::{Document, Json, Kind, Node};

/// `answer` has `content` or `structuredContent`, or is itself a list of content blocks.
pub fn mcp_result<'a>(answer: Node<'_, 'a>) -> Option<Json<'a>> {
    let text = text(answer.get("content").unwrap_or(answer));
    let Some(structured) = answer.get("structuredContent").filter(|it| it.is(Kind::Object)) else {
        return text;
    };
    let Some(text) = text else { return Some(structured.json()) };
    // Servers mostly repeat their text, as JSON or under a single key.
    let is_repeated = Document::parse(text.text()).is_some_and(|it| it.root().is(Kind::Object))
        || structured.members().all(|member| member.text() == text.text());
    if is_repeated {
        return Some(text);
    }
    let members = structured.members().map(|member| (member.key(), member.json()));
    Some(Json::object([("content".into(), text)].into_iter().chain(members)))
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
