//! Tells what a block of a message's content is.

use crate::json::{Json, Kind, Node};
use crate::trace::format::{Block, Format, Registry, dialects};
use crate::trace::spelling::type_of;

/// The block, and the dialect that knows it unless it is plain text.
pub fn classify<'t, 'a>(
    block: Node<'t, 'a>,
    registry: Registry,
) -> Option<(Block<'t, 'a>, Option<&'static Format>)> {
    let text = plain_text(block).map(|text| (Block::Text(text), None));
    let may_wrap = |member: Node| member.is(Kind::Object) || member.raw_key() == b"parts";
    if text.is_some() && !block.members().any(may_wrap) {
        return text;
    }
    dialects(registry).find_map(|(format, it)| Some(((it.block)(block)?, Some(format)))).or(text)
}

fn plain_text<'t, 'a>(block: Node<'t, 'a>) -> Option<Node<'t, 'a>> {
    if block.is(Kind::String) {
        return Some(block);
    }
    let is_text =
        matches!(type_of(block), b"" | b"text" | b"input_text" | b"output_text" | b"refusal");
    let text = block.first_of(&["text", "content", "refusal"]).filter(|text| text.is(Kind::String));
    text.filter(|_| is_text && !block.is_set("thought"))
}

/// A result or a message as one value: text blocks are joined, and anything else stays as it is.
pub fn text_of<'a>(content: Node<'_, 'a>) -> Json<'a> {
    let whole = content.data();
    if !content.is(Kind::Array) {
        return whole;
    }
    // A list of strings, or of records that happen to have a `text`, is data.
    let is_block = |block: Node| block.has("type") || block.members().count() == 1;
    let texts = content.items().filter(|&block| is_block(block)).filter_map(plain_text);
    let texts: Vec<Json> = texts.map(Node::json).collect();
    let mut items = content.items();
    match (
        items.next().and_then(|only| only.get("json").filter(|_| only.members().count() == 1)),
        items.next(),
    ) {
        (Some(json), None) => json.json(),
        _ if !texts.is_empty()
            && content.items().all(|block| is_block(block) && !block.has("json")) =>
        {
            Json::join(texts)
        }
        _ => whole,
    }
}
