//! Amazon Bedrock's Converse API.

use super::conversation;
use super::native::lines;
use crate::json::{Kind, Node};
use crate::run::Status;
use crate::trace::chat::{answer_block, is_message};
use crate::trace::format::{Block, Dialect, Format, Holds};

pub static FORMAT: Format = Format {
    id: "bedrock",
    title: "Bedrock Converse",
    marks: |record, registry| conversation::marks(&FORMAT, record, registry),
    read: Some(conversation::read),
    pieces: Some(lines::gather),
    places: &[("toolConfig", Holds::Definitions)],
    dialect: Some(Dialect {
        response: |body, registry| {
            body.at(&["output", "message"]).filter(|&message| is_message(message, registry))
        },
        block,
        ..Dialect::BASE
    }),
    ..Format::BASE
};

fn block<'t, 'a>(block: Node<'t, 'a>) -> Option<Block<'t, 'a>> {
    block.members().filter(|member| member.is(Kind::Object)).find_map(|member| {
        Some(match member.raw_key() {
            b"toolUse" => Block::Call(member),
            b"toolResult" => Block::Result(member, |builder, result, _| {
                answer_block(builder, result, result.get("content"), Status::Ok).map(drop)
            }),
            b"toolAddition" | b"toolRemoval" => Block::Nothing,
            b"guardContent" => Block::Text(member.at(&["text", "text"])?),
            b"citationsContent" => Block::Wrapper(member.get("content")?),
            _ => return None,
        })
    })
}
