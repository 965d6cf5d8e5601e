//! GitHub Copilot: the events of its CLI and SDK, and the chats that VS Code saves.

mod chat;
mod events;
mod request;
mod shell;

use self::chat::Chat;
use self::events::Events;
use crate::trace::format::{Extent, Format, Holds};
use crate::trace::logs::lines::{Log, gather};

pub static FORMAT: Format = Format {
    id: "copilot",
    title: "GitHub Copilot",
    marks: |record, _| events::is_marked(record).then_some(Extent::Piece),
    pieces: Some(|context, _| gather::<Events>(context)),
    has_other_lines: true,
    places: &[
        ("data/toolTelemetry", Holds::Data),
        ("data/toolDescription", Holds::Definitions),
        ("data/tools", Holds::Definitions),
        ("data/attachments", Holds::Data),
        ("data/transformedContent", Holds::Data),
    ],
    ignores_text_calls: true,
    ..Format::BASE
};

pub static CHAT: Format = Format {
    id: "vscode-chat",
    title: "VS Code chat",
    marks: |record, _| chat::whole(record).map(|_| Extent::Piece),
    weak_marks: |record, _| Chat::is_line(record).then_some(Extent::Piece),
    pieces: Some(|context, _| gather::<Chat>(context)),
    places: &[
        ("agent", Holds::Definitions),
        ("inputState", Holds::Data),
        ("variableData", Holds::Data),
        ("message/parts", Holds::Data),
        ("metadata/codeBlocks", Holds::Data),
        ("metadata/renderedUserMessage", Holds::Data),
        ("metadata/messages", Holds::Copies),
    ],
    ignores_text_calls: true,
    ..Format::BASE
};

/// VS Code adds a suffix to the model's id for a call in some places, and not in others.
fn call_id(id: &str) -> String {
    id.split_once("__vscode-").map_or(id, |(id, _)| id).to_owned()
}
